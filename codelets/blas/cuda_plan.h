/* Products on CUDA that are so short that the host's time matters. */
#ifndef BLAS_CUDA_PLAN_H
#define BLAS_CUDA_PLAN_H

#include "codelets/blas/tile.h"

#include <cublas_v2.h>

/* Enqueues a product on `stream` of `device`. Returns CUBLAS_STATUS_NOT_SUPPORTED, having done nothing, if
 * cuBLAS has no kernel for it that needs no workspace. */
cublasStatus_t blas_planned_gemm(cublasHandle_t handle, cudaStream_t stream, int device,
				 struct blas_product how, struct blas_tile a, struct blas_tile b,
				 struct blas_tile c);

#endif
