/* Chooses the CPU kernel for a precision and an instruction set. */
#include "codelets/nbody/kernels.h"

typedef void (*force_kernel)(const struct nbody_force_call *call);

static const force_kernel force_kernels[][2] = {
	[NBODY_PORTABLE] = {nbody_portable_float, nbody_portable_double},
#ifdef __x86_64__
	[NBODY_AVX2] = {nbody_avx2_float, nbody_avx2_double},
	[NBODY_AVX512] = {nbody_avx512_float, nbody_avx512_double},
#endif
};

enum nbody_isa nbody_best_isa(void)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
		return __builtin_cpu_supports("avx512f") ? NBODY_AVX512 : NBODY_AVX2;
#endif
	return NBODY_PORTABLE;
}

const struct nbody_cpu_motion *nbody_cpu_motion(enum nbody_precision precision)
{
	static const struct nbody_cpu_motion *const motions[] = {&nbody_single_motion, &nbody_mixed_motion,
								 &nbody_double_motion};
	return motions[precision];
}

static void forces(const struct nbody_method *method, const struct nbody_force_call *call)
{
	force_kernels[method->isa][method->precision == NBODY_DOUBLE](call);
}

static void move(const struct nbody_method *method, const struct nbody_move_call *call)
{
	nbody_cpu_motion(method->precision)->move(call);
}

static void tick(const struct nbody_method *method, void *sources, void *clock, bool first)
{
	nbody_cpu_motion(method->precision)->tick(sources, clock, first);
}

static void capture(const struct nbody_method *method, void *state, void *sums, void *copy, unsigned count)
{
	nbody_cpu_motion(method->precision)->capture(state, sums, copy, count);
}

const struct nbody_kernels nbody_cpu_kernels = {forces, move, tick, capture};
