/* Builds embedded OpenCL source on each worker and keeps its kernels. A kernel object holds its arguments, so
 * workers do not share one. */
#include "apps/common/opencl.h"

#include "apps/common/memory.h"
#include "apps/common/options.h"

#include <stdlib.h>
#include <string.h>

#ifdef HAVE_OPENCL
enum { MAX_KERNELS = 16, MAX_DIMENSIONS = 3, NAME_SIZE = 128 };

struct app_cl_build {
	cl_program program;
	size_t variant;
	cl_uint count;
	cl_kernel kernels[MAX_KERNELS];
	char names[MAX_KERNELS][NAME_SIZE];
};

void app_cl_check(cl_int status, const char *call)
{
	if (status != CL_SUCCESS)
		app_fatal("%s failed with OpenCL error %d", call, status);
}

static bool has_double(cl_device_id device)
{
	cl_uint width = 0;
	clGetDeviceInfo(device, CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, sizeof width, &width, NULL);
	return width != 0;
}

static bool kernel_fits(cl_kernel kernel, cl_device_id device)
{
	size_t required[MAX_DIMENSIONS] = {0};
	size_t allowed = 0;
	cl_ulong local_used = 0;
	cl_ulong local_size = 0;
	clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required,
				 NULL);
	clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof allowed, &allowed, NULL);
	clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_used, &local_used,
				 NULL);
	clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof local_size, &local_size, NULL);
	return required[0] * required[1] * required[2] <= allowed && local_used <= local_size;
}

static void release_build(struct app_cl_build *build)
{
	for (cl_uint i = 0; i < build->count; i++)
		clReleaseKernel(build->kernels[i]);
	clReleaseProgram(build->program);
	free(build);
}

static bool compile(struct app_cl_build *build, cl_device_id device, const char *options)
{
	cl_uint count = 0;
	if (clBuildProgram(build->program, 1, &device, options, NULL, NULL) != CL_SUCCESS ||
	    clCreateKernelsInProgram(build->program, MAX_KERNELS, build->kernels, &count) != CL_SUCCESS)
		return false;
	build->count = count;
	for (cl_uint i = 0; i < count; i++) {
		app_cl_check(clGetKernelInfo(build->kernels[i], CL_KERNEL_FUNCTION_NAME, NAME_SIZE,
					     build->names[i], NULL),
			     "clGetKernelInfo");
		if (!kernel_fits(build->kernels[i], device))
			return false;
	}
	return true;
}

static void warn_unused(const struct app_cl_program *program, const char *reason)
{
	char worker[NAME_SIZE];
	starpu_worker_get_name(starpu_worker_get_id(), worker, sizeof worker);
	app_warn("%s will not run %s: %s", worker, program->name, reason);
}

static void warn_with_log(const struct app_cl_program *program, cl_program failed, cl_device_id device)
{
	size_t size = 0;
	clGetProgramBuildInfo(failed, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
	char *log = app_calloc(size + 1, 1);
	clGetProgramBuildInfo(failed, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
	warn_unused(program, log[strspn(log, " \n")] ? log : "its kernels exceed the device's limits");
	free(log);
}

static void build_on_worker(void *argument)
{
	static const char *const no_options[] = {"", NULL};
	struct app_cl_program *program = argument;
	const char *const *variants = program->variants ? program->variants : no_options;
	int worker = starpu_worker_get_id();
	cl_context context = NULL;
	cl_device_id device = NULL;
	starpu_opencl_get_context(starpu_worker_get_devid(worker), &context);
	starpu_opencl_get_device(starpu_worker_get_devid(worker), &device);
	if (program->needs_double && !has_double(device)) {
		warn_unused(program, "it has no double precision");
		return;
	}
	for (size_t variant = 0; variants[variant]; variant++) {
		struct app_cl_build *build = app_calloc(1, sizeof *build);
		cl_int status = CL_SUCCESS;
		build->variant = variant;
		build->program = clCreateProgramWithSource(context, 1, &program->source, NULL, &status);
		app_cl_check(status, "clCreateProgramWithSource");
		if (compile(build, device, variants[variant])) {
			program->builds[worker] = build;
			return;
		}
		if (!variants[variant + 1])
			warn_with_log(program, build->program, device);
		release_build(build);
	}
}

void app_cl_build(struct app_cl_program *program)
{
	if (starpu_opencl_worker_get_count())
		starpu_execute_on_each_worker(build_on_worker, program, STARPU_OPENCL);
}

void app_cl_release(struct app_cl_program *program)
{
	for (size_t worker = 0; worker < STARPU_NMAXWORKERS; worker++) {
		if (program->builds[worker])
			release_build(program->builds[worker]);
		program->builds[worker] = NULL;
	}
}

bool app_cl_can_execute(const struct app_cl_program *program, unsigned worker)
{
	return program->builds[worker] || starpu_worker_get_type((int)worker) != STARPU_OPENCL_WORKER;
}

static const struct app_cl_build *own_build(const struct app_cl_program *program)
{
	const struct app_cl_build *build = program->builds[starpu_worker_get_id()];
	if (!build)
		app_fatal("%s is not built for this worker", program->name);
	return build;
}

cl_kernel app_cl_kernel(const struct app_cl_program *program, const char *name)
{
	const struct app_cl_build *build = own_build(program);
	for (cl_uint i = 0; i < build->count; i++)
		if (strcmp(build->names[i], name) == 0)
			return build->kernels[i];
	app_fatal("%s has no kernel named %s", program->name, name);
}

size_t app_cl_variant(const struct app_cl_program *program)
{
	return own_build(program)->variant;
}

void app_cl_launch(cl_kernel kernel, cl_uint dimensions, const size_t *global, const size_t *local,
		   const struct app_cl_argument *arguments)
{
	size_t rounded[MAX_DIMENSIONS];
	for (cl_uint i = 0; i < dimensions; i++) {
		if (global[i] == 0)
			return;
		rounded[i] = local ? (global[i] + local[i] - 1) / local[i] * local[i] : global[i];
	}
	for (cl_uint i = 0; arguments[i].size; i++)
		app_cl_check(clSetKernelArg(kernel, i, arguments[i].size, arguments[i].value),
			     "clSetKernelArg");
	cl_command_queue queue = NULL;
	starpu_opencl_get_current_queue(&queue);
	app_cl_check(clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, rounded, local, 0, NULL, NULL),
		     "clEnqueueNDRangeKernel");
}
#endif
