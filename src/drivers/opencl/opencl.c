/* OpenCL devices, through the ICD loader. Each has a context of its own, and each lane an in-order queue. */
#include "drivers/opencl/opencl.h"

#include "drivers/choice.h"
#include "drivers/opencl/program.h"
#include <CL/cl_ext.h>
#include <starpu_data_interfaces.h>
#include <stdlib.h>
#include <string.h>

#ifndef CL_DEVICE_UUID_KHR
#define CL_DEVICE_UUID_KHR 0x106A
#endif

enum { MOST_PLATFORMS = 16 };

/* By devid: GPUs and accelerators first, so that allowing CPUs renumbers nothing. */
static cl_device_id found[STARPU_MAXOPENCLDEVS];

static bool check(struct device *device, cl_int status, const char *call)
{
	if (status != CL_SUCCESS)
		device_fail(device, "%s: %s", call, opencl_status_name(status));
	return status == CL_SUCCESS;
}
#define CL_TRY(device, function, ...) check(device, function(__VA_ARGS__), #function)

static unsigned find_devices(cl_device_type types, unsigned total)
{
	cl_platform_id platforms[MOST_PLATFORMS];
	cl_uint platform_count = 0;
	if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
		return total;
	for (cl_uint i = 0; i < platform_count && i < MOST_PLATFORMS && total < STARPU_MAXOPENCLDEVS; i++) {
		cl_uint room = STARPU_MAXOPENCLDEVS - total;
		cl_uint here = 0;
		if (clGetDeviceIDs(platforms[i], types, room, found + total, &here) == CL_SUCCESS)
			total += here < room ? here : room;
	}
	return total;
}

static unsigned count(void)
{
	bool only_cpus = setting_integer(SETTING_OPENCL_ONLY_ON_CPUS);
	unsigned total = only_cpus ? 0 : find_devices(CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR, 0);
	bool cpus = only_cpus || setting_integer(SETTING_OPENCL_ON_CPUS) || choice_text();
	return cpus ? find_devices(CL_DEVICE_TYPE_CPU, total) : total;
}

char *opencl_device_text(cl_device_id id, cl_device_info what)
{
	size_t size = 0;
	clGetDeviceInfo(id, what, 0, NULL, &size);
	char *text = or_die(calloc(size + 1, 1));
	clGetDeviceInfo(id, what, size, text, NULL);
	return text;
}

static void copy_text(cl_device_id id, cl_device_info what, char *to, size_t size)
{
	char *text = opencl_device_text(id, what);
	snprintf(to, size, "%s", text);
	free(text);
}

static bool describe(struct device *device)
{
	enum { CORES_PER_GPU_UNIT = 8 };
	cl_device_id id = found[device->devid];
	struct orrery_device *properties = &device->properties;
	cl_device_type type = 0;
	cl_ulong memory = 0;
	cl_ulong local_memory = 0;
	cl_device_fp_config doubles = 0;
	cl_uint units = 0;
	if (!CL_TRY(device, clGetDeviceInfo, id, CL_DEVICE_TYPE, sizeof type, &type, NULL) ||
	    !CL_TRY(device, clGetDeviceInfo, id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL) ||
	    !CL_TRY(device, clGetDeviceInfo, id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL))
		return false;
	/* On a device that lacks the feature, these fail and leave zeros. */
	clGetDeviceInfo(id, CL_DEVICE_UUID_KHR, UUID_SIZE, device->uuid, NULL);
	clGetDeviceInfo(id, CL_DEVICE_LOCAL_MEM_SIZE, sizeof local_memory, &local_memory, NULL);
	clGetDeviceInfo(id, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, NULL);
	*properties = (struct orrery_device){.kind = type & CL_DEVICE_TYPE_CPU   ? ORRERY_DEVICE_CPU
						     : type & CL_DEVICE_TYPE_GPU ? ORRERY_DEVICE_GPU
										 : ORRERY_DEVICE_ACCELERATOR,
					     .compute_units = units,
					     .memory = memory,
					     .local_memory = local_memory,
					     .double_precision = doubles,
					     .shared_memory = opencl_can_share(id)};
	clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t), &properties->largest_group, NULL);
	copy_text(id, CL_DEVICE_NAME, properties->name, sizeof properties->name);
	copy_text(id, CL_DEVICE_VENDOR, properties->vendor, sizeof properties->vendor);
	snprintf(device->name, sizeof device->name, "%.100s, %u units", properties->name, units);
	device->memory = memory;
	device->is_cpu = type & CL_DEVICE_TYPE_CPU;
	device->speed = device->is_cpu ? 1 : units * CORES_PER_GPU_UNIT;
	return true;
}

static bool open_device(struct device *device)
{
	cl_device_id id = found[device->devid];
	cl_platform_id platform = NULL;
	if (!CL_TRY(device, clGetDeviceInfo, id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL))
		return false;
	cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
	cl_int status = CL_OUT_OF_HOST_MEMORY;
	struct opencl_device *opencl = malloc(sizeof *opencl);
	if (opencl)
		*opencl = (struct opencl_device){id, clCreateContext(properties, 1, &id, NULL, NULL, &status),
						 .lock = PTHREAD_MUTEX_INITIALIZER};
	if (check(device, status, "clCreateContext"))
		device->state = opencl;
	else
		free(opencl);
	if (device->state)
		opencl_offer_pinning(device);
	return device->state;
}

static void close_device(struct device *device)
{
	opencl_withdraw_pinning(device);
	programs_release(device);
	clReleaseContext(opencl_of(device)->context);
	free(device->state);
}

static uintptr_t allocate(struct device *device, size_t size)
{
	return (uintptr_t)clCreateBuffer(opencl_of(device)->context, CL_MEM_READ_WRITE, size, NULL, NULL);
}

static void release(struct device *device, uintptr_t base)
{
	CL_TRY(device, clReleaseMemObject, (cl_mem)base);
}

static void *create_stream(struct lane *lane)
{
	const struct opencl_device *opencl = opencl_of(lane->device);
	cl_int status = CL_SUCCESS;
	cl_command_queue queue =
		clCreateCommandQueue(opencl->context, opencl->id, CL_QUEUE_PROFILING_ENABLE, &status);
	check(lane->device, status, "clCreateCommandQueue");
	return queue;
}

static void destroy_stream(struct lane *lane)
{
	clReleaseCommandQueue(lane->stream);
}

static void drain(struct lane *lane)
{
	clFinish(lane->stream);
}

static void copy_line(struct lane *lane, const struct copy *copy)
{
	const struct copy_end *from = &copy->from;
	const struct copy_end *to = &copy->to;
	if (!from->device)
		CL_TRY(lane->device, clEnqueueWriteBuffer, lane->stream, (cl_mem)to->base, CL_FALSE,
		       to->offset, copy->width, (const char *)from->base + from->offset, 0, NULL, NULL);
	else if (!to->device)
		CL_TRY(lane->device, clEnqueueReadBuffer, lane->stream, (cl_mem)from->base, CL_FALSE,
		       from->offset, copy->width, (char *)to->base + to->offset, 0, NULL, NULL);
	else
		CL_TRY(lane->device, clEnqueueCopyBuffer, lane->stream, (cl_mem)from->base, (cl_mem)to->base,
		       from->offset, to->offset, copy->width, 0, NULL, NULL);
}

static void copy_rectangle(struct lane *lane, const struct copy *copy)
{
	const struct copy_end *from = &copy->from;
	const struct copy_end *to = &copy->to;
	size_t from_origin[3] = {from->offset % from->pitch, from->offset / from->pitch, 0};
	size_t to_origin[3] = {to->offset % to->pitch, to->offset / to->pitch, 0};
	size_t region[3] = {copy->width, copy->rows, 1};
	if (!from->device)
		CL_TRY(lane->device, clEnqueueWriteBufferRect, lane->stream, (cl_mem)to->base, CL_FALSE,
		       to_origin, from_origin, region, to->pitch, 0, from->pitch, 0, (const void *)from->base,
		       0, NULL, NULL);
	else if (!to->device)
		CL_TRY(lane->device, clEnqueueReadBufferRect, lane->stream, (cl_mem)from->base, CL_FALSE,
		       from_origin, to_origin, region, from->pitch, 0, to->pitch, 0, (void *)to->base, 0,
		       NULL, NULL);
	else
		CL_TRY(lane->device, clEnqueueCopyBufferRect, lane->stream, (cl_mem)from->base,
		       (cl_mem)to->base, from_origin, to_origin, region, from->pitch, 0, to->pitch, 0, 0,
		       NULL, NULL);
}

static void copy_any(struct lane *lane, const struct copy *copy)
{
	if (copy->rows == 1)
		copy_line(lane, copy);
	else
		copy_rectangle(lane, copy);
}

static void follow(struct lane *lane, void *event)
{
	cl_event awaited = event;
	CL_TRY(lane->device, clEnqueueBarrierWithWaitList, lane->stream, 1, &awaited, NULL);
}

static bool copy_custom(struct lane *lane, const struct custom_copy *copy)
{
	const struct starpu_data_copy_methods *methods = copy->methods;
	bool up = copy->from_node == STARPU_MAIN_RAM;
	int (*enqueue)(void *, unsigned, void *, unsigned, cl_event *) =
		up ? methods->ram_to_opencl_async : methods->opencl_to_ram_async;
	int (*perform)(void *, unsigned, void *, unsigned) =
		up ? methods->ram_to_opencl : methods->opencl_to_ram;
	cl_event event = NULL;
	if (enqueue)
		enqueue(copy->from, copy->from_node, copy->to, copy->to_node, &event);
	else if (perform)
		perform(copy->from, copy->from_node, copy->to, copy->to_node);
	/* The method may have used a queue of its own, which must be flushed before another can wait for it.
	 */
	cl_command_queue queue = NULL;
	if (event && CL_TRY(lane->device, clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE,
			    sizeof(cl_command_queue), &queue, NULL)) {
		clFlush(queue);
		follow(lane, event);
		clReleaseEvent(event);
	}
	return enqueue || perform;
}

static void destroy_event(struct lane *lane, void *event)
{
	(void)lane;
	clReleaseEvent(event);
}

static void record(struct lane *lane, void **event, bool timed)
{
	(void)timed;
	if (*event)
		destroy_event(lane, *event);
	cl_event marker = NULL;
	if (CL_TRY(lane->device, clEnqueueMarkerWithWaitList, lane->stream, 0, NULL, &marker))
		CL_TRY(lane->device, clFlush, lane->stream);
	*event = marker;
}

static bool completed(struct lane *lane, void *event)
{
	cl_int status = CL_QUEUED;
	if (CL_TRY(lane->device, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
		   &status, NULL) &&
	    status < 0)
		check(lane->device, status, "a kernel or a copy");
	return status == CL_COMPLETE;
}

static double elapsed(struct lane *lane, void *start, void *end)
{
	(void)lane;
	cl_ulong from = 0;
	cl_ulong to = 0;
	if (clGetEventProfilingInfo(start, CL_PROFILING_COMMAND_END, sizeof from, &from, NULL) !=
		    CL_SUCCESS ||
	    clGetEventProfilingInfo(end, CL_PROFILING_COMMAND_END, sizeof to, &to, NULL) != CL_SUCCESS ||
	    to < from)
		return -1;
	return 1e-3 * (double)(to - from);
}

const struct driver opencl_driver = {
	.kind = STARPU_OPENCL_WORKER,
	.node_kind = STARPU_OPENCL_RAM,
	.count_setting = SETTING_NOPENCL,
	.ids_setting = SETTING_WORKERS_OPENCLID,
	.limit_setting = SETTING_LIMIT_OPENCL_MEM,
	.pipeline_setting = SETTING_OPENCL_PIPELINE,
	.count = count,
	.describe = describe,
	.open = open_device,
	.close = close_device,
	.allocate = allocate,
	.release = release,
	.share = opencl_share,
	.create_stream = create_stream,
	.destroy_stream = destroy_stream,
	.drain = drain,
	.copy = copy_any,
	.copy_custom = copy_custom,
	.record = record,
	.follow = follow,
	.completed = completed,
	.elapsed = elapsed,
	.destroy_event = destroy_event,
};
