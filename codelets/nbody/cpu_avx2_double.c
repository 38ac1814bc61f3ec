/* The CPU force kernel for AVX2 with FMA, in double. */
#include "codelets/nbody/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define INLINE static inline __attribute__((always_inline, target("avx2,fma")))

typedef double real;
typedef real lanes __attribute__((vector_size(32), aligned(sizeof(real))));
enum { ROWS = 2 };

INLINE lanes estimate_inverse_root(lanes x)
{
	return _mm256_cvtps_pd(_mm_rsqrt_ps(_mm256_cvtpd_ps(x)));
}

INLINE real sum_of_lanes(lanes x)
{
	__m128d two = _mm256_castpd256_pd128(x) + _mm256_extractf128_pd(x, 1);
	return two[0] + two[1];
}

#include "codelets/nbody/cpu_forces.h"

__attribute__((target("avx2,fma"))) void nbody_avx2_double(const struct nbody_force_call *call)
{
	sum_forces(call);
}
#endif
