#include "apps/nbody/partial.h"

#include <string.h>

static void run_clear(void *buffers[], void *argument)
{
	(void)argument;
	memset((void *)STARPU_VECTOR_GET_PTR(buffers[0]), 0,
	       STARPU_VECTOR_GET_NX(buffers[0]) * STARPU_VECTOR_GET_ELEMSIZE(buffers[0]));
}

static void run_add(void *buffers[], void *argument)
{
	(void)argument;
	size_t count = STARPU_VECTOR_GET_NX(buffers[0]);
	uintptr_t total = STARPU_VECTOR_GET_PTR(buffers[0]);
	uintptr_t part = STARPU_VECTOR_GET_PTR(buffers[1]);
	if (STARPU_VECTOR_GET_ELEMSIZE(buffers[0]) == sizeof(float))
		for (size_t i = 0; i < count; i++)
			((float *)total)[i] += ((const float *)part)[i];
	else
		for (size_t i = 0; i < count; i++)
			((double *)total)[i] += ((const double *)part)[i];
}

void partial_sums_allow(starpu_data_handle_t sums)
{
	static struct starpu_codelet clear = {
		.name = "nbody_clear", .cpu_funcs = {run_clear}, .nbuffers = 1, .modes = {STARPU_W}};
	static struct starpu_codelet add = {.name = "nbody_add",
					    .cpu_funcs = {run_add},
					    .nbuffers = 2,
					    .modes = {STARPU_RW | STARPU_COMMUTE, STARPU_R}};
	starpu_data_set_reduction_methods(sums, &add, &clear);
}
