/* Enough of OpenCL C for nvcc to compile a file of kernels, so that each is written once. Such a file says
 * SHARED for a work-group's arrays and FUNCTION for its helpers, and defines both itself for OpenCL. */
#ifndef CODELETS_DIALECT_CUH
#define CODELETS_DIALECT_CUH

#include <starpu.h>
#include <sys/types.h>

typedef unsigned char uchar;

#define __kernel static __global__
#define __global
#define __local
#define SHARED __shared__
#define FUNCTION static __device__ __forceinline__

#define get_local_id(dimension) threadIdx.x
#define get_group_id(dimension) blockIdx.x
#define get_global_id(dimension) (blockIdx.x * blockDim.x + threadIdx.x)
#define barrier(flags) __syncthreads()
#define atomic_add atomicAdd
#define atomic_inc(address) atomicAdd(address, 1U)

static inline void check_launch()
{
	cudaError_t status = cudaGetLastError();
	if (status != cudaSuccess)
		STARPU_CUDA_REPORT_ERROR(status);
}

#endif
