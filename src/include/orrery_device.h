/* What each worker's hardware is, and memory that the host and devices see at one address. Devices are chosen
 * with ORRERY_DEVICES, or with the same text in starpu_conf's `orrery_devices`. */
#ifndef ORRERY_DEVICE_H
#define ORRERY_DEVICE_H

#include <starpu_data.h>
#include <stdbool.h>

ORRERY_BEGIN_DECLS

/* An accelerator is any other OpenCL device, such as an FPGA. */
enum orrery_device_kind { ORRERY_DEVICE_CPU, ORRERY_DEVICE_GPU, ORRERY_DEVICE_ACCELERATOR };

struct orrery_device {
	enum orrery_device_kind kind;
	char name[128], vendor[128];
	unsigned compute_units;
	size_t memory;        /* bytes */
	size_t local_memory;  /* bytes for one work-group; 0 for CPU workers */
	size_t largest_group; /* work-items; 1 for CPU workers */
	bool double_precision;
	bool shared_memory; /* it can take part in orrery_shared_malloc */
};

/* Describes the hardware of a worker. Returns 0, or -EINVAL after a message. */
int orrery_worker_get_device(int worker, struct orrery_device *device);

/* As a set of memory nodes: all that have workers. */
#define ORRERY_ALL_NODES UINT32_MAX

/* Allocates memory that has one address on the host and on the devices of `set`, a mask with one bit for
 * each memory node. It is mapped host memory for CUDA and fine-grained SVM for OpenCL, where one allocation
 * serves one device, beside any that share all of the host's memory. Returns 0, -ENOMEM, or after a message
 * -ENOTSUP for a device that cannot take part or -EINVAL. */
int orrery_shared_malloc(void **pointer, size_t size, uint32_t set);
/* Frees it, once its handles are unregistered, before or after starpu_shutdown. Null is ignored. */
void orrery_shared_free(void *pointer);

/* Makes a handle for an address within such an allocation. The handle orders tasks, and keeps them off
 * devices that do not see the memory, but it is never copied: like a void handle, it has no size. On every
 * worker STARPU_VARIABLE_GET_PTR gives the address. The host uses the memory under starpu_data_acquire. */
void orrery_shared_data_register(starpu_data_handle_t *handle, void *pointer);

ORRERY_END_DECLS

#endif
