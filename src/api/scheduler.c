/* What a program's own policy calls, and setting up heteroprio. */
#include "api/check.h"
#include "api/context.h"
#include "sched/custom.h"
#include "sched/heteroprio.h"
#include "trace/tally.h"

void starpu_do_schedule(void)
{
	custom_do_schedule();
}

static struct job *job_in_flight(const struct starpu_task *task)
{
	return task->status == STARPU_TASK_FINISHED ? NULL : task->orrery_job;
}

int starpu_push_local_task(int workerid, struct starpu_task *task, int back)
{
	(void)back;
	struct job *job = job_in_flight(task);
	int status = check_worker(workerid, __func__);
	if (status)
		return status;
	if (!job || !contexts[job->context].charter.methods)
		return refuse("starpu_push_local_task: no policy of the program's holds the task");
	if (!context_has(&contexts[job->context], (unsigned)workerid) ||
	    !sched_can_run(job, (unsigned)workerid))
		return refuse(
			"starpu_push_local_task: worker %d is not in the task's context, or cannot run it",
			workerid);
	custom_assign(job, (unsigned)workerid);
	return 0;
}

int starpu_push_task_end(struct starpu_task *task)
{
	if (task->profiling_info)
		task->profiling_info->push_end_time = tally_date(clock_now());
	return 0;
}

unsigned long starpu_task_get_job_id(struct starpu_task *task)
{
	const struct job *job = job_in_flight(task);
	return job ? job->number : 0;
}

int starpu_get_prefetch_flag(void)
{
	return (int)setting_integer(SETTING_PREFETCH);
}

/* A ready task has its turn on its data, so nothing else can be writing it. A hint that cannot be followed is
 * no failure. */
int starpu_prefetch_task_input_on_node(struct starpu_task *task, unsigned node)
{
	int status = check_node(node, __func__);
	const struct job *job = status || task->status != STARPU_TASK_READY ? NULL : task->orrery_job;
	for (unsigned i = 0; job && i < job->count; i++) {
		const struct access *wanted = &job->accesses[i];
		if (!(wanted->mode & STARPU_R) || (wanted->mode & (STARPU_SCRATCH | STARPU_REDUX)))
			continue;
		struct access access = {wanted->handle, 0, STARPU_R, 0, wanted->node};
		struct place place = {.node = (uint8_t)node};
		struct claim claim = {.accesses = &access, .count = 1, .place = &place, .prefetch = true};
		data_prepare(&claim);
		data_abandon(&claim);
	}
	return status;
}

int starpu_prefetch_task_input_for(struct starpu_task *task, unsigned workerid)
{
	return starpu_prefetch_task_input_on_node(task, starpu_worker_get_memory_node(workerid));
}

int starpu_wake_worker_relax_light(int workerid)
{
	require(check_worker(workerid, "starpu_wake_worker"));
	return custom_wake((unsigned)workerid);
}

int starpu_wake_worker_relax(int workerid) __attribute__((alias("starpu_wake_worker_relax_light")));
int starpu_wake_worker_no_relax(int workerid) __attribute__((alias("starpu_wake_worker_relax_light")));
int starpu_wake_worker_locked(int workerid) __attribute__((alias("starpu_wake_worker_relax_light")));

static pthread_mutex_t *mutex_of(int workerid, const char *call)
{
	require(check_worker(workerid, call));
	return custom_mutex_of((unsigned)workerid);
}

void starpu_worker_lock(int workerid)
{
	if (workerid != this_worker)
		custom_relax(true);
	pthread_mutex_lock(mutex_of(workerid, __func__));
}

int starpu_worker_trylock(int workerid)
{
	int error = pthread_mutex_trylock(mutex_of(workerid, __func__));
	if (!error && workerid != this_worker)
		custom_relax(true);
	return error;
}

void starpu_worker_unlock(int workerid)
{
	pthread_mutex_unlock(mutex_of(workerid, __func__));
	if (workerid != this_worker)
		custom_relax(false);
}

void starpu_worker_lock_self(void)
{
	starpu_worker_lock(this_worker);
}

void starpu_worker_unlock_self(void)
{
	starpu_worker_unlock(this_worker);
}

void starpu_worker_relax_on(void)
{
	custom_relax(true);
}

void starpu_worker_relax_off(void)
{
	custom_relax(false);
}

void starpu_worker_get_sched_condition(int workerid, starpu_pthread_mutex_t **mutex,
				       starpu_pthread_cond_t **condition)
{
	static pthread_cond_t unheard = PTHREAD_COND_INITIALIZER;
	*mutex = mutex_of(workerid, __func__);
	*condition = &unheard;
}

static struct heteroprio_tables *tables_of(unsigned context, enum starpu_worker_archtype kind, unsigned index,
					   const char *call)
{
	struct heteroprio_tables *tables = heteroprio_tables(context_numbered(context, call));
	if (!tables)
		fatal("%s: the policy of context %u is not heteroprio", call, context);
	if (kind >= STARPU_NARCH)
		fatal("%s: %d is not a kind of worker", call, (int)kind);
	if (index >= BUCKETS)
		fatal("%s: there are only %d buckets", call, BUCKETS);
	return tables;
}

void starpu_heteroprio_set_nb_prios(unsigned context, enum starpu_worker_archtype kind, unsigned count)
{
	tables_of(context, kind, count ? count - 1 : 0, __func__)->steps[kind] = count;
}

void starpu_heteroprio_set_mapping(unsigned context, enum starpu_worker_archtype kind, unsigned step,
				   unsigned bucket)
{
	tables_of(context, kind, STARPU_MAX(step, bucket), __func__)->orders[kind][step] = (uint8_t)bucket;
}

void starpu_heteroprio_set_faster_arch(unsigned context, enum starpu_worker_archtype kind, unsigned bucket)
{
	tables_of(context, kind, bucket, __func__)->fastest[bucket] = (uint8_t)kind;
}

void starpu_heteroprio_set_arch_slow_factor(unsigned context, enum starpu_worker_archtype kind,
					    unsigned bucket, float factor)
{
	tables_of(context, kind, bucket, __func__)->slowness[bucket][kind] = factor;
}
