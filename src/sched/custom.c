#include "sched/custom.h"

#include "graph/task.h"

struct custom {
	struct context *context;
	const struct starpu_sched_policy *methods;
	atomic_uint held;
};

/* For each worker, a bit for each context that it should ask again. */
static _Atomic uint32_t stirred[STARPU_NMAXWORKERS];

static pthread_mutex_t mutexes[STARPU_NMAXWORKERS] = {[0 ... STARPU_NMAXWORKERS - 1] =
							      PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};

static THREAD_LOCAL bool asking;
static THREAD_LOCAL unsigned relaxed;

static uint32_t bit_of(const struct custom *custom)
{
	return UINT32_C(1) << context_id(custom->context);
}

static void stir(struct custom *custom)
{
	for (unsigned worker = 0; worker < machine.worker_count && atomic_load(&custom->held); worker++)
		if (context_has(custom->context, worker)) {
			atomic_fetch_or(&stirred[worker], bit_of(custom));
			sched_host.wake_sleeper(worker);
		}
}

static void *create(struct context *context, unsigned options)
{
	(void)options;
	struct custom *custom = calloc(1, sizeof *custom);
	if (!custom)
		return NULL;
	custom->context = context;
	custom->methods = context->charter.methods;
	context->members.type = custom->methods->worker_type;
	if (custom->methods->init_sched)
		custom->methods->init_sched(context_id(context));
	return custom;
}

static void destroy(void *state)
{
	struct custom *custom = state;
	if (custom->methods->deinit_sched)
		custom->methods->deinit_sched(context_id(custom->context));
	free(custom);
}

void custom_note_submitted(struct job *job)
{
	const struct starpu_sched_policy *methods = contexts[job->context].charter.methods;
	job->task->orrery_announced = 1;
	if (methods && methods->submit_hook)
		methods->submit_hook(job->task);
}

/* The runtime's own tasks, such as a reduction's, are first seen here. */
static void push(void *state, struct job *job)
{
	struct custom *custom = state;
	if (!job->task->orrery_announced)
		custom_note_submitted(job);
	atomic_fetch_add(&custom->held, 1);
	int status = custom->methods->push_task(job->task);
	if (status < 0)
		fatal("the push_task method of scheduling policy \"%.80s\" returned %d",
		      custom->methods->policy_name ? custom->methods->policy_name : "unnamed", status);
	stir(custom);
}

static bool offers(void *state, unsigned worker)
{
	struct custom *custom = state;
	return custom->methods->pop_task && atomic_load(&custom->held) &&
	       (atomic_load(&stirred[worker]) & bit_of(custom));
}

static struct job *pop(void *state, const struct asker *asker)
{
	struct custom *custom = state;
	if (!offers(custom, asker->worker))
		return NULL;
	atomic_fetch_and(&stirred[asker->worker], ~bit_of(custom));
	pthread_mutex_lock(&mutexes[asker->worker]);
	asking = true;
	struct starpu_task *task = custom->methods->pop_task(context_id(custom->context));
	asking = false;
	pthread_mutex_unlock(&mutexes[asker->worker]);
	if (!task)
		return NULL;
	struct job *job = task->orrery_job;
	if (!job || task->status == STARPU_TASK_FINISHED)
		fatal("a scheduling policy's pop_task returned a task that it did not hold");
	atomic_fetch_sub(&custom->held, 1);
	stir(custom);
	if (sched_can_run(job, asker->worker))
		return job;
	int other = context_first_able(custom->context, job);
	if (other == NO_WORKER)
		queue_push(&custom->context->parked, job, 0);
	else
		sched_assign(job, (unsigned)other);
	return NULL;
}

static const struct policy_ops custom_ops = {create, destroy, push, pop, offers};
const struct policy custom_policy = {"custom", &custom_ops, 0, "the program's own"};

void custom_members_changed(struct context *context, int *ids, unsigned count, bool joined)
{
	const struct starpu_sched_policy *methods = context->charter.methods;
	void (*method)(unsigned, int *, unsigned) = joined ? methods->add_workers : methods->remove_workers;
	if (method)
		method(context_id(context), ids, count);
	stir(context->state);
}

void custom_note_pinned(struct job *job)
{
	const struct starpu_sched_policy *methods = contexts[job->context].charter.methods;
	if (methods && methods->push_task_notify && job->task)
		methods->push_task_notify(job->task, job->worker, job->worker, job->context);
}

void custom_before_codelet(struct job *job)
{
	const struct starpu_sched_policy *methods = contexts[job->context].charter.methods;
	if (methods && methods->pre_exec_hook)
		methods->pre_exec_hook(job->task, job->context);
}

void custom_after_codelet(struct job *job)
{
	const struct starpu_sched_policy *methods = contexts[job->context].charter.methods;
	if (!methods || !methods->post_exec_hook)
		return;
	methods->post_exec_hook(job->task, job->context);
	stir(contexts[job->context].state);
}

/* A context has members only from when it is fully made until just before it is destroyed. */
void custom_do_schedule(void)
{
	if (!load_relaxed(&sched_modes.elaborate))
		return;
	for (struct context *context = contexts; context < contexts + NO_CONTEXT; context++) {
		if (!context_exists(context_id(context)))
			continue;
		pthread_rwlock_rdlock(&context->lock);
		if (context->nodes && context->charter.methods && context->charter.methods->do_schedule) {
			context->charter.methods->do_schedule(context_id(context));
			stir(context->state);
		}
		pthread_rwlock_unlock(&context->lock);
	}
}

void custom_assign(struct job *job, unsigned worker)
{
	struct custom *custom = contexts[job->context].state;
	atomic_fetch_sub(&custom->held, 1);
	sched_assign(job, worker);
}

bool custom_wake(unsigned worker)
{
	atomic_store(&stirred[worker], UINT32_MAX);
	return sched_host.wake_sleeper(worker);
}

pthread_mutex_t *custom_mutex_of(unsigned worker)
{
	return &mutexes[worker];
}

void custom_relax(bool on)
{
	if (asking && on && relaxed++ == 0)
		pthread_mutex_unlock(&mutexes[this_worker]);
	if (asking && !on && relaxed && --relaxed == 0)
		pthread_mutex_lock(&mutexes[this_worker]);
}
