#include "lists.h"

#include <starpu.h>

static __global__ void sum_lists(const struct node *nodes, uint32_t *sums, size_t count, int by_pointer)
{
	size_t list = blockIdx.x * blockDim.x + threadIdx.x;
	if (list < count)
		sums[list] = sum_list(nodes, list, by_pointer);
}

void sum_lists_on_cuda(const struct node *nodes, uint32_t *sums, size_t count, int by_pointer)
{
	sum_lists<<<(count + 63) / 64, 64, 0, starpu_cuda_get_local_stream()>>>(nodes, sums, count,
										by_pointer);
}
