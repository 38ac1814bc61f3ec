#include "sched/sched.h"

#include "graph/task.h"
#include <errno.h>

struct sched_host sched_host;
struct context contexts[STARPU_NMAX_SCHED_CTXS];
struct queue inboxes[STARPU_NMAXWORKERS];
bool sched_has_plain_jobs;

int sched_start(const struct policy *policy)
{
	contexts[0].policy = policy;
	contexts[0].state = policy->ops->create(&contexts[0], policy->options);
	sched_has_plain_jobs = policy->options & POLICY_LOCAL;
	return contexts[0].state ? 0 : -ENOMEM;
}

void sched_stop(void)
{
	if (contexts[0].state)
		contexts[0].policy->ops->destroy(contexts[0].state);
	contexts[0] = (struct context){0};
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

static uint32_t without_failed(uint32_t set)
{
	for (uint32_t rest = set & ~node_bit(STARPU_MAIN_RAM); rest;) {
		unsigned node = take_node(&rest);
		set &= node_failed(node) ? ~node_bit(node) : UINT32_MAX;
	}
	return set;
}

int sched_find_worker(struct job *job)
{
	if (!job->nodes)
		return 0;
	bool possible = !(job->flags & JOB_RESTRICTED) && without_failed(job->nodes);
	for (unsigned worker = 0; worker < machine.worker_count && !possible; worker++)
		possible = !node_failed(machine.workers[worker].node) && sched_can_run(job, worker);
	return possible ? 0 : -ENODEV;
}

void sched_assign(struct job *job, unsigned worker)
{
	queue_push(&inboxes[worker], job, job->priority);
	sched_host.wake_worker((int)worker);
}

/* Policies deal in whole nodes. So this drops the nodes where no worker can run the job and, if on some node
 * only part of them can, returns one worker to give it to: they take turns. */
static int narrow(struct job *job)
{
	unsigned able[STARPU_NMAXWORKERS];
	unsigned count = 0;
	bool partial = false;
	for (uint32_t rest = job->nodes; rest;) {
		unsigned node = take_node(&rest);
		struct worker_range range = machine.on_node[node];
		unsigned before = count;
		for (unsigned worker = range.first; worker < range.first + range.count; worker++)
			if (sched_can_run(job, worker))
				able[count++] = worker;
		job->nodes &= count == before ? ~node_bit(node) : UINT32_MAX;
		partial |= count > before && count - before < range.count;
	}
	static atomic_uint turn;
	return partial && count ? (int)able[atomic_fetch_add(&turn, 1) % count] : NO_WORKER;
}

bool sched_dispatch(struct job *job)
{
	job->nodes = without_failed(job->nodes);
	int worker = job->worker == NO_WORKER && (job->flags & JOB_RESTRICTED) ? narrow(job) : job->worker;
	if (!job->nodes)
		return false;
	if (worker != NO_WORKER) {
		sched_assign(job, (unsigned)worker);
		return true;
	}
	const struct context *context = &contexts[job->context];
	context->policy->ops->push(context->state, job);
	return true;
}

struct job *sched_pop(const struct asker *asker)
{
	struct job *job = queue_pop(&inboxes[asker->worker]);
	return job ? job : contexts[0].policy->ops->pop(contexts[0].state, asker);
}

bool sched_offers(unsigned worker)
{
	return queue_urgency(&inboxes[worker]) || contexts[0].policy->ops->offers(contexts[0].state, worker);
}
