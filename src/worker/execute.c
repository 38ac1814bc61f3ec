/* Calling a codelet, and what becomes of a job that cannot run where it is. */
#include "worker/intake.h"

#include "graph/failure.h"
#include "graph/observe.h"
#include "graph/reduce.h"
#include "graph/task.h"
#include "sched/custom.h"
#include "sched/model.h"
#include "sched/side.h"
#include "worker/escape.h"
#include "worker/gang.h"
#include <errno.h>

void job_put_back(struct job *job)
{
	if (!sched_dispatch(job))
		job_fail(job, NO_WORKER, -ENODEV, "no worker that can run it is left");
}

static bool is_in_place(const struct worker *self, const struct job *job)
{
	return likely(job->nodes == node_bit(self->node)) || (!self->device && side_keeps_home(job));
}

void worker_ready(struct job *job)
{
	struct worker *self = worker_self();
	if (self && self->may_keep && (job->flags & JOB_PLAIN) && is_in_place(self, job) && !callback_depth) {
		struct job *other = self->next;
		bool better = !other ||
			      job_key(job->priority, job->number) < job_key(other->priority, other->number);
		self->next = better ? job : other;
		if (!(job = better ? other : job))
			return;
	} else if (self && self->chain && !callback_depth && chain_continues(self, job)) {
		return;
	}
	job_put_back(job);
}

/* A callback could block, so it must not leave the successor out of every other worker's reach, nor leave
 * them asleep because this one is searching. */
void worker_before_callback(void)
{
	struct worker *self = worker_self();
	if (!self)
		return;
	if (self->searching)
		idle_end_search(self);
	intake_put_back(self);
}

bool job_begin(struct worker *self, struct job *job)
{
	if (job_is_bell(job)) {
		gang_answer(job);
		return false;
	}
	if (job->context && job->worker == NO_WORKER && !context_has(&contexts[job->context], self->id)) {
		job_put_back(job);
		return false;
	}
	if (job->task && !(job->flags & JOB_POPPED)) {
		task_is_taken(job);
		if (!job->nodes) {
			job_finish(job);
			return false;
		}
		if (!(job->nodes & node_bit(self->node)) ||
		    (job->worker != NO_WORKER && job->worker != (int)self->id)) {
			job_put_back(job);
			return false;
		}
	}
	if (job->flags & JOB_CHOOSES)
		job->implementation = (uint8_t)model_choose_implementation(job, self->id);
	return true;
}

/* Another kind of worker gets the job, since the same code would fail again on this one. */
static void fail_over(struct worker *self, struct job *job)
{
	static atomic_bool told;
	enum starpu_worker_archtype kind = machine.workers[self->id].kind;
	struct claim claim = job_claim(job, NULL);
	char name[NAME_SIZE];
	const char *cause = self->failure;
	bool spoilt = self->spoilt;
	self->failure = NULL;
	self->spoilt = false;
	/* What the codelet has enqueued must be over before its buffers go. This also shows a failed device.
	 */
	struct lane *lane = this_lane;
	this_lane = NULL;
	if (lane)
		fence_wait(lane_issue(lane, 0, NULL));
	if (spoilt) {
		job_fail(job, (int)self->id, -EIO, "%s", cause);
		return;
	}
	data_abandon(&claim);
	job_describe(job, name);
	job->nodes &= ~machine_nodes_where(kind_mask(kind));
	if (!sched_dispatch(job))
		job_fail(job, (int)self->id, -ECANCELED, "%s", cause);
	else if (!atomic_exchange(&told, true))
		warn("%s failed on %s worker %u, so it and any like it run elsewhere: %s", name,
		     kind_name(kind), self->id, cause);
}

static starpu_cpu_func_t function_of(const struct worker *self, const struct job *job)
{
	return self->node == STARPU_MAIN_RAM
		       ? codelet_function(job->cl, STARPU_CPU_WORKER, job->implementation)
		       : escape_call;
}

/* Stands in for the codelet where a policy's hooks or other workers may have a part. */
static void call_elaborately(void **buffers, void *arg)
{
	struct job *job = this_job;
	custom_before_codelet(job);
	gang_call(job, function_of(worker_self(), job), buffers, arg);
	custom_after_codelet(job);
}

bool job_execute_on(struct worker *self, struct job *job, void **buffers)
{
	void *arg = job_argument(job);
	this_job = job;
	if (unlikely(job->flags & JOB_INDIRECT) && !self->device)
		reduce_initialise(job, STARPU_CPU_WORKER, buffers);
	starpu_cpu_func_t function = unlikely(job->task) && load_relaxed(&sched_modes.elaborate)
					     ? call_elaborately
					     : function_of(self, job);
	if (unlikely(observing()))
		observe_call(job, function, buffers, arg);
	else
		function(buffers, arg);
	this_job = NULL;
	if (likely(!self->failure))
		return true;
	fail_over(self, job);
	return false;
}

bool job_execute(struct worker *self, struct job *job)
{
	void *few[STARPU_NMAXBUFS];
	void **buffers = job->count <= STARPU_NMAXBUFS ? few : or_die(calloc(job->count, sizeof *buffers));
	for (unsigned i = 0; i < job->count; i++)
		buffers[i] = access_interface(&job->accesses[i], &job->place);
	bool ran = job_execute_on(self, job, buffers);
	if (buffers != few)
		free((void *)buffers);
	return ran;
}

void job_reject(struct worker *self, struct job *job, const struct claim *claim, int status)
{
	char cause[CAUSE_SIZE];
	failure_of_data(claim, status, cause);
	if ((status == -ENOMEM && !(claim->culprit && claim->culprit->lost)) || node_failed(self->node)) {
		job->nodes &= ~node_bit(self->node);
		job->flags &= (uint16_t)~JOB_PLAIN;
		if (sched_dispatch(job))
			return;
	}
	job_fail(job, (int)self->id, status, "%s", cause);
}
