/* The CPU force kernel for any processor, in double. */
#include <math.h>

#define INLINE static inline __attribute__((always_inline))

typedef double real;
typedef real lanes __attribute__((vector_size(16), aligned(sizeof(real))));
enum { ROWS = 2 };

INLINE lanes estimate_inverse_root(lanes x)
{
	return 1 / (lanes){sqrt(x[0]), sqrt(x[1])};
}

INLINE real sum_of_lanes(lanes x)
{
	return x[0] + x[1];
}

#include "codelets/nbody/cpu_forces.h"

void nbody_portable_double(const struct nbody_force_call *call)
{
	sum_forces(call);
}
