/* The handle for the API of <cublas_v2.h>. */
#ifndef ORRERY_STARPU_CUBLAS_V2_H
#define ORRERY_STARPU_CUBLAS_V2_H

#include <starpu_cublas.h>

#ifdef STARPU_USE_CUDA
/* NVIDIA's two cuBLAS headers exclude each other; both declare the handle's type. */
#ifndef CUBLAS_H_
#include <cublas_v2.h>
#endif

ORRERY_BEGIN_DECLS

/* In a codelet: a handle bound to starpu_cuda_get_local_stream(). The program's own threads share one
 * on the first device's default stream. */
cublasHandle_t starpu_cublas_get_local_handle(void);

ORRERY_END_DECLS

#endif
#endif
