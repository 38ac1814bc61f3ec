/* Task graphs over 64-bit cells, and the check of a run against the same tasks done one after another. */
#ifndef BENCH_GRAPH_H
#define BENCH_GRAPH_H

#include <stddef.h>

#include "work.h"

enum { GRAPH_MAX_ARITY = 32, GRAPH_DEVICE_ARITY = 4, GRAPH_CHOLESKY_TASKS = 19600 };

/* Each has a cache line to itself. */
struct cell {
	uint64_t value;
	uint64_t padding[7];
};

/* One task. It updates cells[0] from the others. */
struct step {
	uint32_t arity;
	const uint32_t *cells;
};

/* A list of steps, which a run goes round until it has submitted enough tasks. */
struct graph {
	struct cell *cells;
	size_t ncells;
	uint32_t *words; /* for each step its arity, then its cells */
	size_t nwords;
};

#ifdef __CUDACC__
#define GRAPH_ANYWHERE __host__ __device__
#else
#define GRAPH_ANYWHERE
#endif

/* A cell's next value. A lost update changes the final cells, and so does reordering two different tasks. */
GRAPH_ANYWHERE static inline uint64_t graph_update(uint64_t value, uint64_t sum_of_inputs)
{
	return value * UINT64_C(6364136223846793005) + sum_of_inputs + 1;
}

/* The step at `*position`, which starts at 0 and is moved on. */
static inline struct step graph_next(const struct graph *graph, size_t *position)
{
	struct step step = {graph->words[*position], &graph->words[*position + 1]};
	*position += 1 + step.arity;
	if (*position == graph->nwords)
		*position = 0;
	return step;
}

struct graph graph_create(const struct work *work);

/* Ends the program unless the cells hold what `work` gives in order. Frees the graph. */
void graph_check_and_free(struct graph *graph, const struct work *work);

#endif
