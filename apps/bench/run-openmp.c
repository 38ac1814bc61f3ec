/* The runner for OpenMP tasks. It is compiled once by GCC and once by Clang, each with its own runtime. */
#include <omp.h>

#include "graph.h"

/* Takes the cells by value, since the task outlives the call. */
static void spawn(struct cell *cells, struct step step, uint64_t rounds)
{
	uint64_t *out = &cells[step.cells[0]].value;
	const uint32_t *in = step.cells + 1;
	int inputs = (int)step.arity - 1;
	// clang-format off
#pragma omp task depend(inout : *out) depend(iterator(i = 0 : inputs), in : cells[in[i]].value)
	// clang-format on
	{
		uint64_t sum = 0;
		for (int i = 0; i < inputs; i++)
			sum += cells[in[i]].value;
		uint64_t next = graph_update(*out, sum);
		work_burn(rounds);
		*out = next;
	}
}

static struct outcome perform(const struct work *work)
{
	struct graph graph = graph_create(work);
	double seconds = 0;
#pragma omp parallel
#pragma omp single
	{
		double start = omp_get_wtime();
		size_t position = 0;
		for (uint64_t task = 0; task < work->tasks; task++)
			spawn(graph.cells, graph_next(&graph, &position), work->rounds);
#pragma omp taskwait
		seconds = omp_get_wtime() - start;
	}
	graph_check_and_free(&graph, work);
	return (struct outcome){seconds / (double)work->tasks, (unsigned)omp_get_max_threads()};
}

int main(void)
{
	work_serve(perform);
	return 0;
}
