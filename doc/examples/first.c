/* Scales a vector twice, as two tasks that the runtime puts in order. */
#include <starpu.h>
#include <stdio.h>

static void scale(void *buffers[], void *values)
{
	float *x = (float *)STARPU_VECTOR_GET_PTR(buffers[0]);
	float factor = 0;
	starpu_codelet_unpack_args(values, &factor);
	for (size_t i = 0; i < STARPU_VECTOR_GET_NX(buffers[0]); i++)
		x[i] *= factor;
}

static struct starpu_codelet scaling = {.cpu_funcs = {scale}, .nbuffers = 1, .modes = {STARPU_RW}};

int main(void)
{
	float x[] = {1, 2, 3, 4};
	if (starpu_init(NULL) != 0)
		return 1;

	starpu_data_handle_t handle = NULL;
	starpu_vector_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)x, 4, sizeof x[0]);
	float factors[] = {2, 3};
	for (int i = 0; i < 2; i++)
		if (starpu_task_insert(&scaling, STARPU_RW, handle, STARPU_VALUE, &factors[i], sizeof(float),
				       0))
			return 1;
	starpu_data_unregister(handle); /* waits for the tasks, and brings the result back to x */
	starpu_shutdown();

	printf("%g %g %g %g\n", x[0], x[1], x[2], x[3]);
	return x[3] != 24;
}
