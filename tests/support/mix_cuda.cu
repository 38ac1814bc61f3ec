/* The test kernel on CUDA. */
#include "mix_device.h"

#include <starpu.h>

static __global__ void mix_words(mix_plan plan, unsigned *a, unsigned *b, unsigned *c, unsigned *d)
{
	__shared__ unsigned shares[MIX_LANES];
	unsigned *words[MIX_OPERANDS] = {a, b, c, d};

	shares[threadIdx.x] = mix_gather(&plan, words, threadIdx.x, MIX_LANES);
	__syncthreads();
	unsigned digest = 0;
	for (unsigned share : shares)
		digest += share;
	mix_scatter(&plan, words, digest, threadIdx.x, MIX_LANES);
}

void mix_launch_cuda(const mix_plan *plan, void *const buffers[MIX_OPERANDS], bool wait)
{
	cudaStream_t stream = starpu_cuda_get_local_stream();
	void *arguments[] = {const_cast<mix_plan *>(plan), const_cast<void **>(&buffers[0]),
			     const_cast<void **>(&buffers[1]), const_cast<void **>(&buffers[2]),
			     const_cast<void **>(&buffers[3])};
	cudaError_t status = cudaLaunchKernel(mix_words, 1, MIX_LANES, arguments, 0, stream);
	if (status == cudaSuccess && wait)
		status = cudaStreamSynchronize(stream);
	if (status != cudaSuccess)
		STARPU_CUDA_REPORT_ERROR(status);
}
