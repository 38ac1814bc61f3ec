/* y += a x, as one checked codelet for CPU and OpenCL workers. */
#include <orrery.h>
#include <stdio.h>

typedef ORRERY_VECTOR(float) floats;
struct scaling {
	float factor;
};
typedef ORRERY_SIGNATURE(struct scaling, (STARPU_R, floats, x), (STARPU_RW, floats, y)) axpy_codelet;

static void axpy_on_cpu(void *buffers[], void *arg)
{
	ORRERY_OPEN(axpy_codelet, call, buffers, arg);
	for (size_t i = 0; i < call.y.nx; i++)
		call.y.data[i] += call.args->factor * call.x.data[i];
}

#ifdef STARPU_USE_OPENCL
static const char program[] = ORRERY_PROGRAM("axpy", "")
	ORRERY_SOURCE(__kernel void axpy(float a, __global const float *x, __global float *y) {
		y[get_global_id(0)] += a * x[get_global_id(0)];
	});

static void axpy_on_opencl(void *buffers[], void *arg)
{
	ORRERY_OPEN(axpy_codelet, call, buffers, arg);
	orrery_launch(&(struct orrery_kernel){
		program, "axpy", ORRERY_RANGE(call.y.nx),
		.args = {ORRERY_VALUE(call.args->factor), ORRERY_BUFFER(call.x), ORRERY_BUFFER(call.y)}});
}
#endif

static axpy_codelet axpy = ORRERY_CODELET(axpy_codelet, .name = "axpy", .cpu_funcs = {axpy_on_cpu});

int main(void)
{
#ifdef STARPU_USE_OPENCL
	axpy.codelet.opencl_funcs[0] = axpy_on_opencl;
	axpy.codelet.opencl_flags[0] = STARPU_OPENCL_ASYNC;
#endif
	float xs[] = {1, 2, 3};
	float ys[] = {10, 20, 30};
	if (starpu_init(NULL) != 0)
		return 1;
	floats x;
	floats y;
	orrery_register_vector(&x, xs, 3);
	orrery_register_vector(&y, ys, 3);
	int status = orrery_submit(&axpy, &(struct scaling){2}, (STARPU_R, x), (STARPU_RW, y));
	starpu_data_unregister(x.handle);
	starpu_data_unregister(y.handle);
	starpu_shutdown();
	printf("%g %g %g\n", ys[0], ys[1], ys[2]);
	return status != 0;
}
