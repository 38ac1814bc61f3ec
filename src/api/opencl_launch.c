/* orrery_launch: checks arguments against a kernel's signature, sets them, and enqueues the kernel. */
#include "api/device.h"
#include "drivers/opencl/program.h"
#include "worker/worker.h"
#include <orrery.h>
#include <string.h>

/* The last job for which this thread has enqueued a kernel. */
static THREAD_LOCAL uint64_t last_launcher;

/* Whether OpenCL's name for a type is that of a scalar, or of a vector of it, or of a pointer to either. */
static bool is_made_of(const char *type, const char *scalar)
{
	size_t length = strlen(scalar);
	return !strncmp(type, scalar, length) && !type[length + strspn(type + length, "0123456789* ")];
}

/* Structs and typedefs are known by name only, so they pass for anything; the driver checks a value's size.
 */
static bool type_suits(const struct orrery_arg *arg, const struct parameter *parameter)
{
	static const char *const scalars[] = {"char", "uchar", "short", "ushort", "int",
					      "uint", "long",  "ulong", "float",  "double"};
	const char *given = arg->kind == ORRERY_ARG_OFFSET ? "ulong" : arg->type;
	if (given && is_made_of(parameter->type, given))
		return true;
	for (size_t i = 0; i < COUNT_OF(scalars); i++)
		if (is_made_of(parameter->type, scalars[i]))
			return !given && strpbrk(parameter->type, "0123456789");
	return true;
}

/* Returns what is wrong, or null. */
static const char *misfit(const struct orrery_arg *arg, const struct parameter *parameter)
{
	switch (parameter->space) {
	case CL_KERNEL_ARG_ADDRESS_PRIVATE:
		if (arg->kind != ORRERY_ARG_VALUE && arg->kind != ORRERY_ARG_OFFSET)
			return "takes ORRERY_VALUE or ORRERY_OFFSET";
		break;
	case CL_KERNEL_ARG_ADDRESS_LOCAL:
		if (arg->kind != ORRERY_ARG_LOCAL)
			return "takes ORRERY_LOCAL";
		break;
	default:
		if (arg->kind != ORRERY_ARG_BUFFER)
			return "takes ORRERY_BUFFER";
		if (arg->read_only && !parameter->is_const &&
		    parameter->space != CL_KERNEL_ARG_ADDRESS_CONSTANT)
			return "must be const, since the task only reads that buffer";
	}
	return type_suits(arg, parameter) ? NULL : "is given another type";
}

static bool lacks_offset(const struct orrery_arg *buffer, const struct orrery_arg *args, cl_uint count)
{
	if (buffer->kind != ORRERY_ARG_BUFFER || !buffer->offset)
		return false;
	for (const struct orrery_arg *arg = args; arg < args + count; arg++)
		if (arg->kind == ORRERY_ARG_OFFSET && arg->dev_handle == buffer->dev_handle &&
		    arg->offset == buffer->offset)
			return false;
	return true;
}

static cl_int set_arg(cl_kernel kernel, cl_uint index, const struct orrery_arg *arg)
{
	switch (arg->kind) {
	case ORRERY_ARG_BUFFER:
		return !arg->dev_handle && arg->address ? opencl_set_shared_arg(kernel, index, arg->address)
							: clSetKernelArg(kernel, index, sizeof(cl_mem),
									 &(cl_mem){(cl_mem)arg->dev_handle});
	case ORRERY_ARG_OFFSET:
		return !arg->size || arg->offset % arg->size
			       ? CL_INVALID_ARG_VALUE
			       : clSetKernelArg(kernel, index, sizeof(cl_ulong),
						&(cl_ulong){arg->offset / arg->size});
	default:
		return clSetKernelArg(kernel, index, arg->size, arg->address);
	}
}

static void set_args(const struct kernel *kernel, const struct orrery_arg *args)
{
	cl_uint count = 0;
	while (count < ORRERY_MAX_KERNEL_ARGS && args[count].kind != ORRERY_ARG_END)
		count++;
	if (count != kernel->parameter_count)
		fatal("orrery_launch: kernel %s has %u parameters, and is given %u", kernel->name,
		      kernel->parameter_count, count);
	for (cl_uint i = 0; i < count; i++) {
		static const struct parameter unknown = {.name = "unknown", .type = "type"};
		const struct parameter *parameter = kernel->parameters ? &kernel->parameters[i] : &unknown;
		const char *wrong = kernel->parameters ? misfit(&args[i], parameter) : NULL;
		if (!wrong && lacks_offset(&args[i], args, count))
			wrong = "is given a part of a buffer, so the kernel needs its ORRERY_OFFSET too";
		cl_int status = wrong ? CL_SUCCESS : set_arg(kernel->kernel, i, &args[i]);
		if (wrong || status != CL_SUCCESS)
			fatal("orrery_launch: parameter %u of kernel %s (%s %s) %s%s", i, kernel->name,
			      parameter->type, parameter->name,
			      wrong ? wrong : "is refused: ", wrong ? "" : opencl_status_name(status));
	}
}

/* Rounds the range up to whole groups. Returns false if it is empty. */
static bool find_global_size(const struct orrery_kernel *launch, size_t global[static 3])
{
	const struct orrery_range *range = &launch->range;
	const struct orrery_range *group = &launch->group;
	if (range->dimensions < 1 || range->dimensions > 3 ||
	    (group->dimensions && group->dimensions != range->dimensions))
		fatal("orrery_launch: kernel %s needs a range of 1 to 3 dimensions, and no group or one of "
		      "as many",
		      launch->kernel);
	bool empty = false;
	for (unsigned i = 0; i < range->dimensions; i++) {
		size_t unit = group->dimensions ? group->sizes[i] : 1;
		if (!unit || range->sizes[i] > SIZE_MAX - unit)
			fatal("orrery_launch: kernel %s is given an empty group, or too large a range",
			      launch->kernel);
		global[i] = (range->sizes[i] + unit - 1) / unit * unit;
		empty |= !global[i];
	}
	return !empty;
}

/* Once a kernel of the task is enqueued, its data has changed and no other worker can start it again. */
static void give_up(const struct orrery_kernel *launch, const char *why)
{
	char cause[CAUSE_SIZE];
	snprintf(cause, sizeof cause, "kernel %.100s cannot start: %s", launch->kernel, why);
	if (last_launcher == this_job->number)
		fatal("orrery_launch: %s", cause);
	orrery_task_fail(cause);
}

void orrery_launch(const struct orrery_kernel *launch)
{
	struct lane *lane = local_lane(&opencl_driver, __func__);
	if (!this_lane || !this_job || !launch->program || !launch->kernel)
		fatal("orrery_launch: it needs a running codelet, a program and a kernel's name");
	if (worker_self()->failure)
		return;
	struct program *program = program_get(lane->device, launch->program, launch->constants);
	if (!program)
		die();
	cl_int status = CL_BUILD_PROGRAM_FAILURE;
	const struct kernel *kernel =
		program->program ? program_kernel(program, launch->kernel, &status) : NULL;
	if (!kernel && status == CL_INVALID_KERNEL_NAME)
		fatal("orrery_launch: the program has no kernel %s", launch->kernel);
	if (kernel) {
		size_t global[3];
		if (!find_global_size(launch, global))
			return;
		set_args(kernel, launch->args);
		status = clEnqueueNDRangeKernel(lane->stream, kernel->kernel, launch->range.dimensions, NULL,
						global, launch->group.dimensions ? launch->group.sizes : NULL,
						0, NULL, NULL);
	}
	if (status == CL_SUCCESS)
		last_launcher = this_job->number;
	else
		give_up(launch, opencl_status_name(status));
}
