/* The CPU force kernel for AVX-512, in double. */
#include "codelets/nbody/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define INLINE static inline __attribute__((always_inline, target("avx512f,fma")))

typedef double real;
typedef real lanes __attribute__((vector_size(64), aligned(sizeof(real))));
enum { ROWS = 4 };

INLINE lanes estimate_inverse_root(lanes x)
{
	return _mm512_rsqrt14_pd(x);
}

INLINE real sum_of_lanes(lanes x)
{
	return _mm512_reduce_add_pd(x);
}

#include "codelets/nbody/cpu_forces.h"

__attribute__((target("avx512f,fma"))) void nbody_avx512_double(const struct nbody_force_call *call)
{
	sum_forces(call);
}
#endif
