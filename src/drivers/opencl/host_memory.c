/* Host memory from OpenCL: pinned, for copies at the bus's rate, and shared, for kernels. Both keep their
 * context alive, since programs free memory after the runtime has stopped. */
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 200
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "drivers/opencl/opencl.h"

#include "base/list.h"
#include <stdlib.h>

/* A buffer that the driver has placed in host memory, and that stays mapped. */
struct mapping {
	struct link link;
	cl_command_queue queue;
	cl_mem buffer;
	void *address;
};

static struct device *pinning_device;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct list mappings;

void opencl_offer_pinning(struct device *device)
{
	if (!pinning_device && !device->is_cpu)
		pinning_device = device;
}

void opencl_withdraw_pinning(struct device *device)
{
	if (pinning_device == device)
		pinning_device = NULL;
}

static bool can_pin(void)
{
	return pinning_device;
}

static void unmap(struct mapping *mapping)
{
	if (mapping->address) {
		clEnqueueUnmapMemObject(mapping->queue, mapping->buffer, mapping->address, 0, NULL, NULL);
		clFinish(mapping->queue);
	}
	if (mapping->buffer)
		clReleaseMemObject(mapping->buffer);
	if (mapping->queue)
		clReleaseCommandQueue(mapping->queue);
	free(mapping);
}

/* NVIDIA's driver backs the standard kind with as much device memory, so its cl_nv_create_buffer comes first.
 */
static cl_mem create_on_host(const struct opencl_device *opencl, size_t size)
{
	enum { LOCATION_HOST_NV = 1 << 0 };
	cl_mem (*create)(cl_context, cl_mem_flags, cl_bitfield, size_t, void *, cl_int *) = NULL;
	cl_platform_id platform = NULL;
	cl_int status =
		clGetDeviceInfo(opencl->id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
	if (status == CL_SUCCESS)
		*(void **)&create = clGetExtensionFunctionAddressForPlatform(platform, "clCreateBufferNV");
	return create ? create(opencl->context, CL_MEM_READ_WRITE, LOCATION_HOST_NV, size, NULL, &status)
		      : clCreateBuffer(opencl->context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &status);
}

static void *allocate_pinned(size_t size)
{
	const struct opencl_device *opencl = opencl_of(pinning_device);
	struct mapping *mapping = calloc(1, sizeof *mapping);
	if (!mapping)
		return NULL;
	mapping->queue = clCreateCommandQueue(opencl->context, opencl->id, 0, NULL);
	mapping->buffer = create_on_host(opencl, size);
	if (mapping->queue && mapping->buffer)
		mapping->address =
			clEnqueueMapBuffer(mapping->queue, mapping->buffer, CL_TRUE,
					   CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, NULL);
	if (!mapping->address) {
		unmap(mapping);
		return NULL;
	}
	pthread_mutex_lock(&lock);
	list_prepend(&mappings, &mapping->link);
	pthread_mutex_unlock(&lock);
	return mapping->address;
}

static bool release_pinned(void *address)
{
	pthread_mutex_lock(&lock);
	struct link *link = mappings.first;
	while (link && container_of(link, struct mapping, link)->address != address)
		link = link->next;
	if (link)
		list_remove(&mappings, link);
	pthread_mutex_unlock(&lock);
	if (!link)
		return false;
	unmap(container_of(link, struct mapping, link));
	return true;
}

const struct pinner opencl_pinner = {
	.allocate = allocate_pinned, .release = release_pinned, .usable = can_pin};

/* Before OpenCL 2.0 the query fails, and leaves zero. */
static cl_device_svm_capabilities svm_of(cl_device_id id)
{
	cl_device_svm_capabilities capabilities = 0;
	clGetDeviceInfo(id, CL_DEVICE_SVM_CAPABILITIES, sizeof capabilities, &capabilities, NULL);
	return capabilities;
}

/* Coarse-grained memory will not do: the host must unmap it for each kernel, and the driver then copies it.
 */
bool opencl_can_share(cl_device_id id)
{
	return svm_of(id) & (CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);
}

static void release_shared(const struct sharing *sharing)
{
	if (sharing->address)
		clSVMFree(sharing->owner, sharing->address);
	clReleaseContext(sharing->owner);
}

struct sharing opencl_share(struct device *device, size_t size)
{
	const struct opencl_device *opencl = opencl_of(device);
	if (svm_of(opencl->id) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM)
		return (struct sharing){0};
	clRetainContext(opencl->context);
	void *address =
		clSVMAlloc(opencl->context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, size, 0);
	return (struct sharing){address, opencl->context, release_shared};
}

cl_int opencl_set_shared_arg(cl_kernel kernel, cl_uint index, const void *address)
{
	return clSetKernelArgSVMPointer(kernel, index, address);
}
