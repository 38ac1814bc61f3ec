/* For codelets with one file of kernels for both CUDA and OpenCL, whose size of work-group is the constant
 * GROUP. */
#ifndef CODELETS_PORTABLE_H
#define CODELETS_PORTABLE_H

#include <orrery.h>

enum { USUAL_GROUP = 256 };

static inline size_t groups_for(size_t count, size_t per_group)
{
	return (count + per_group - 1) / per_group;
}

/* ON_CUDA and ON_OPENCL give a codelet's fields for an asynchronous function, if the build has that driver.
 */
#ifdef HAVE_CUDA
#define ON_CUDA(function)                                                                                    \
	.cuda_funcs = {function}, .cuda_flags = {STARPU_CUDA_ASYNC | ORRERY_CUDA_CONCURRENT},
#else
#define ON_CUDA(function)
#endif

#if !defined(HAVE_OPENCL) || defined(__CUDACC__)
#define ON_OPENCL(function)
#else
#define ON_OPENCL(function) .opencl_funcs = {function}, .opencl_flags = {STARPU_OPENCL_ASYNC},

/* Builds a program with the largest power of two, up to the usual one, that every OpenCL worker allows. */
static inline void build_with_group(const char *program, struct orrery_constant *constants)
{
	size_t group = USUAL_GROUP;
	struct orrery_device device;
	for (int worker = 0; worker < (int)starpu_worker_get_count(); worker++)
		if (starpu_worker_get_type(worker) == STARPU_OPENCL_WORKER &&
		    !orrery_worker_get_device(worker, &device))
			while (group > 1 && group > device.largest_group)
				group /= 2;
	constants[0] = (struct orrery_constant){"GROUP", (long long)group};
	/* Where this fails it says why, and the tasks go to other workers. */
	orrery_program_build(program, constants);
}
#endif

#endif
