/* Each way of submitting a graph's tasks. */
#include "submit.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "apps/common/memory.h"
#include "apps/common/options.h"
#include "apps/common/progress.h"
#include "codelets.h"
#include "typed.h"

enum { SUBMITTERS = 4, PRIORITY_LEVELS = 8 };

struct run {
	const struct work *work;
	struct graph graph;
	struct codelets *codelets;
	starpu_data_handle_t *handles;
};

static _Alignas(64) atomic_uint_fast64_t callbacks;

static void check(int status)
{
	if (status != 0)
		app_fatal("cannot submit a task: %s", strerror(-status));
}

static void count_callback(void *argument)
{
	(void)argument;
	atomic_fetch_add_explicit(&callbacks, 1, memory_order_relaxed);
}

static int insert_wide(struct starpu_codelet *codelet, starpu_data_handle_t *handles, struct step step)
{
	struct starpu_data_descr buffers[GRAPH_MAX_ARITY];
	for (uint32_t i = 0; i < step.arity; i++)
		buffers[i] = (struct starpu_data_descr){.handle = handles[step.cells[i]],
							.mode = i ? STARPU_R : STARPU_RW};
	return starpu_task_insert(codelet, STARPU_DATA_MODE_ARRAY, buffers, (int)step.arity, 0);
}

static int insert(struct starpu_codelet *codelet, starpu_data_handle_t *h, struct step step)
{
	const uint32_t *c = step.cells;
	switch (step.arity) {
	case 1:
		return starpu_task_insert(codelet, codelet->modes[0], h[c[0]], 0);
	case 2:
		return starpu_task_insert(codelet, STARPU_RW, h[c[0]], STARPU_R, h[c[1]], 0);
	case 3:
		return starpu_task_insert(codelet, STARPU_RW, h[c[0]], STARPU_R, h[c[1]], STARPU_R, h[c[2]],
					  0);
	case 4:
		return starpu_task_insert(codelet, STARPU_RW, h[c[0]], STARPU_R, h[c[1]], STARPU_R, h[c[2]],
					  STARPU_R, h[c[3]], 0);
	default:
		return insert_wide(codelet, h, step);
	}
}

static int create(struct starpu_codelet *codelet, starpu_data_handle_t *handles, struct step step)
{
	struct starpu_task *task = starpu_task_create();
	task->cl = codelet;
	for (uint32_t i = 0; i < step.arity; i++)
		task->handles[i] = handles[step.cells[i]];
	return starpu_task_submit(task);
}

static int insert_through_new_handle(struct codelets *codelets, starpu_data_handle_t out,
				     starpu_data_handle_t in)
{
	starpu_data_handle_t input = NULL;
	starpu_variable_data_register(&input, -1, 0, sizeof(uint64_t));
	check(starpu_task_insert(&codelets->copy, STARPU_W, input, STARPU_R, in, 0));
	int status = starpu_task_insert(&codelets->update[2], STARPU_RW, out, STARPU_R, input, 0);
	starpu_data_unregister_submit(input);
	return status;
}

/* Values, priorities and callbacks go with steps of arity 3, as SHAPE_RANDOM has. */
static int submit_step(const struct run *run, struct step step, uint64_t task)
{
	struct starpu_codelet *codelet = &run->codelets->update[step.arity];
	starpu_data_handle_t *h = run->handles;
	const uint32_t *c = step.cells;

	switch (run->work->way) {
	case WAY_CREATE:
		return create(codelet, h, step);
	case WAY_VALUES:
		return starpu_task_insert(codelet, STARPU_RW, h[c[0]], STARPU_R, h[c[1]], STARPU_R, h[c[2]],
					  STARPU_VALUE, &task, sizeof task, STARPU_VALUE, step.cells,
					  sizeof *step.cells, 0);
#ifdef ORRERY
	case WAY_TYPED:
		return submit_typed(h, step, task);
#endif
	case WAY_PRIORITIES:
		return starpu_task_insert(codelet, STARPU_RW, h[c[0]], STARPU_R, h[c[1]], STARPU_R, h[c[2]],
					  STARPU_PRIORITY, (int)(step.cells[0] % PRIORITY_LEVELS), 0);
	case WAY_CALLBACKS:
		return starpu_task_insert(codelet, STARPU_RW, h[c[0]], STARPU_R, h[c[1]], STARPU_R, h[c[2]],
					  STARPU_CALLBACK, count_callback, 0);
	case WAY_SHORT_LIVED:
		return insert_through_new_handle(run->codelets, h[c[0]], h[c[1]]);
	case WAY_WAIT_EACH:
		check(insert(codelet, h, step));
		return starpu_task_wait_for_all();
	default:
		return insert(codelet, h, step);
	}
}

static void submit_first(const struct run *run, uint64_t count)
{
	size_t position = 0;
	for (uint64_t task = 0; task < count; task++)
		check(submit_step(run, graph_next(&run->graph, &position), task));
}

#ifdef ORRERY
/* Records whole rounds of the shape, and returns the seconds a task of every replay but the first, which
 * captures. */
static double replay_all(const struct run *run)
{
	enum { LEAST_RECORDED = 4096 };
	uint64_t length = 0;
	for (size_t position = 0; length < LEAST_RECORDED || position != 0; length++)
		graph_next(&run->graph, &position);
	uint64_t replays = run->work->tasks / length;
	if (replays < 2)
		app_fatal("a recorded row needs %ju tasks at least", (uintmax_t)(2 * length));
	orrery_graph_t graph = NULL;
	check(orrery_graph_begin());
	submit_first(run, length);
	check(orrery_graph_end(&graph));
	check(orrery_graph_replay(graph));
	check(starpu_task_wait_for_all());
	double start = app_seconds();
	for (uint64_t replay = 1; replay < replays; replay++)
		check(orrery_graph_replay(graph));
	check(starpu_task_wait_for_all());
	double seconds = app_seconds() - start;
	submit_first(run, run->work->tasks % length);
	orrery_graph_destroy(graph);
	return seconds / (double)((replays - 1) * length);
}
#endif

struct submitter {
	pthread_t thread;
	const struct run *run;
	uint32_t index;
};

/* A submitter takes the steps that update its share of the cells. The shape must have no inputs. */
static void *submit_share(void *argument)
{
	const struct submitter *submitter = argument;
	const struct run *run = submitter->run;
	size_t position = 0;
	for (uint64_t task = 0; task < run->work->tasks; task++) {
		struct step step = graph_next(&run->graph, &position);
		if (step.cells[0] % SUBMITTERS == submitter->index)
			check(submit_step(run, step, task));
	}
	return NULL;
}

static void submit_from_threads(const struct run *run)
{
	struct submitter submitters[SUBMITTERS];
	for (uint32_t i = 0; i < SUBMITTERS; i++) {
		submitters[i] = (struct submitter){.run = run, .index = i};
		check(-pthread_create(&submitters[i].thread, NULL, submit_share, &submitters[i]));
	}
	for (uint32_t i = 0; i < SUBMITTERS; i++)
		pthread_join(submitters[i].thread, NULL);
}

static void register_cells(struct run *run)
{
	struct graph *graph = &run->graph;
	bool on_device = run->work->device != DEVICE_CPU;
	if (on_device)
		starpu_memory_pin(graph->cells, graph->ncells * sizeof *graph->cells);
	run->handles = app_calloc(graph->ncells, sizeof(starpu_data_handle_t));
	for (size_t i = 0; i < graph->ncells; i++) {
		starpu_variable_data_register(&run->handles[i], STARPU_MAIN_RAM,
					      (uintptr_t)&graph->cells[i].value, sizeof(uint64_t));
		if (on_device)
			check(starpu_task_insert(&run->codelets->upload, STARPU_RW, run->handles[i], 0));
	}
	starpu_task_wait_for_all();
}

static void unregister_cells(struct run *run)
{
	struct graph *graph = &run->graph;
	for (size_t i = 0; i < graph->ncells; i++)
		starpu_data_unregister(run->handles[i]);
	free(run->handles);
	if (run->work->device != DEVICE_CPU)
		starpu_memory_unpin(graph->cells, graph->ncells * sizeof *graph->cells);
}

/* Returns the seconds a task. */
static double time_tasks(const struct run *run)
{
	const struct work *work = run->work;
#ifdef ORRERY
	if (work->way == WAY_RECORDED)
		return replay_all(run);
#endif
	double start = app_seconds();
	if (work->way == WAY_THREADS)
		submit_from_threads(run);
	else
		submit_first(run, work->tasks);
	starpu_task_wait_for_all();
	return (app_seconds() - start) / (double)work->tasks / (work->way == WAY_SHORT_LIVED ? 2 : 1);
}

double submit_graph(const struct work *work)
{
	struct run run = {.work = work, .graph = graph_create(work), .codelets = codelets_prepare(work)};
	register_cells(&run);
	callbacks = 0;
	double seconds = time_tasks(&run);
	if (work->way == WAY_CALLBACKS && callbacks != work->tasks)
		app_fatal("%ju callbacks ran for %ju tasks", (uintmax_t)callbacks, (uintmax_t)work->tasks);
	unregister_cells(&run);
	graph_check_and_free(&run.graph, work);
	return seconds;
}
