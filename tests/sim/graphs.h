/* Tiled task graphs for the simulator, in double precision, with kernel times like an H100's. */
#ifndef TESTS_SIM_GRAPHS_H
#define TESTS_SIM_GRAPHS_H

#include "tests/sim/simulator.h"

enum graph_kind { GRAPH_GEMM, GRAPH_CHOLESKY, GRAPH_LU, GRAPH_STENCIL, GRAPH_KINDS };

struct graph {
	enum graph_kind kind;
	int tiles, tile_size; /* along one side */
	bool concurrent;      /* the codelets have ORRERY_CUDA_CONCURRENT */
};

struct outcome {
	struct sim_totals totals;
	double work;       /* the sum of the kernel times */
	size_t data_bytes; /* in the tiles that the graph uses */
};

/* Runs the graph from host memory back to host memory. */
struct outcome graph_run(struct graph graph);

#endif
