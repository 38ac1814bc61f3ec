/* The runner with no runtime: it launches the CUDA kernels in order on one stream. */
#include "apps/common/options.h"
#include "apps/common/progress.h"
#include "launch.h"

static void check(cudaError_t status)
{
	if (status != cudaSuccess)
		app_fatal("CUDA: %s", cudaGetErrorString(status));
}

static struct outcome perform(const struct work *work)
{
	int devices = 0;
	if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0)
		return (struct outcome){.workers = 0};

	struct graph graph = graph_create(work);
	size_t bytes = graph.ncells * sizeof *graph.cells;
	struct cell *cells = NULL;
	cudaStream_t stream = NULL;
	check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
	check(cudaMalloc((void **)&cells, bytes));
	check(cudaMemcpyAsync(cells, graph.cells, bytes, cudaMemcpyHostToDevice, stream));
	check(cudaStreamSynchronize(stream));

	double start = app_seconds();
	size_t position = 0;
	for (uint64_t task = 0; task < work->tasks; task++) {
		struct step step = graph_next(&graph, &position);
		struct operands operands = {0};
		for (uint32_t i = 0; i < step.arity; i++)
			operands.cells[i] = &cells[step.cells[i]].value;
		launch_update(operands, stream);
	}
	check(cudaStreamSynchronize(stream));
	double seconds = app_seconds() - start;

	check(cudaMemcpy(graph.cells, cells, bytes, cudaMemcpyDeviceToHost));
	check(cudaFree(cells));
	check(cudaStreamDestroy(stream));
	graph_check_and_free(&graph, work);
	return (struct outcome){seconds / (double)work->tasks, 1};
}

int main(void)
{
	work_serve(perform);
	return 0;
}
