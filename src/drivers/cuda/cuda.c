/* CUDA devices, streams and events.
 *
 * Only return values are looked at, never cudaGetLastError, so an error that the program has handled and left
 * behind changes nothing here. A fault in a kernel is sticky, and shows in the next query of an event. */
#include "drivers/cuda/cuda.h"

#include "base/team.h"
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* From the system's driver. The runtime API cannot restore "no device" without creating a context on device
 * 0. */
static CUresult (*get_context)(CUcontext *);
static CUresult (*set_context)(CUcontext);

CUcontext cuda_enter_context(CUcontext context)
{
	CUcontext previous = NULL;
	get_context(&previous);
	if (previous != context)
		set_context(context);
	return previous;
}

CUcontext cuda_enter(const struct device *device)
{
	return cuda_enter_context(cuda_of(device)->context);
}

void cuda_leave(CUcontext previous)
{
	CUcontext current = NULL;
	get_context(&current);
	if (current != previous)
		set_context(previous);
}

bool cuda_check(struct device *device, cudaError_t status, const char *call)
{
	/* A capture that a codelet has spoilt says so when it ends, and leaves the device sound. */
	if (status != cudaSuccess && status != cudaErrorStreamCaptureInvalidated)
		device_fail(device, "%s: %s", call, cudaGetErrorString(status));
	return status == cudaSuccess;
}

bool cuda_succeeded(cudaError_t status)
{
	if (status != cudaSuccess)
		cudaGetLastError();
	return status == cudaSuccess;
}

static unsigned count(void)
{
	void *system_driver = dlopen("libcuda.so.1", RTLD_NOW);
	if (!system_driver)
		return 0;
	*(void **)&get_context = dlsym(system_driver, "cuCtxGetCurrent");
	*(void **)&set_context = dlsym(system_driver, "cuCtxSetCurrent");
	int devices = 0;
	cudaError_t status = cudaGetDeviceCount(&devices);
	if (cuda_succeeded(status))
		return (unsigned)devices;
	if (status != cudaErrorNoDevice && status != cudaErrorStubLibrary)
		report("CUDA is not used: %s", cudaGetErrorString(status));
	return 0;
}

static bool describe(struct device *device)
{
	enum { CORES_PER_MULTIPROCESSOR = 8 };
	struct cudaDeviceProp properties;
	if (!CUDA_TRY(device, cudaGetDeviceProperties, &properties, device->devid))
		return false;
	/* The count of multiprocessors tells a MIG slice from the whole card and from other slices. */
	snprintf(device->name, sizeof device->name, "%.100s, %d SMs", properties.name,
		 properties.multiProcessorCount);
	memcpy(device->uuid, properties.uuid.bytes, UUID_SIZE);
	device->memory = properties.totalGlobalMem;
	device->speed = properties.multiProcessorCount * CORES_PER_MULTIPROCESSOR;
	device->properties =
		(struct orrery_device){.kind = ORRERY_DEVICE_GPU,
				       .vendor = "NVIDIA",
				       .compute_units = (unsigned)properties.multiProcessorCount,
				       .memory = properties.totalGlobalMem,
				       .local_memory = properties.sharedMemPerBlock,
				       .largest_group = (size_t)properties.maxThreadsPerBlock,
				       .double_precision = true,
				       .shared_memory = properties.canUseHostPointerForRegisteredMem};
	snprintf(device->properties.name, sizeof device->properties.name, "%.127s", properties.name);
	return true;
}

static bool open_device(struct device *device)
{
	struct cuda_device *cuda = calloc(1, sizeof *cuda);
	CUcontext previous = NULL;
	get_context(&previous);
	/* Freeing null creates the context on CUDA versions whose cudaSetDevice does not. */
	bool opened = cuda_check(device, cuda ? cudaSuccess : cudaErrorMemoryAllocation, "calloc") && cuda &&
		      CUDA_TRY(device, cudaSetDevice, device->devid) && CUDA_TRY(device, cudaFree, NULL) &&
		      CUDA_TRY(device, cudaGetDeviceProperties, &cuda->properties, device->devid);
	if (opened) {
		get_context(&cuda->context);
		device->state = cuda;
		pinning_device_opened(cuda->context);
	} else {
		free(cuda);
	}
	cuda_leave(previous);
	return opened;
}

/* The context stays: it is the process's primary one, which the program and pinned memory may still use. */
static void close_device(struct device *device)
{
	CUcontext previous = cuda_enter(device);
	for (enum cuda_library library = 0; library < CUDA_LIBRARIES; library++)
		cuda_library_release(library, device);
	for (size_t i = 0; i < COUNT_OF(cuda_of(device)->staging); i++)
		staging_destroy(cuda_of(device)->staging[i]);
	strided_close(&cuda_of(device)->strided);
	if (cuda_of(device)->copiers)
		team_destroy(cuda_of(device)->copiers);
	cuda_leave(previous);
	pinning_device_closed();
	free(device->state);
}

static void adopt_thread(struct device *device)
{
	CUDA_TRY(device, cudaSetDevice, device->devid);
}

static uintptr_t allocate(struct device *device, size_t size)
{
	void *address = NULL;
	CUcontext previous = cuda_enter(device);
	cudaError_t status = cudaMalloc(&address, size);
	cuda_leave(previous);
	if (!cuda_succeeded(status) && status != cudaErrorMemoryAllocation)
		cuda_check(device, status, "cudaMalloc");
	return status == cudaSuccess ? (uintptr_t)address : 0;
}

static void release(struct device *device, uintptr_t base)
{
	CUcontext previous = cuda_enter(device);
	CUDA_TRY(device, cudaFree, (void *)base);
	cuda_leave(previous);
}

static void *create_stream(struct lane *lane)
{
	cudaStream_t stream = NULL;
	CUcontext previous = cuda_enter(lane->device);
	int priority = lane->index < FIRST_KERNEL_LANE ? COPY_PRIORITY : 0;
	CUDA_TRY(lane->device, cudaStreamCreateWithPriority, &stream, cudaStreamNonBlocking, priority);
	cuda_leave(previous);
	return stream;
}

static void destroy_stream(struct lane *lane)
{
	CUcontext previous = cuda_enter(lane->device);
	cuda_succeeded(cudaStreamDestroy(lane->stream));
	cuda_leave(previous);
}

static void drain(struct lane *lane)
{
	CUcontext previous = cuda_enter(lane->device);
	cuda_succeeded(cudaStreamSynchronize(lane->stream));
	cuda_leave(previous);
}

static bool enable_peer(struct device *device, int peer)
{
	int possible = 0;
	if (!cuda_succeeded(cudaDeviceCanAccessPeer(&possible, device->devid, peer)) || !possible)
		return false;
	CUcontext previous = cuda_enter(device);
	cudaError_t status = cudaDeviceEnablePeerAccess(peer, 0);
	cuda_leave(previous);
	return cuda_succeeded(status) || status == cudaErrorPeerAccessAlreadyEnabled;
}

static bool reaches(struct device *device, struct device *source)
{
	signed char *known = &cuda_of(device)->peers[source->devid];
	if (!*known) {
		bool direct = setting_integer(SETTING_ENABLE_CUDA_GPU_GPU_DIRECT) &&
			      (device->devid == source->devid || enable_peer(device, source->devid));
		*known = direct ? 1 : -1;
	}
	return *known > 0;
}

static void record(struct lane *lane, void **event, bool timed)
{
	CUcontext previous = cuda_enter(lane->device);
	unsigned flags = timed ? cudaEventDefault : cudaEventDisableTiming;
	if (*event || CUDA_TRY(lane->device, cudaEventCreateWithFlags, (cudaEvent_t *)event, flags))
		CUDA_TRY(lane->device, cudaEventRecord, *event, lane->stream);
	cuda_leave(previous);
}

static void follow(struct lane *lane, void *event)
{
	CUcontext previous = cuda_enter(lane->device);
	CUDA_TRY(lane->device, cudaStreamWaitEvent, lane->stream, event, 0);
	cuda_leave(previous);
}

static bool completed(struct lane *lane, void *event)
{
	CUcontext previous = cuda_enter(lane->device);
	cudaError_t status = cudaEventQuery(event);
	cuda_leave(previous);
	return status != cudaErrorNotReady && cuda_check(lane->device, status, "a kernel or a copy");
}

static double elapsed(struct lane *lane, void *start, void *end)
{
	float milliseconds = 0;
	CUcontext previous = cuda_enter(lane->device);
	bool known = cuda_succeeded(cudaEventElapsedTime(&milliseconds, start, end));
	cuda_leave(previous);
	return known ? 1e3 * milliseconds : -1;
}

static void destroy_event(struct lane *lane, void *event)
{
	CUcontext previous = cuda_enter(lane->device);
	cuda_succeeded(cudaEventDestroy(event));
	cuda_leave(previous);
}

const struct driver cuda_driver = {
	.kind = STARPU_CUDA_WORKER,
	.node_kind = STARPU_CUDA_RAM,
	.addressable = true,
	.concurrent = true,
	.count_setting = SETTING_NCUDA,
	.ids_setting = SETTING_WORKERS_CUDAID,
	.limit_setting = SETTING_LIMIT_CUDA_MEM,
	.pipeline_setting = SETTING_CUDA_PIPELINE,
	.count = count,
	.describe = describe,
	.open = open_device,
	.close = close_device,
	.adopt_thread = adopt_thread,
	.allocate = allocate,
	.release = release,
	.create_stream = create_stream,
	.destroy_stream = destroy_stream,
	.drain = drain,
	.copy = cuda_copy,
	.copy_custom = cuda_copy_custom,
	.reaches = reaches,
	.record = record,
	.follow = follow,
	.completed = completed,
	.elapsed = elapsed,
	.destroy_event = destroy_event,
	.begin_capture = cuda_begin_capture,
	.end_capture = cuda_end_capture,
	.launch_graph = cuda_launch_graph,
	.destroy_graph = cuda_destroy_graph,
};
