/* CUDA graphs, made by capturing streams. */
#include "drivers/cuda/cuda.h"

/* In the relaxed mode, other threads go on allocating and querying events meanwhile. */
bool cuda_begin_capture(struct lane *lane)
{
	return cuda_succeeded(cudaStreamBeginCapture(lane->stream, cudaStreamCaptureModeRelaxed));
}

void *cuda_end_capture(struct lane *lane)
{
	cudaGraph_t graph = NULL;
	cudaGraphExec_t executable = NULL;
	if (!cuda_succeeded(cudaStreamEndCapture(lane->stream, &graph)))
		return NULL;
	bool made = cuda_succeeded(cudaGraphInstantiateWithFlags(&executable, graph, 0));
	cudaGraphDestroy(graph);
	return made ? executable : NULL;
}

void cuda_launch_graph(struct lane *lane, void *graph)
{
	CUDA_TRY(lane->device, cudaGraphLaunch, graph, lane->stream);
}

/* CUDA frees a graph that is still running once it has completed. */
void cuda_destroy_graph(struct device *device, void *graph)
{
	CUcontext previous = cuda_enter(device);
	cuda_succeeded(cudaGraphExecDestroy(graph));
	cuda_leave(previous);
}
