/* A codelet whose CUDA implementation is an OpenMP target region, on the runtime's own device memory. It
 * needs a compiler that offloads to NVIDIA GPUs. With any other, OpenMP counts no device, and CPU workers run
 * the task. */
#include <omp.h>
#include <orrery.h>
#include <stdio.h>

typedef ORRERY_VECTOR(int) ints;
typedef ORRERY_SIGNATURE(struct orrery_no_args, (STARPU_RW, ints, values)) square_codelet;

/* The region waits for its kernel, so the codelet is not STARPU_CUDA_ASYNC. OpenMP numbers GPUs as CUDA does.
 */
static void square(void *buffers[], void *arg)
{
	ORRERY_OPEN(square_codelet, call, buffers, arg);
	int worker = starpu_worker_get_id();
	bool on_gpu = starpu_worker_get_type(worker) == STARPU_CUDA_WORKER;
	omp_set_default_device(on_gpu ? starpu_worker_get_devid(worker) : omp_get_initial_device());
	int *values = call.values.data;
	size_t count = call.values.nx;
#pragma omp target teams distribute parallel for is_device_ptr(values) if (on_gpu)
	for (size_t i = 0; i < count; i++)
		values[i] *= values[i];
	printf("on the %s: ", on_gpu ? "GPU" : "CPU");
}

static square_codelet squaring =
	ORRERY_CODELET(square_codelet, .cpu_funcs = {square}, .cuda_funcs = {square});

int main(void)
{
	if (starpu_init(NULL) != 0)
		return 1;
	bool offloads = starpu_cuda_worker_get_count() > 0 && omp_get_num_devices() > 0;
	squaring.codelet.where = offloads ? STARPU_CUDA : STARPU_CPU;
	int numbers[] = {1, 2, 3, 4};
	ints values;
	orrery_register_vector(&values, numbers, 4);
	int status = orrery_submit(&squaring, ORRERY_NO_ARGS, (STARPU_RW, values));
	starpu_data_unregister(values.handle);
	starpu_shutdown();
	printf("%d %d %d %d\n", numbers[0], numbers[1], numbers[2], numbers[3]);
	return status != 0;
}
