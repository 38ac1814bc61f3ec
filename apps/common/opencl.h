/* OpenCL programs whose source is inside the binary, on either engine. Empty without HAVE_OPENCL. */
#ifndef APP_OPENCL_H
#define APP_OPENCL_H

#include <starpu.h>

#ifdef HAVE_OPENCL
#include <starpu_opencl.h>
#include <stdbool.h>

struct app_cl_build;

struct app_cl_program {
	const char *name; /* for messages */
	const char *source;
	/* Build options, most ambitious first, ending with NULL. A device takes the first that builds and
	 * whose kernels fit its work-group and local-memory limits. A NULL list means no options. */
	const char *const *variants;
	bool needs_double;
	struct app_cl_build *builds[STARPU_NMAXWORKERS]; /* private */
};

/* Builds the program on every OpenCL worker, and waits. A device where that fails gets a warning. */
void app_cl_build(struct app_cl_program *program);

/* Frees what app_cl_build made, before starpu_shutdown. */
void app_cl_release(struct app_cl_program *program);

/* For a codelet's can_execute: false for an OpenCL worker that lacks the program, true for any other. */
bool app_cl_can_execute(const struct app_cl_program *program, unsigned worker);

/* In a codelet: the worker's own kernel of that name, and the index of the variant that it was built with. */
cl_kernel app_cl_kernel(const struct app_cl_program *program, const char *name);
size_t app_cl_variant(const struct app_cl_program *program);

struct app_cl_argument {
	size_t size;
	const void *value; /* NULL asks for `size` bytes of local memory */
};
#define APP_CL_ARG(variable) ((struct app_cl_argument){sizeof(__typeof__(variable)), &(variable)})

/* In a codelet: sets the arguments, which end with {0}, and enqueues the kernel on the worker's queue without
 * waiting. `global` is rounded up to whole work-groups; `local` may be NULL. An error ends the program. */
void app_cl_launch(cl_kernel kernel, cl_uint dimensions, const size_t *global, const size_t *local,
		   const struct app_cl_argument *arguments);

/* Ends the program, naming `call`, unless `status` is CL_SUCCESS. */
void app_cl_check(cl_int status, const char *call);
#endif

#endif
