#include "sched/sched.h"

#include "graph/task.h"
#include "sched/custom.h"
#include "sched/model.h"
#include "sched/side.h"
#include <errno.h>

struct sched_host sched_host;
struct sched_modes sched_modes;
struct queue inboxes[STARPU_NMAXWORKERS];

void sched_stop(void)
{
	for (unsigned id = NO_CONTEXT; id-- > 0;)
		if (context_exists(id))
			context_close(&contexts[id]);
	sched_modes = (struct sched_modes){0};
}

bool sched_can_run_as(struct job *job, unsigned worker, unsigned implementation)
{
	const struct worker_info *info = &machine.workers[worker];
	const struct starpu_task *task = job->task;
	if (!(job->nodes & node_bit(info->node)) ||
	    (job->worker != NO_WORKER && job->worker != (int)worker) ||
	    !codelet_function(job->cl, info->kind, implementation))
		return false;
	if (task && task->workerids_len &&
	    (worker / 32 >= task->workerids_len || !(task->workerids[worker / 32] >> worker % 32 & 1)))
		return false;
	return !job->cl->can_execute || job->cl->can_execute(worker, job_task(job), implementation);
}

bool sched_can_run(struct job *job, unsigned worker)
{
	for (unsigned implementation = 0; implementation < STARPU_MAXIMPLEMENTATIONS; implementation++)
		if (sched_can_run_as(job, worker, implementation))
			return true;
	return false;
}

uint32_t nodes_without_failed(uint32_t set)
{
	for (uint32_t rest = set & ~node_bit(STARPU_MAIN_RAM); rest;) {
		unsigned node = take_bit(&rest);
		set &= node_failed(node) ? ~node_bit(node) : UINT32_MAX;
	}
	return set;
}

/* The job's nodes, less the devices that do not see its shared memory. */
static uint32_t within_reach(const struct job *job)
{
	uint32_t set = job->nodes;
	for (uint32_t i = 0; i < job->count && set > node_bit(STARPU_MAIN_RAM); i++)
		if (job->accesses[i].handle->is_void)
			set &= ~job->accesses[i].handle->unseen_from;
	return set;
}

static int find_worker(struct job *job)
{
	if (!job->nodes)
		return 0;
	if (!(job->nodes = within_reach(job)))
		report("a task can run only on devices that its shared memory was not allocated for");
	bool possible = !(job->flags & JOB_RESTRICTED) && nodes_without_failed(job->nodes);
	for (unsigned worker = 0; worker < machine.worker_count && !possible; worker++)
		possible = !node_failed(machine.workers[worker].node) && sched_can_run(job, worker);
	return possible ? 0 : -ENODEV;
}

/* With no choice of node and next to nothing to copy, a policy has nothing to decide. */
static bool is_for_one_device(const struct job *job)
{
	return job->entry && job->entry->size < SMALL_DATA && !(job->nodes & (job->nodes - 1));
}

int sched_vet_slowly(struct job *job)
{
	int status = find_worker(job);
	/* Looking the model up here spares the thread that launches. The program's own functions must wait
	 * until the task is ready, as they may read its data. */
	const struct starpu_perfmodel *model = job->cl ? job->cl->model : NULL;
	if (!status && (job->nodes & ~node_bit(STARPU_MAIN_RAM)) &&
	    !(job->task && job->task->prologue_callback_func) &&
	    !(model && (model->size_base || model->footprint || model->parameters))) {
		model_entry_of(job);
		model_count_unlaunched(job, 1);
	}
	if (status)
		return status;
	if (!load_relaxed(&sched_modes.elaborate)) {
		bool unbound = job->worker == NO_WORKER && !(job->flags & JOB_RESTRICTED);
		job->flags |= unbound && (is_for_one_device(job) || side_is_homely(job))
				      ? sched_modes.plain_flag
				      : 0;
		return 0;
	}
	status = context_admit(job);
	if (!status && !job->context && sched_is_for_any_cpu(job))
		job->flags |= sched_modes.plain_flag;
	return status;
}

bool sched_prefers_resident(void)
{
	const unsigned needed = POLICY_READY_FIRST | POLICY_LOCAL;
	return !load_relaxed(&sched_modes.elaborate) &&
	       (contexts[0].charter.policy->options & needed) == needed;
}

void sched_assign(struct job *job, unsigned worker)
{
	queue_push(&inboxes[worker], job, job->priority);
	sched_host.wake_worker((int)worker);
}

int sched_narrow(struct job *job)
{
	unsigned able[STARPU_NMAXWORKERS];
	unsigned count = 0;
	bool partial = false;
	for (uint32_t rest = job->nodes; rest;) {
		unsigned node = take_bit(&rest);
		struct worker_range range = machine.on_node[node];
		unsigned before = count;
		for (unsigned worker = range.first; worker < range.first + range.count; worker++)
			if (context_has(&contexts[job->context], worker) && sched_can_run(job, worker))
				able[count++] = worker;
		job->nodes &= count == before ? ~node_bit(node) : UINT32_MAX;
		partial |= count > before && count - before < range.count;
	}
	static atomic_uint turn;
	return partial && count ? (int)able[atomic_fetch_add(&turn, 1) % count] : NO_WORKER;
}

bool sched_dispatch(struct job *job)
{
	job->nodes = nodes_without_failed(job->task ? within_reach(job) : job->nodes);
	if (!job->nodes)
		return false;
	const struct context *context = &contexts[job->context];
	if (unlikely(!context->direct)) {
		if (job->worker == NO_WORKER)
			return context_dispatch(job);
		custom_note_pinned(job);
	}
	int worker =
		job->worker == NO_WORKER && (job->flags & JOB_RESTRICTED) ? sched_narrow(job) : job->worker;
	if (worker != NO_WORKER)
		sched_assign(job, (unsigned)worker);
	else if (job->nodes)
		context->charter.policy->ops->push(context->state, job);
	else
		return false;
	return true;
}

struct job *sched_pop_own(const struct asker *asker)
{
	return unlikely(load_relaxed(&sched_modes.elaborate)) ? contexts_pop(asker)
							      : queue_pop(&inboxes[asker->worker]);
}

struct job *sched_pop(const struct asker *asker)
{
	struct job *job = sched_pop_own(asker);
	return job || !contexts[0].direct ? job
					  : contexts[0].charter.policy->ops->pop(contexts[0].state, asker);
}

bool sched_offers_own(unsigned worker)
{
	return queue_urgency(&inboxes[worker]) ||
	       (atomic_load(&sched_modes.elaborate) && contexts_offer(worker));
}

bool sched_offers(unsigned worker)
{
	return sched_offers_own(worker) ||
	       (contexts[0].direct && contexts[0].charter.policy->ops->offers(contexts[0].state, worker));
}
