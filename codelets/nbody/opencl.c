/* Builds the shared kernels for OpenCL, and enqueues them on the worker's queue. */
#include "apps/common/opencl.h"
#include "codelets/nbody/kernels.h"

#include <stdio.h>

static const char source[] =
#include "codelets/nbody/program.cl.h"
	;

static const size_t motion_threads = 64;

static char build_options[128];
static const char *const variants[] = {build_options, NULL};
static struct app_cl_program program = {.name = "the N-body kernels", .source = source, .variants = variants};

void nbody_opencl_start(const struct nbody_method *method)
{
	snprintf(build_options, sizeof build_options,
		 "-w -DFORCE_BYTES=%zu -DSTATE_BYTES=%zu -DLAW=%d -DMETHOD=%d",
		 nbody_force_size(method->precision), nbody_state_size(method->precision), method->law,
		 method->kernel);
	program.needs_double = method->precision != NBODY_SINGLE;
	app_cl_build(&program);
}

void nbody_opencl_stop(void)
{
	app_cl_release(&program);
}

bool nbody_opencl_can_execute(unsigned worker)
{
	return app_cl_can_execute(&program, worker);
}

static void query(int worker, cl_device_info what, size_t size, void *answer)
{
	cl_device_id device = NULL;
	starpu_opencl_get_device(starpu_worker_get_devid(worker), &device);
	app_cl_check(clGetDeviceInfo(device, what, size, answer, NULL), "clGetDeviceInfo");
}

bool nbody_opencl_is_gpu(unsigned worker)
{
	cl_device_type type = 0;
	query((int)worker, CL_DEVICE_TYPE, sizeof type, &type);
	return (type & CL_DEVICE_TYPE_GPU) && nbody_opencl_can_execute(worker);
}

union number {
	float narrow;
	double wide;
};

static union number number_of_size(size_t size, double value)
{
	return size == sizeof(float) ? (union number){.narrow = (float)value} : (union number){.wide = value};
}

static void forces(const struct nbody_method *method, const struct nbody_force_call *call)
{
	cl_uint processors = 0;
	query(starpu_worker_get_id(), CL_DEVICE_MAX_COMPUTE_UNITS, sizeof processors, &processors);
	size_t size = nbody_force_size(method->precision);
	union number softening2 = number_of_size(size, call->softening2);
	size_t local[] = {method->threads, 1};
	size_t global[] = {local[0] * nbody_gpu_groups(method, call, processors),
			   call->sources[0] == call->sources[1] ? 1 : 2};
	struct app_cl_argument arguments[] = {APP_CL_ARG(call->sources[0]), APP_CL_ARG(call->sums[0]),
					      APP_CL_ARG(call->count[0]),   APP_CL_ARG(call->sources[1]),
					      APP_CL_ARG(call->sums[1]),    APP_CL_ARG(call->count[1]),
					      {size, &softening2},          {0}};
	app_cl_launch(app_cl_kernel(&program, call->law == NBODY_POTENTIAL ? "potential" : "forces"), 2,
		      global, local, arguments);
}

static void move(const struct nbody_method *method, const struct nbody_move_call *call)
{
	size_t size = nbody_state_size(method->precision);
	union number dt = number_of_size(size, call->move.dt);
	union number eta = number_of_size(size, call->move.eta);
	size_t global = call->count;
	struct app_cl_argument arguments[] = {APP_CL_ARG(call->state),
					      APP_CL_ARG(call->sources),
					      APP_CL_ARG(call->sums),
					      APP_CL_ARG(call->clock),
					      APP_CL_ARG(call->count),
					      APP_CL_ARG(call->move.actions),
					      {size, &dt},
					      {size, &eta},
					      {0}};
	app_cl_launch(app_cl_kernel(&program, "move"), 1, &global, &motion_threads, arguments);
}

static void tick(const struct nbody_method *method, void *sources, void *clock, bool first)
{
	(void)method;
	size_t one = 1;
	cl_uint is_first = first;
	struct app_cl_argument arguments[] = {
		APP_CL_ARG(sources), APP_CL_ARG(clock), APP_CL_ARG(is_first), {0}};
	app_cl_launch(app_cl_kernel(&program, "tick"), 1, &one, &one, arguments);
}

static void capture(const struct nbody_method *method, void *state, void *sums, void *copy, unsigned count)
{
	(void)method;
	size_t global = count;
	struct app_cl_argument arguments[] = {
		APP_CL_ARG(state), APP_CL_ARG(sums), APP_CL_ARG(copy), APP_CL_ARG(count), {0}};
	app_cl_launch(app_cl_kernel(&program, "capture"), 1, &global, &motion_threads, arguments);
}

const struct nbody_kernels nbody_opencl_kernels = {forces, move, tick, capture};
