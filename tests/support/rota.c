#include "rota.h"

#include "process.h"

static struct rota *rota_of(unsigned context)
{
	return starpu_sched_ctx_get_policy_data(context);
}

static void init(unsigned context)
{
	struct rota *rota = calloc(1, sizeof *rota);
	require(rota, "out of memory");
	starpu_sched_ctx_set_policy_data(context, rota);
}

static void deinit(unsigned context)
{
	struct rota *rota = rota_of(context);
	require(rota->members == 0, "%d workers were never removed", rota->members);
	require(rota->started == rota->ended, "%d tasks started and %d ended", rota->started, rota->ended);
	free(rota);
}

static int push(struct starpu_task *task)
{
	struct rota *rota = rota_of(task->sched_ctx);
	require(task->sched_data == rota, "a task was pushed before its submit_hook");
	int *ids = NULL;
	unsigned count = starpu_sched_ctx_get_workers_list_raw(task->sched_ctx, &ids);
	int worker = ids[rota->turn++ % count];
	starpu_worker_lock(worker);
	starpu_task_list_push_back(&rota->lists[worker], task);
	starpu_push_task_end(task);
	starpu_worker_unlock(worker);
	return 0;
}

static struct starpu_task *pop(unsigned context)
{
	struct rota *rota = rota_of(context);
	rota->asked++;
	if (rota->holding)
		return NULL;
	struct starpu_task *task = starpu_task_list_pop_front(&rota->lists[starpu_worker_get_id_check()]);
	for (int victim = 0; !task && rota->stealing && victim < (int)starpu_worker_get_count(); victim++) {
		starpu_worker_lock(victim);
		task = starpu_task_list_pop_back(&rota->lists[victim]);
		starpu_worker_unlock(victim);
	}
	return task;
}

static void note_submitted(struct starpu_task *task)
{
	task->sched_data = rota_of(task->sched_ctx);
	rota_of(task->sched_ctx)->submitted++;
}

static void note_pinned(struct starpu_task *task, int worker, int perf_worker, unsigned context)
{
	require(worker == (int)task->workerid && perf_worker == worker, "a task was noted on worker %d",
		worker);
	rota_of(context)->pinned++;
}

static void note_started(struct starpu_task *task, unsigned context)
{
	require(task == starpu_task_get_current(), "a hook ran outside its task");
	rota_of(context)->started++;
}

static void note_ended(struct starpu_task *task, unsigned context)
{
	(void)task;
	rota_of(context)->ended++;
}

static void release(unsigned context)
{
	rota_of(context)->holding = false;
}

static void add_workers(unsigned context, int *ids, unsigned count)
{
	(void)ids;
	rota_of(context)->members += (int)count;
}

/* The others must now fetch what was dealt to these. */
static void remove_workers(unsigned context, int *ids, unsigned count)
{
	(void)ids;
	rota_of(context)->members -= (int)count;
	rota_of(context)->stealing = true;
}

struct starpu_sched_policy rota_policy = {
	.init_sched = init,
	.deinit_sched = deinit,
	.push_task = push,
	.push_task_notify = note_pinned,
	.pop_task = pop,
	.submit_hook = note_submitted,
	.pre_exec_hook = note_started,
	.post_exec_hook = note_ended,
	.do_schedule = release,
	.add_workers = add_workers,
	.remove_workers = remove_workers,
	.policy_name = "rota",
	.worker_type = STARPU_WORKER_LIST,
};
