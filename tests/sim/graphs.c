#include "tests/sim/graphs.h"

#include "base/error.h"
#include <orrery.h>

enum kernel { GEMM, SYRK, TRSM, FACTOR, STENCIL, KERNELS };
enum { STENCIL_SWEEPS = 20 };

struct builder {
	struct graph graph;
	starpu_data_handle_t *handles;
	struct outcome outcome;
};

static void launch(void **buffers, void *arg)
{
	(void)buffers;
	double length = 0;
	starpu_codelet_unpack_args(arg, &length);
	sim_launch(length);
}

static struct starpu_perfmodel models[KERNELS] = {
	{.type = STARPU_HISTORY_BASED, .symbol = "gemm"},
	{.type = STARPU_HISTORY_BASED, .symbol = "syrk"},
	{.type = STARPU_HISTORY_BASED, .symbol = "trsm"},
	{.type = STARPU_HISTORY_BASED, .symbol = "factor"},
	{.type = STARPU_HISTORY_BASED, .symbol = "stencil"},
};
static struct starpu_codelet codelets[KERNELS];

/* Tiles are registered on first use. Their addresses are never followed. */
static starpu_data_handle_t tile(struct builder *builder, int matrix, int row, int column)
{
	int count = builder->graph.tiles;
	uint32_t size = (uint32_t)builder->graph.tile_size;
	starpu_data_handle_t *handle = &builder->handles[(matrix * count + column) * count + row];
	if (!*handle) {
		starpu_matrix_data_register(handle, STARPU_MAIN_RAM, (uintptr_t)handle, size, size, size,
					    sizeof(double));
		builder->outcome.data_bytes += starpu_data_get_size(*handle);
	}
	return *handle;
}

/* The handles end with null; the first is updated and the others are read. */
static void submit(struct builder *builder, enum kernel kernel, int priority,
		   const starpu_data_handle_t *handles)
{
	static const double share_of_gemm[KERNELS] = {1, 0.56, 1, 2, 0.5};
	double length = share_of_gemm[kernel] * 2 * pow(builder->graph.tile_size, 3) / 60e6;
	struct starpu_data_descr accesses[STARPU_NMAXBUFS];
	int count = 0;
	for (; handles[count]; count++)
		accesses[count] = (struct starpu_data_descr){handles[count], count ? STARPU_R : STARPU_RW};
	builder->outcome.work += length;
	if (starpu_task_insert(&codelets[kernel], STARPU_DATA_MODE_ARRAY, accesses, count, STARPU_PRIORITY,
			       priority, STARPU_VALUE, &length, sizeof length, 0))
		fatal("a task of the graph was refused");
}
#define SUBMIT(kernel, priority, ...)                                                                        \
	submit(builder, kernel, priority, (starpu_data_handle_t[]){__VA_ARGS__, NULL})
#define A(row, column) tile(builder, 0, row, column)

static void gemm(struct builder *builder, int n)
{
	for (int j = 0; j < n; j++)
		for (int i = 0; i < n; i++)
			for (int k = 0; k < n; k++)
				SUBMIT(GEMM, 0, A(i, j), tile(builder, 1, i, k), tile(builder, 2, j, k));
}

static void cholesky(struct builder *builder, int n)
{
	for (int k = 0; k < n; k++) {
		SUBMIT(FACTOR, 2 * (n - k), A(k, k));
		for (int i = k + 1; i < n; i++)
			SUBMIT(TRSM, 2 * n - k - i, A(i, k), A(k, k));
		for (int j = k + 1; j < n; j++) {
			SUBMIT(SYRK, 2 * (n - j) - k, A(j, j), A(j, k));
			for (int i = j + 1; i < n; i++)
				SUBMIT(GEMM, 2 * n - k - i - j, A(i, j), A(i, k), A(j, k));
		}
	}
}

/* With no priorities. */
static void lu(struct builder *builder, int n)
{
	for (int k = 0; k < n; k++) {
		SUBMIT(FACTOR, 0, A(k, k));
		for (int i = k + 1; i < n; i++) {
			SUBMIT(TRSM, 0, A(i, k), A(k, k));
			SUBMIT(TRSM, 0, A(k, i), A(k, k));
		}
		for (int j = k + 1; j < n; j++)
			for (int i = k + 1; i < n; i++)
				SUBMIT(GEMM, 0, A(i, j), A(i, k), A(k, j));
	}
}

static void stencil(struct builder *builder, int n)
{
	for (int sweep = 0; sweep < STENCIL_SWEEPS; sweep++)
		for (int j = 0, from = sweep % 2; j < n; j++)
			for (int i = 0; i < n; i++)
				SUBMIT(STENCIL, 0, tile(builder, !from, i, j), tile(builder, from, i, j),
				       tile(builder, from, (i + 1) % n, j),
				       tile(builder, from, (i + n - 1) % n, j),
				       tile(builder, from, i, (j + 1) % n),
				       tile(builder, from, i, (j + n - 1) % n));
}

struct outcome graph_run(struct graph graph)
{
	static void (*const submitters[GRAPH_KINDS])(struct builder *, int) = {gemm, cholesky, lu, stencil};
	size_t count = 3 * (size_t)graph.tiles * (size_t)graph.tiles;
	struct builder builder = {graph, or_die(calloc(count, sizeof(starpu_data_handle_t))), {.work = 0}};
	for (enum kernel kernel = 0; kernel < KERNELS; kernel++)
		codelets[kernel] = (struct starpu_codelet){
			.cuda_funcs = {launch},
			.cuda_flags = {graph.concurrent ? STARPU_CUDA_ASYNC | ORRERY_CUDA_CONCURRENT
							: STARPU_CUDA_ASYNC},
			.nbuffers = STARPU_VARIABLE_NBUFFERS,
			.model = &models[kernel]};
	submitters[graph.kind](&builder, graph.tiles);
	builder.outcome.totals = sim_run();
	for (size_t i = 0; i < count; i++)
		if (builder.handles[i])
			starpu_data_unregister_submit(builder.handles[i]);
	struct sim_totals homecoming = sim_run();
	builder.outcome.totals.time += homecoming.time;
	builder.outcome.totals.bytes_copied += homecoming.bytes_copied;
	free(builder.handles);
	return builder.outcome;
}
