/* What CUDA codelets and copy methods call. */
#include "drivers/cuda/cuda.h"

#include "api/check.h"
#include "api/device.h"
#include "worker/escape.h"
#include <starpu_cublas_v2.h>
#include <starpu_cuda.h>
#include <starpu_cusolver.h>

cudaStream_t starpu_cuda_get_local_stream(void)
{
	return local_lane(&cuda_driver, __func__)->stream;
}

/* Programs also ask outside codelets, as to size a workspace. They get the first device's spare handle. */
static void *local_handle(enum cuda_library library, const char *call)
{
	int first = this_worker == NO_WORKER ? starpu_worker_get_by_type(STARPU_CUDA_WORKER, 0) : NO_WORKER;
	return cuda_library_handle(library,
				   first == NO_WORKER || this_lane
					   ? local_lane(&cuda_driver, call)
					   : &nodes[machine.workers[first].node].device->lanes[LANE_IN]);
}

cublasHandle_t starpu_cublas_get_local_handle(void)
{
	return local_handle(CUDA_CUBLAS, __func__);
}

#ifdef STARPU_HAVE_LIBCUSOLVER
cusolverDnHandle_t starpu_cusolverDn_get_local_handle(void)
{
	return local_handle(CUDA_CUSOLVER, __func__);
}

void starpu_cusolver_report_error(const char *function, const char *file, int line, cusolverStatus_t status)
{
	escape_codelet("%s (%s:%d): cuSOLVER returned status %d", function, file, line, (int)status);
}
#endif

const struct cudaDeviceProp *starpu_cuda_get_device_properties(unsigned workerid)
{
	require(check_worker(workerid, __func__));
	const struct device *device = nodes[machine.workers[workerid].node].device;
	return device && device->driver == &cuda_driver ? &cuda_of(device)->properties : NULL;
}

void starpu_cuda_set_device(unsigned devid)
{
	cudaError_t status = cudaSetDevice((int)devid);
	if (status != cudaSuccess)
		STARPU_CUDA_REPORT_ERROR(status);
}

int starpu_cuda_copy_async_sync(void *source, unsigned source_node, void *destination,
				unsigned destination_node, size_t size, cudaStream_t stream,
				enum cudaMemcpyKind kind)
{
	require(check_node(source_node, __func__));
	require(check_node(destination_node, __func__));
	cudaError_t status = cudaMemcpyAsync(destination, source, size, kind, stream);
	if (status == cudaSuccess && !stream)
		status = cudaStreamSynchronize(stream);
	if (status != cudaSuccess)
		STARPU_CUDA_REPORT_ERROR(status);
	return stream ? -EAGAIN : 0;
}

void starpu_cuda_report_error(const char *function, const char *file, int line, cudaError_t status)
{
	escape_codelet("%s (%s:%d): %s", function, file, line, cudaGetErrorString(status));
}

void starpu_cublas_report_error(const char *function, const char *file, int line, int status)
{
	escape_codelet("%s (%s:%d): cuBLAS returned status %d", function, file, line, status);
}
