/* The one CUDA kernel that cuBLAS lacks. */
#ifndef BLAS_IDENTITY_H
#define BLAS_IDENTITY_H

#include "codelets/blas/tile.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t blas_launch_identity(struct blas_tile a, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
