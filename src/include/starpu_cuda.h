/* What a CUDA codelet needs from its worker. */
#ifndef ORRERY_STARPU_CUDA_H
#define ORRERY_STARPU_CUDA_H

#include <starpu_config.h>

#ifdef STARPU_USE_CUDA
#include <cuda.h>
#include <cuda_runtime.h>

ORRERY_BEGIN_DECLS

/* The stream on which the calling codelet enqueues its work. It does not synchronise with stream 0. */
cudaStream_t starpu_cuda_get_local_stream(void);
const struct cudaDeviceProp *starpu_cuda_get_device_properties(unsigned workerid);
/* Makes a device current on the calling thread. */
void starpu_cuda_set_device(unsigned devid);

/* For copy methods: enqueues a copy and returns -EAGAIN or, with no stream, makes it and returns 0. */
int starpu_cuda_copy_async_sync(void *source, unsigned source_node, void *destination,
				unsigned destination_node, size_t size, cudaStream_t stream,
				enum cudaMemcpyKind kind);

/* In a codelet these end it and fail its task (see <orrery.h>). Elsewhere they end the process. */
__attribute__((noreturn)) void starpu_cuda_report_error(const char *function, const char *file, int line,
							cudaError_t status);
__attribute__((noreturn)) void starpu_cublas_report_error(const char *function, const char *file, int line,
							  int status);
#define STARPU_CUDA_REPORT_ERROR(status) starpu_cuda_report_error(__func__, __FILE__, __LINE__, status)
#define STARPU_CUBLAS_REPORT_ERROR(status)                                                                   \
	starpu_cublas_report_error(__func__, __FILE__, __LINE__, (int)(status))

ORRERY_END_DECLS

#endif
#endif
