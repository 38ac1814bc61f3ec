/* The OpenCL driver: what it shares with the entry points for OpenCL codelets. */
#ifndef DRIVERS_OPENCL_OPENCL_H
#define DRIVERS_OPENCL_OPENCL_H

#include "drivers/driver.h"
#include <CL/cl.h>
#include <pthread.h>

struct opencl_device {
	cl_device_id id;
	cl_context context;
	pthread_mutex_t lock;     /* for the list */
	struct program *programs; /* see program.h */
};

extern const struct driver opencl_driver;

static inline struct opencl_device *opencl_of(const struct device *device)
{
	return device->state;
}

const char *opencl_status_name(cl_int status);
/* A property that is text, from malloc; empty if the device has none such. */
char *opencl_device_text(cl_device_id id, cl_device_info what);

/* Memory is pinned through the first device offered that is not a CPU. */
extern const struct pinner opencl_pinner;
void opencl_offer_pinning(struct device *device);
void opencl_withdraw_pinning(struct device *device);

/* Shared virtual memory. */
bool opencl_can_share(cl_device_id id);
struct sharing opencl_share(struct device *device, size_t size);
cl_int opencl_set_shared_arg(cl_kernel kernel, cl_uint index, const void *address);

#endif
