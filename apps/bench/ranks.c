/* What tasks and transfers cost across MPI ranks. The same source measures Orrery and StarPU; ranks.sh
 * compares them. Each line is a name and the median of a few runs, in nanoseconds. */
#include <starpu_mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "apps/common/memory.h"
#include "apps/common/options.h"
#include "apps/common/progress.h"
#include "graph.h"

enum { RUNS = 3, RUN_OF_CELLS = 32 };
enum spreading { IN_RUNS, IN_TURN, ELSEWHERE };

static int me, ranks;

static void require(int status)
{
	if (status != 0)
		app_fatal("the runtime has failed: %s", strerror(-status));
}

static void update(void **buffers, void *arg)
{
	uint32_t arity = 0;
	starpu_codelet_unpack_args(arg, &arity);
	uint64_t sum = 0;
	for (unsigned i = 1; i < arity; i++)
		sum += *(uint64_t *)STARPU_VARIABLE_GET_PTR(buffers[i]);
	uint64_t *cell = (uint64_t *)STARPU_VARIABLE_GET_PTR(buffers[0]);
	*cell = graph_update(*cell, sum);
}

static struct starpu_codelet codelet = {
	.cpu_funcs = {update}, .nbuffers = STARPU_VARIABLE_NBUFFERS, .name = "update"};

static int owner_of(size_t cell, enum spreading spreading)
{
	size_t turn = spreading == IN_RUNS ? cell / RUN_OF_CELLS : cell;
	return spreading == ELSEWHERE ? ranks - 1 : (int)(turn % (size_t)ranks);
}

static void submit(const struct graph *graph, const starpu_data_handle_t *handles, uint64_t tasks)
{
	size_t position = 0;
	for (uint64_t task = 0; task < tasks; task++) {
		struct step step = graph_next(graph, &position);
		struct starpu_data_descr uses[GRAPH_MAX_ARITY];
		for (uint32_t i = 0; i < step.arity; i++)
			uses[i] =
				(struct starpu_data_descr){handles[step.cells[i]], i ? STARPU_R : STARPU_RW};
		require(starpu_mpi_task_insert(MPI_COMM_WORLD, &codelet, STARPU_DATA_MODE_ARRAY, uses,
					       (int)step.arity, STARPU_VALUE, &step.arity, sizeof step.arity,
					       0));
	}
}

static double meet(void)
{
	require(starpu_mpi_wait_for_all(MPI_COMM_WORLD));
	require(starpu_mpi_barrier(MPI_COMM_WORLD));
	return app_seconds();
}

/* With all the cells elsewhere, it times only rank 0's way through the tasks. */
static double time_graph(const struct work *work, enum spreading spreading)
{
	struct graph graph = graph_create(work);
	starpu_data_handle_t *handles = app_calloc(graph.ncells, sizeof(starpu_data_handle_t));
	for (size_t i = 0; i < graph.ncells; i++) {
		bool mine = owner_of(i, spreading) == me;
		starpu_variable_data_register(&handles[i], mine ? STARPU_MAIN_RAM : -1,
					      mine ? (uintptr_t)&graph.cells[i].value : 0, sizeof(uint64_t));
		starpu_mpi_data_register(handles[i], (starpu_mpi_tag_t)i, owner_of(i, spreading));
		graph.cells[i].value = mine ? graph.cells[i].value : 0;
	}
	double start = meet();
	submit(&graph, handles, work->tasks);
	double submitted = app_seconds();
	double end = meet();
	for (size_t i = 0; i < graph.ncells; i++)
		starpu_data_unregister(handles[i]);
	free((void *)handles);
	MPI_Allreduce(MPI_IN_PLACE, graph.cells, (int)(graph.ncells * sizeof *graph.cells), MPI_BYTE, MPI_BOR,
		      MPI_COMM_WORLD);
	graph_check_and_free(&graph, work);
	return ((spreading == ELSEWHERE ? submitted : end) - start) / (double)work->tasks;
}

/* Half of a round trip between the first two ranks, each leg waiting for the last. */
static double time_journey(size_t bytes, int trips)
{
	void *memory = app_calloc(bytes, 1);
	starpu_data_handle_t handle = NULL;
	starpu_variable_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)memset(memory, 1, bytes), bytes);
	double start = meet();
	for (int leg = 0; leg < 2 * trips && me < 2; leg++)
		require((leg % 2 == me ? starpu_mpi_isend_detached : starpu_mpi_irecv_detached)(
			handle, 1 - me, 0, MPI_COMM_WORLD, NULL, NULL));
	double seconds = meet() - start;
	starpu_data_unregister(handle);
	free(memory);
	return seconds / (2 * trips);
}

struct row {
	const char *name;
	enum shape shape;
	enum spreading spreading;
	size_t bytes; /* if not 0, it times a journey */
};

static const struct row rows[] = {
	{"stencil, cells in runs", SHAPE_STENCIL, IN_RUNS, 0},
	{"stencil, cells in turn", SHAPE_STENCIL, IN_TURN, 0},
	{"cholesky", SHAPE_CHOLESKY, IN_TURN, 0},
	{"random", SHAPE_RANDOM, IN_TURN, 0},
	{"skipping a task", SHAPE_RANDOM, ELSEWHERE, 0},
	{"journey of 8 bytes", .bytes = 8},
	{"journey of 128 KiB", .bytes = 128 << 10},
	{"journey of 2 MiB", .bytes = 2 << 20},
};

static int by_value(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(const struct row *row, long tasks)
{
	enum { TASKS_A_TRIP = 100, BYTES_A_TRIP = 200000 };
	struct work work = {.shape = row->shape, .tasks = (uint64_t)tasks};
	int trips = 1 + (int)((size_t)tasks / TASKS_A_TRIP / (1 + row->bytes / BYTES_A_TRIP));
	double seconds[RUNS];
	for (int run = 0; run < RUNS; run++)
		seconds[run] =
			row->bytes ? time_journey(row->bytes, trips) : time_graph(&work, row->spreading);
	qsort(seconds, RUNS, sizeof *seconds, by_value);
	if (me == 0)
		printf("%s\t%.1f\n", row->name, 1e9 * seconds[RUNS / 2]);
}

int main(int argc, char **argv)
{
	long tasks = 5L * GRAPH_CHOLESKY_TASKS;
	const struct app_option options[] = {
		{"tasks", "N", "in each run of a shape", .integer = &tasks, .min = 1, .max = 1e9}, {0}};
	app_parse(
		&(struct app_command){
			.name = "ranks",
			.summary = "Times tasks and transfers across the ranks that mpirun starts.",
			.options = options},
		argc, argv);
	require(starpu_mpi_init_conf(&argc, &argv, 1, MPI_COMM_WORLD, NULL));
	me = starpu_mpi_world_rank();
	ranks = starpu_mpi_world_size();
	if (ranks < 2)
		app_fatal("it needs two ranks or more: start it with mpirun -np 2");
	for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
		measure(&rows[i], tasks);
	require(starpu_mpi_shutdown());
	app_flush_output();
	return 0;
}
