/* Programs that the runtime builds on first use and keeps, for one device, until that is closed. */
#ifndef DRIVERS_OPENCL_PROGRAM_H
#define DRIVERS_OPENCL_PROGRAM_H

#include "drivers/opencl/cache.h"
#include <orrery_opencl.h>

struct kernel {
	struct kernel *next;
	cl_kernel kernel;
	cl_uint parameter_count;
	const struct parameter *parameters; /* null if the driver does not describe them */
	char name[];
};

struct program {
	struct program *next;
	char *source, *options;
	cl_program program; /* null if it does not build */
	bool from_cache, stored;
	struct compiled compiled; /* with no binary */
	struct kernel *kernels;   /* only the device's one worker uses them */
};

/* Builds source as it is, with no cache. Returns null after printing the log. */
cl_program program_compile(const struct device *device, const char *source, const char *options);

/* The name and the options in a program's heading; false if it has none. Neither ends in a null. */
struct heading {
	const char *name, *options;
	int name_length, options_length;
};
bool program_heading(const char *source, struct heading *heading);
/* Where a heading's options give a constant's value, or null. */
const char *program_find_constant(const char *options, size_t length, const char *name);

/* Finds, loads or builds a program. Returns null after a message if the constants do not suit it. */
struct program *program_get(struct device *device, const char *source,
			    const struct orrery_constant *constants);
/* Returns null, with a status, if there is none such. */
const struct kernel *program_kernel(struct program *program, const char *name, cl_int *status);
void programs_release(struct device *device);

#endif
