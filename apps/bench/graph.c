/* Builds the shapes. They are laid out before the clock starts, so walking one costs every runtime the same.
 */
#include "graph.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "apps/common/memory.h"
#include "apps/common/options.h"
#include "apps/common/random.h"

enum { STENCIL_WIDTH = 64, CHOLESKY_TILES = 48, RANDOM_CELLS = 1024, RANDOM_STEPS = 16384, WIDE_STEPS = 256 };
_Static_assert(GRAPH_CHOLESKY_TASKS == CHOLESKY_TILES * (CHOLESKY_TILES + 1) * (CHOLESKY_TILES + 2) / 6,
	       "the tasks of one factorisation");

/* Before the graph has its words, this only counts them. */
static void add(struct graph *graph, uint32_t arity, const uint32_t *cells)
{
	if (graph->words) {
		graph->words[graph->nwords] = arity;
		memcpy(&graph->words[graph->nwords + 1], cells, arity * sizeof *cells);
	}
	graph->nwords += 1 + arity;
	for (uint32_t i = 0; i < arity; i++)
		if (cells[i] >= graph->ncells)
			graph->ncells = (size_t)cells[i] + 1;
}

/* Two rings, each updated in turn from three neighbours in the other. */
static void add_stencil(struct graph *graph)
{
	for (uint32_t out = 0; out < 2 * STENCIL_WIDTH; out++) {
		uint32_t other = out < STENCIL_WIDTH ? STENCIL_WIDTH : 0;
		uint32_t cells[4] = {out};
		for (uint32_t i = 1; i < 4; i++)
			cells[i] = other + (out + STENCIL_WIDTH + i - 2) % STENCIL_WIDTH;
		add(graph, 4, cells);
	}
}

static uint32_t tile(uint32_t row, uint32_t column)
{
	return row * (row + 1) / 2 + column;
}

static void add_cholesky(struct graph *graph)
{
	for (uint32_t k = 0; k < CHOLESKY_TILES; k++) {
		for (uint32_t row = k; row < CHOLESKY_TILES; row++)
			add(graph, row == k ? 1 : 2, (uint32_t[]){tile(row, k), tile(k, k)});
		for (uint32_t column = k + 1; column < CHOLESKY_TILES; column++)
			for (uint32_t row = column; row < CHOLESKY_TILES; row++)
				add(graph, row == column ? 2 : 3,
				    (uint32_t[]){tile(row, column), tile(row, k), tile(column, k)});
	}
}

/* Each step takes the front of a fresh partial shuffle, so its cells are distinct. */
static void add_random(struct graph *graph, uint32_t steps, uint32_t arity)
{
	struct app_random random = {.seed = 1};
	uint32_t cells[RANDOM_CELLS];
	for (uint32_t i = 0; i < RANDOM_CELLS; i++)
		cells[i] = i;
	for (uint32_t step = 0; step < steps; step++) {
		for (uint32_t i = 0; i < arity; i++) {
			uint64_t pick = i + app_random_bits(&random) % (RANDOM_CELLS - i);
			uint32_t picked = cells[pick];
			cells[pick] = cells[i];
			cells[i] = picked;
		}
		add(graph, arity, cells);
	}
}

static void add_shape(struct graph *graph, const struct work *work)
{
	switch (work->shape) {
	case SHAPE_INDEPENDENT:
	case SHAPE_FEEDBACK:
		for (uint32_t cell = 0; cell < work->size; cell++)
			add(graph, work->shape == SHAPE_FEEDBACK ? 2 : 1, (uint32_t[]){cell, cell});
		break;
	case SHAPE_CHAIN:
		add(graph, 1, (uint32_t[]){0});
		break;
	case SHAPE_STENCIL:
		add_stencil(graph);
		break;
	case SHAPE_CHOLESKY:
		add_cholesky(graph);
		break;
	case SHAPE_RANDOM:
		add_random(graph, RANDOM_STEPS, 3);
		break;
	case SHAPE_WIDE:
		add_random(graph, WIDE_STEPS, work->size);
		break;
	}
}

struct graph graph_create(const struct work *work)
{
	struct graph sizes = {0};
	add_shape(&sizes, work);
	struct graph graph = {.words = app_calloc(sizes.nwords, sizeof *graph.words)};
	add_shape(&graph, work);

	/* Whole pages, which a device runner can pin. */
	graph.cells = mmap(NULL, graph.ncells * sizeof *graph.cells, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (graph.cells == MAP_FAILED)
		app_fatal("no memory for %zu cells", graph.ncells);
	for (size_t i = 0; i < graph.ncells; i++)
		graph.cells[i].value = i;
	return graph;
}

void graph_check_and_free(struct graph *graph, const struct work *work)
{
	uint64_t *expected = app_calloc(graph->ncells, sizeof *expected);
	for (size_t i = 0; i < graph->ncells; i++)
		expected[i] = i;
	size_t position = 0;
	for (uint64_t task = 0; task < work->tasks; task++) {
		struct step step = graph_next(graph, &position);
		uint64_t sum = work->way == WAY_VALUES || work->way == WAY_TYPED ? task * step.cells[0] : 0;
		for (uint32_t i = 1; i < step.arity; i++)
			sum += expected[step.cells[i]];
		expected[step.cells[0]] = graph_update(expected[step.cells[0]], sum);
	}
	for (size_t i = 0; i < graph->ncells; i++)
		if (graph->cells[i].value != expected[i])
			app_fatal("wrong result in cell %zu of %zu", i, graph->ncells);

	free(expected);
	free(graph->words);
	munmap(graph->cells, graph->ncells * sizeof *graph->cells);
}
