/* What OpenCL codelets and copy methods call. */
#include "drivers/opencl/opencl.h"

#include "api/check.h"
#include "api/device.h"
#include "worker/escape.h"
#include <starpu_opencl.h>
#include <stdarg.h>

void starpu_opencl_get_context(int devid, cl_context *context)
{
	*context = opencl_of(device_numbered(&opencl_driver, devid, __func__))->context;
}

void starpu_opencl_get_device(int devid, cl_device_id *device)
{
	*device = opencl_of(device_numbered(&opencl_driver, devid, __func__))->id;
}

void starpu_opencl_get_queue(int devid, cl_command_queue *queue)
{
	escape_note_access();
	*queue = device_kernel_lanes(device_numbered(&opencl_driver, devid, __func__), 0)->stream;
}

void starpu_opencl_get_current_context(cl_context *context)
{
	*context = opencl_of(local_lane(&opencl_driver, __func__)->device)->context;
}

void starpu_opencl_get_current_queue(cl_command_queue *queue)
{
	escape_note_access();
	*queue = local_lane(&opencl_driver, __func__)->stream;
}

int starpu_opencl_load_kernel(cl_kernel *kernel, cl_command_queue *queue,
			      struct starpu_opencl_program *program, const char *name, int devid)
{
	device_numbered(&opencl_driver, devid, __func__);
	if (!program->programs[devid])
		escape_decline("its OpenCL program is not built for this device");
	starpu_opencl_get_queue(devid, queue);
	cl_int status = CL_INVALID_PROGRAM_EXECUTABLE;
	*kernel = program->programs[devid] ? clCreateKernel(program->programs[devid], name, &status) : NULL;
	return status;
}

int starpu_opencl_release_kernel(cl_kernel kernel)
{
	return clReleaseKernel(kernel);
}

int starpu_opencl_set_kernel_args(cl_int *status, cl_kernel *kernel, ...)
{
	cl_uint count = 0;
	va_list list;
	va_start(list, kernel);
	*status = CL_SUCCESS;
	for (int size = 0; *status == CL_SUCCESS && (size = va_arg(list, int));
	     count += *status == CL_SUCCESS)
		*status = clSetKernelArg(*kernel, count, (size_t)size, va_arg(list, void *));
	va_end(list);
	return (int)count;
}

int starpu_opencl_collect_stats(cl_event event)
{
	cl_int state = CL_COMPLETE;
	cl_int status = clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
	return status != CL_SUCCESS ? status : state < 0 ? state : 0;
}

cl_int starpu_opencl_allocate_memory(int devid, cl_mem *buffer, size_t size, cl_mem_flags flags)
{
	cl_int status = CL_SUCCESS;
	*buffer = clCreateBuffer(opencl_of(device_numbered(&opencl_driver, devid, __func__))->context, flags,
				 size, NULL, &status);
	return status;
}

static cl_command_queue copy_queue(unsigned node, unsigned lane, const cl_event *event, int *ret)
{
	if (starpu_node_get_kind(node) != STARPU_OPENCL_RAM)
		fatal("starpu_opencl_copy: node %u is not an OpenCL device's", node);
	if (ret)
		*ret = event ? -EAGAIN : 0;
	return nodes[node].device->lanes[lane].stream;
}

cl_int starpu_opencl_copy_ram_to_opencl(void *source, unsigned source_node, cl_mem buffer, unsigned node,
					size_t size, size_t offset, cl_event *event, int *ret)
{
	require(check_node(source_node, __func__));
	return clEnqueueWriteBuffer(copy_queue(node, LANE_IN, event, ret), buffer, !event, offset, size,
				    source, 0, NULL, event);
}

cl_int starpu_opencl_copy_opencl_to_ram(cl_mem buffer, unsigned node, void *destination,
					unsigned destination_node, size_t size, size_t offset,
					cl_event *event, int *ret)
{
	require(check_node(destination_node, __func__));
	return clEnqueueReadBuffer(copy_queue(node, LANE_OUT, event, ret), buffer, !event, offset, size,
				   destination, 0, NULL, event);
}

const char *starpu_opencl_error_string(cl_int status)
{
	return opencl_status_name(status);
}

#define ERROR_FORMAT "%s (%s:%d): %s%s%s (%d)"

void starpu_opencl_display_error(const char *function, const char *file, int line, const char *message,
				 cl_int status)
{
	report(ERROR_FORMAT, function, file, line, message ? message : "", message ? ": " : "",
	       opencl_status_name(status), status);
}

void starpu_opencl_report_error(const char *function, const char *file, int line, const char *message,
				cl_int status)
{
	escape_codelet(ERROR_FORMAT, function, file, line, message ? message : "", message ? ": " : "",
		       opencl_status_name(status), status);
}
