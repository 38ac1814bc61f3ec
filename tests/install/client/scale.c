/* A new user's first program, valid as C, C++ and CUDA. It also calls the libraries whose types appear in the
 * API, with no flags of its own for them. */
#include <hwloc.h>
#include <starpu.h>
#include <stdio.h>

#ifndef ORRERY
#error "these are StarPU's headers, not Orrery's"
#endif

static void scale(void *buffers[], void *argument)
{
	(void)argument;
	float *values = (float *)STARPU_VECTOR_GET_PTR(buffers[0]);
	for (size_t i = 0; i < STARPU_VECTOR_GET_NX(buffers[0]); i++)
		values[i] *= 2;
}

static void call_the_libraries(void)
{
	(void)hwloc_get_api_version();
#ifdef STARPU_USE_CUDA
	(void)cudaGetErrorName(cudaSuccess);
#endif
#if defined(STARPU_USE_OPENCL) && !defined(__CUDACC__)
	(void)clReleaseEvent(NULL);
#endif
}

int main(void)
{
	static struct starpu_codelet codelet;
	codelet.cpu_funcs[0] = scale;
	codelet.nbuffers = 1;
	codelet.modes[0] = STARPU_RW;

	call_the_libraries();
	if (starpu_init(NULL) != 0)
		return 1;
	float values[] = {1, 2, 3};
	starpu_data_handle_t handle = NULL;
	starpu_vector_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)values, 3, sizeof *values);
	for (int i = 0; i < 3; i++)
		starpu_task_insert(&codelet, STARPU_RW, handle, 0);
	starpu_data_unregister(handle);
	starpu_shutdown();
	printf("%g %g %g\n", values[0], values[1], values[2]);
	return 0;
}
