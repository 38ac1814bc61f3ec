/* Compiled programs on disk. */
#ifndef DRIVERS_OPENCL_CACHE_H
#define DRIVERS_OPENCL_CACHE_H

#include "drivers/opencl/opencl.h"

enum { PARAMETER_TEXT = 64 };

/* One parameter of a kernel. OpenCL describes these only for programs built from source, so they are stored.
 */
struct parameter {
	uint64_t kernel; /* the hash of its name */
	uint32_t space;  /* CL_KERNEL_ARG_ADDRESS_* */
	uint32_t is_const;
	char name[PARAMETER_TEXT], type[PARAMETER_TEXT];
};

/* Both arrays are from malloc. The parameters of a kernel are adjacent, and in order. */
struct compiled {
	struct parameter *parameters;
	unsigned char *binary;
	size_t parameter_count, binary_size;
};

/* The text of all that a binary depends on, from malloc. Null if that cannot be known, as when the source
 * includes files. */
char *cache_key(cl_device_id device, const char *source, const char *options);
/* Returns false if there is no sound entry for exactly this key. */
bool cache_load(const char *key, struct compiled *compiled);
/* Returns 0 or a negative errno value. */
int cache_store(const char *key, const struct compiled *compiled);

#endif
