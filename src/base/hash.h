/* Hashing for tables and seeds. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stdint.h>

/* Folds a value into a hash, so that every bit of either affects every bit of the result. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
	hash = (hash + value + 1) * UINT64_C(0x9e3779b97f4a7c15);
	hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
	return hash ^ hash >> 29;
}

static inline uint64_t hash_text(const char *text)
{
	uint64_t hash = 0;
	for (; *text; text++)
		hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3) + 1;
	return hash_mix(hash, 0);
}

#endif
