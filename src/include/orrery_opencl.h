/* OpenCL kernels that ship inside the binary, and launching one with a single checked call.
 *
 *	static const char program[] = ORRERY_PROGRAM("scale", "-DFACTOR=2") ORRERY_SOURCE(
 *		__kernel void scale(__global float *x, ulong offset) { x[offset + get_global_id(0)] *= FACTOR;
 *});
 *
 *	orrery_launch(&(struct orrery_kernel){program, "scale", .range = ORRERY_RANGE(call.x.nx),
 *					      .args = {ORRERY_BUFFER(call.x), ORRERY_OFFSET(call.x)}}); */
#ifndef ORRERY_OPENCL_H
#define ORRERY_OPENCL_H

#include <starpu_config.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef STARPU_USE_OPENCL
ORRERY_BEGIN_DECLS

/* A program is a string: this heading, then OpenCL C. `orrery compile` finds it in a binary by the heading.
 * Each -DNAME=VALUE among the build options declares a specialisation constant, with its default. */
#define ORRERY_PROGRAM(name, options) ORRERY_PROGRAM_MARK name "\n//" options "\n#line 1\n"
#define ORRERY_PROGRAM_MARK "//orrery program, version 1\n//"
/* Quotes OpenCL C that has no preprocessor lines. */
#define ORRERY_SOURCE(...) #__VA_ARGS__

/* Lists of these end with a null name. Each set of values is compiled, and cached, by itself. */
struct orrery_constant {
	const char *name;
	long long value;
};

/* Makes a program ready on every OpenCL device, as its first launch on each would. `constants` may be null.
 * Returns 0, -EINVAL after a message, or -ENOEXEC after the compiler's log. */
int orrery_program_build(const char *program, const struct orrery_constant *constants);

struct orrery_range {
	unsigned dimensions;
	size_t sizes[3];
};
/* One to three sizes. */
#define ORRERY_RANGE(...)                                                                                    \
	{                                                                                                    \
		sizeof((size_t[]){__VA_ARGS__}) / sizeof(size_t),                                            \
		{                                                                                            \
			__VA_ARGS__                                                                          \
		}                                                                                            \
	}

enum orrery_arg_kind {
	ORRERY_ARG_END,
	ORRERY_ARG_BUFFER,
	ORRERY_ARG_OFFSET,
	ORRERY_ARG_VALUE,
	ORRERY_ARG_LOCAL
};

struct orrery_arg {
	enum orrery_arg_kind kind;
	const char *type;     /* OpenCL's name for the scalar or element; null for any other type */
	size_t size;          /* of a value, of an element, or of the local memory */
	const void *address;  /* of a value, or of shared memory */
	uintptr_t dev_handle; /* a buffer, and the bytes before the data in it */
	size_t offset;
	bool read_only;
};

/* For a __global pointer, from a view of <orrery_typed.h>. The pointer must be const if the view is. */
#define ORRERY_BUFFER(view) ORRERY_VIEW_ARG_(ORRERY_ARG_BUFFER, view)
/* For a ulong: the elements before the view's first in that buffer. Parts of a handle start anywhere in
 * theirs, and a launch that would need this argument and lacks it is an error. */
#define ORRERY_OFFSET(view) ORRERY_VIEW_ARG_(ORRERY_ARG_OFFSET, view)
/* For a scalar or a struct. */
#define ORRERY_VALUE(value)                                                                                  \
	{                                                                                                    \
		.kind = ORRERY_ARG_VALUE, .type = ORRERY_TYPE_NAME_(value),                                  \
		.size = sizeof(__typeof__(value)), .address = (__typeof__(value)[])                          \
		{                                                                                            \
			value                                                                                \
		}                                                                                            \
	}
/* For a __local pointer: room for `count` elements in each work-group. */
#define ORRERY_LOCAL(element, count)                                                                         \
	{                                                                                                    \
		.kind = ORRERY_ARG_LOCAL, .type = ORRERY_TYPE_NAME_(*(element *)0),                          \
		.size = (count) * sizeof(element)                                                            \
	}

enum { ORRERY_MAX_KERNEL_ARGS = 32 };

struct orrery_kernel {
	const char *program;
	const char *kernel;
	struct orrery_range range; /* rounded up to whole work-groups; nothing runs if it is empty */
	struct orrery_range group; /* optional */
	const struct orrery_constant *constants; /* optional */
	struct orrery_arg args[ORRERY_MAX_KERNEL_ARGS];
};

/* In an OpenCL codelet: enqueues a kernel on the worker's queue, and does not wait. Arguments that do not
 * suit the kernel's signature end the process, with a message that names the parameter. If the device cannot
 * build or start a task's first launch, that is an orrery_task_fail and its other launches do nothing; so
 * change no data before the first. For a later launch, it ends the process. */
void orrery_launch(const struct orrery_kernel *launch);

#define ORRERY_VIEW_ARG_(what, view)                                                                         \
	{                                                                                                    \
		.kind = (what), .type = ORRERY_TYPE_NAME_(*(view).data), .size = sizeof *(view).data,        \
		.address = (view).data, .dev_handle = (view).dev_handle, .offset = (view).offset,            \
		.read_only = __builtin_types_compatible_p(__typeof__((view).data),                           \
							  const __typeof__(*(view).data) *)                  \
	}
/* clang-format off */
#define ORRERY_TYPE_NAME_(value) _Generic((value), \
	char: "char", signed char: "char", unsigned char: "uchar", short: "short", unsigned short: "ushort", \
	int: "int", unsigned: "uint", long: "long", unsigned long: "ulong", long long: "long", \
	unsigned long long: "ulong", float: "float", double: "double", default: (const char *)0)
/* clang-format on */

ORRERY_END_DECLS
#endif

#endif
