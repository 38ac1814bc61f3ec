/* One thread updates one cell, so the launch is all that a task costs. */
#include "launch.h"

static __global__ void update(struct operands operands)
{
	uint64_t sum = 0;
	for (int i = 1; i < GRAPH_DEVICE_ARITY && operands.cells[i]; i++)
		sum += *operands.cells[i];
	*operands.cells[0] = graph_update(*operands.cells[0], sum);
}

void launch_update(struct operands operands, cudaStream_t stream)
{
	update<<<1, 1, 0, stream>>>(operands);
}
