/* The CPU force kernel for any processor, in float. */
#include <math.h>

#define INLINE static inline __attribute__((always_inline))

typedef float real;
typedef real lanes __attribute__((vector_size(16), aligned(sizeof(real))));
enum { ROWS = 2 };

INLINE lanes estimate_inverse_root(lanes x)
{
	return 1 / (lanes){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])};
}

INLINE real sum_of_lanes(lanes x)
{
	return (x[0] + x[2]) + (x[1] + x[3]);
}

#include "codelets/nbody/cpu_forces.h"

void nbody_portable_float(const struct nbody_force_call *call)
{
	sum_forces(call);
}
