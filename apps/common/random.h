/* Seeded random numbers (SplitMix64). Any element of a sequence can be had directly, so data filled in
 * parallel does not depend on who fills which part. */
#ifndef APP_RANDOM_H
#define APP_RANDOM_H

#include <math.h>
#include <stdint.h>

/* Start one with `struct app_random random = {seed};`. */
struct app_random {
	uint64_t seed;
	uint64_t drawn;
};

/* Element `index` of the sequence that `seed` names. */
static inline uint64_t app_random_at(uint64_t seed, uint64_t index)
{
	uint64_t bits = seed + (index + 1) * 0x9E3779B97F4A7C15U;
	bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
	bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
	return bits ^ (bits >> 31);
}

static inline uint64_t app_random_bits(struct app_random *random)
{
	return app_random_at(random->seed, random->drawn++);
}

/* Uniform in [0, 1). */
static inline double app_random_uniform(struct app_random *random)
{
	return (double)(app_random_bits(random) >> 11) * 0x1p-53;
}

/* Gaussian, of mean 0 and variance 1. */
static inline double app_random_normal(struct app_random *random)
{
	double radius = sqrt(-2 * log(1 - app_random_uniform(random)));
	return radius * cos(2 * M_PI * app_random_uniform(random));
}

#endif
