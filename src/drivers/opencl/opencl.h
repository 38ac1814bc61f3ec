/* The OpenCL driver: what it shares with the entry points for OpenCL codelets. */
#ifndef DRIVERS_OPENCL_OPENCL_H
#define DRIVERS_OPENCL_OPENCL_H

#include "drivers/driver.h"
#include <CL/cl.h>

struct opencl_device {
	cl_device_id id;
	cl_context context;
};

extern const struct driver opencl_driver;

static inline struct opencl_device *opencl_of(const struct device *device)
{
	return device->state;
}

const char *opencl_status_name(cl_int status);

#endif
