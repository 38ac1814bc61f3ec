/* The CUDA kernel of every shape, shared by the codelets and by the launches made by hand. */
#ifndef BENCH_LAUNCH_H
#define BENCH_LAUNCH_H

#include <cuda_runtime_api.h>

#include "graph.h"

/* Device addresses. Those past a step's arity are null. */
struct operands {
	uint64_t *cells[GRAPH_DEVICE_ARITY];
};

#ifdef __cplusplus
extern "C"
#endif
	void
	launch_update(struct operands operands, cudaStream_t stream);

#endif
