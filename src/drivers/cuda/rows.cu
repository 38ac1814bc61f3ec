/* A kernel that copies rows between device memory and pinned host memory, with the bulk copies of compute
 * capability 9.0. Ordinary loads would stall any other kernel's that shared their multiprocessor.
 *
 * The rows, laid end to end, are cut into pieces. A warp moves one piece at a time through its buffer in
 * shared memory, with a thread for each row that the piece touches. */
#include "drivers/cuda/rows.h"

enum : unsigned { WARP = 32, WARPS = 8, WARP_BYTES = 4096 };
enum { FIRST_ARCHITECTURE = 90 };

#if __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ >= 12
static __device__ unsigned shared_address(const void *pointer)
{
	return (unsigned)__cvta_generic_to_shared(pointer);
}

static __device__ void load(unsigned buffer, const char *from, unsigned size, unsigned barrier,
			    unsigned phase)
{
	asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
		     :
		     : "r"(barrier), "r"(size)
		     : "memory");
	asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
		     :
		     : "r"(buffer), "l"(from), "r"(size), "r"(barrier)
		     : "memory");
	for (unsigned done = 0; !done;)
		asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, "
			     "1, 0, p; }"
			     : "=r"(done)
			     : "r"(barrier), "r"(phase)
			     : "memory");
}

/* Returns once the buffer is free again. */
static __device__ void store(char *to, unsigned buffer, unsigned size)
{
	asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
		     "cp.async.bulk.commit_group;"
		     "cp.async.bulk.wait_group.read 0;"
		     :
		     : "l"(to), "r"(buffer), "r"(size)
		     : "memory");
}
#endif

static __global__ void copy_rows(struct rows rows)
{
#if __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ >= 12
	__shared__ __align__(128) char buffers[WARPS][WARP_BYTES];
	__shared__ unsigned long long barriers[WARPS * WARP];
	unsigned warp = threadIdx.x / WARP;
	unsigned barrier = shared_address(&barriers[threadIdx.x]);
	asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" : : "r"(barrier) : "memory");
	unsigned total = rows.width * rows.count;
	unsigned piece = min(min(rows.width, WARP_BYTES) * (WARP - 1), WARP_BYTES);
	unsigned phase = 0;
	for (unsigned start = (blockIdx.x * WARPS + warp) * piece; start < total;
	     start += gridDim.x * WARPS * piece) {
		unsigned row = start / rows.width + threadIdx.x % WARP;
		unsigned first = max(start, min(row, rows.count) * rows.width);
		unsigned end = min(start + piece, min(row + 1, rows.count) * rows.width);
		if (first < end) {
			unsigned buffer = shared_address(&buffers[warp][first - start]);
			unsigned offset = first - row * rows.width;
			load(buffer, rows.from + row * rows.from_pitch + offset, end - first, barrier, phase);
			store(rows.to + row * rows.to_pitch + offset, buffer, end - first);
			phase ^= 1;
		}
		__syncwarp();
	}
	asm volatile("cp.async.bulk.wait_group 0;" : : : "memory");
#else
	__trap();
#endif
}

cudaError_t rows_check(void)
{
	cudaFuncAttributes attributes;
	cudaError_t status = cudaFuncGetAttributes(&attributes, (const void *)copy_rows);
	return status == cudaSuccess &&
			       (attributes.ptxVersion < FIRST_ARCHITECTURE || __CUDACC_VER_MAJOR__ < 12)
		       ? cudaErrorNotSupported
		       : status;
}

cudaError_t rows_launch(struct rows rows, unsigned blocks, cudaStream_t stream)
{
	void *arguments[] = {&rows};
	return cudaLaunchKernel((const void *)copy_rows, dim3(blocks), dim3(WARPS * WARP), arguments, 0,
				stream);
}
