/* Builds and launches the test kernel on OpenCL. */
#include "mix_device.h"
#include "process.h"

#include <starpu.h>

static const char source[] =
#include "tests/support/mix_kernel.cl.h"
#include "tests/support/mix_opencl.cl.h"
	;

static struct starpu_opencl_program program;

void mix_load_opencl(void)
{
	require(starpu_opencl_load_opencl_from_string(source, &program, NULL) == 0,
		"the test kernel did not build");
}

void mix_unload_opencl(void)
{
	require(starpu_opencl_unload_opencl(&program) == 0, "the test kernel did not unload");
}

static void check(cl_int status, const char *call)
{
	require(status == CL_SUCCESS, "%s: %s", call, starpu_opencl_error_string(status));
}

void mix_launch_opencl(const struct mix_plan *plan, void *const buffers[MIX_OPERANDS], bool wait)
{
	cl_kernel kernel = NULL;
	cl_command_queue queue = NULL;
	int device = starpu_worker_get_devid(starpu_worker_get_id());
	check(starpu_opencl_load_kernel(&kernel, &queue, &program, "mix_words", device), "load_kernel");

	check(clSetKernelArg(kernel, 0, sizeof *plan, plan), "clSetKernelArg");
	for (cl_uint i = 0; i < MIX_OPERANDS; i++)
		check(clSetKernelArg(kernel, i + 1, sizeof(cl_mem), &buffers[i]), "clSetKernelArg");
	size_t lanes = MIX_LANES;
	check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &lanes, &lanes, 0, NULL, NULL),
	      "clEnqueueNDRangeKernel");
	if (wait)
		check(clFinish(queue), "clFinish");
	check(starpu_opencl_release_kernel(kernel), "release_kernel");
}
