/* The CUDA driver: what its files, and the entry points for CUDA codelets, share. */
#ifndef DRIVERS_CUDA_CUDA_H
#define DRIVERS_CUDA_CUDA_H

#include "drivers/driver.h"
#include <cuda.h>
#include <cuda_runtime.h>

enum cuda_library { CUDA_CUBLAS, CUDA_CUSOLVER, CUDA_LIBRARIES };

/* A copy that is made by a kernel goes ahead of the codelets' waiting blocks. Lower numbers are more urgent.
 */
enum { COPY_PRIORITY = -1 };

struct staging;

/* For the incoming lane: see strided.c. */
struct strided {
	cudaStream_t stream;
	cudaEvent_t event;
	signed char able; /* 1 if the kernel works here, -1 if not, 0 if not yet asked */
	unsigned starved; /* copies in a row that the kernels had to wait for */
};

struct cuda_device {
	CUcontext context;
	struct cudaDeviceProp properties;
	signed char peers[STARPU_MAXCUDADEVS];          /* by devid: 1 reachable, -1 not, 0 not yet asked */
	struct staging *staging[2 * FIRST_KERNEL_LANE]; /* for each copy lane, small and large */
	struct team *copiers;                           /* the threads that all of those share */
	uint64_t upload; /* the operation of the incoming lane that last made a copy */
	struct strided strided;
	void *_Atomic handles[CUDA_LIBRARIES][MOST_LANES];
};

extern const struct driver cuda_driver;
extern const struct pinner cuda_pinner;

static inline struct cuda_device *cuda_of(const struct device *device)
{
	return device->state;
}

/* Makes the device current, and returns what to give cuda_leave: the program's threads keep their own device.
 */
CUcontext cuda_enter(const struct device *device);
CUcontext cuda_enter_context(CUcontext context);
void cuda_leave(CUcontext previous);

/* For an error that is an answer: it must not stay behind for the program's own cudaGetLastError. */
bool cuda_succeeded(cudaError_t status);

void pinning_device_opened(CUcontext context);
void pinning_device_closed(void);

/* Retires the device unless the status is success, and returns whether it is. */
bool cuda_check(struct device *device, cudaError_t status, const char *call);
#define CUDA_TRY(device, function, ...) cuda_check(device, function(__VA_ARGS__), #function)

/* Enqueues a copy whose host side, if it has one, is pinned. The device must be current. */
void cuda_copy_directly(struct device *device, cudaStream_t stream, const struct copy *copy);
/* The same in a faster way, if there is one and it pays. Returns whether it has. */
bool strided_copy(struct lane *lane, const struct copy *copy, bool may_overtake);
void strided_close(struct strided *strided);
/* Enqueues a copy to or from pageable memory, by way of pinned buffers. The device must be current. */
void staging_copy(struct lane *lane, const struct copy *copy);
void staging_destroy(struct staging *staging);

/* For the driver's table. */
void cuda_copy(struct lane *lane, const struct copy *copy);
bool cuda_copy_custom(struct lane *lane, const struct custom_copy *copy);
bool cuda_begin_capture(struct lane *lane);
void *cuda_end_capture(struct lane *lane);
void cuda_launch_graph(struct lane *lane, void *graph);
void cuda_destroy_graph(struct device *device, void *graph);

/* The lane's handle of a library, which is loaded if need be. Ends the process if it cannot be. */
void *cuda_library_handle(enum cuda_library library, struct lane *lane);
void cuda_library_release(enum cuda_library library, struct device *device);
void cuda_library_set_legacy_stream(struct lane *lane);

#endif
