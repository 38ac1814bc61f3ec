/* Turns jobs into events, NVTX ranges and lines of the log. */
#include "graph/observe.h"

#include "trace/tally.h"

#ifdef HAVE_NVTX
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) (void)(name)
#define nvtxRangePop() (void)0
#endif

enum { STAND_IN_SIZE = 16 };

static enum trace_mode mode_of(unsigned mode)
{
	if (mode & STARPU_REDUX)
		return TRACE_REDUCE;
	if (!(mode & STARPU_W))
		return TRACE_READ;
	return mode & STARPU_COMMUTE ? TRACE_COMMUTE : TRACE_WRITE;
}

void observe_start_profile(struct starpu_task *task)
{
	if (!(observing() & OBSERVER_PROFILING))
		return;
	if (!task->profiling_info)
		task->profiling_info = or_die(malloc(sizeof *task->profiling_info));
	/* Profiling may be off again by the time that it runs. */
	struct timespec now = tally_date(clock_now());
	*task->profiling_info = (struct starpu_profiling_task_info){now, now, now, NO_WORKER};
}

void observe_submission(const struct job *job)
{
	if (job->task)
		observe_start_profile(job->task);
	if (!observing_events() || (job->flags & JOB_STEP))
		return;
	struct trace_event event = {TRACE_SUBMIT, TRACE_IN_TICKS, .id = job->number,
				    .time = recorder_ticks()};
	for (const struct access *access = job->accesses; access < job->accesses + job->count; access++) {
		if ((access->flags & ACCESS_TICKETLESS) || (access->mode & STARPU_SCRATCH))
			continue;
		if (event.place == TRACE_EVENT_ACCESSES) {
			recorder_put(event);
			event = (struct trace_event){TRACE_ACCESS, .id = job->number};
		}
		event.access[event.place++] =
			access->handle->number << TRACE_MODE_BITS | mode_of(access->mode);
	}
	recorder_put(event);
	if (job->task && job->task->name)
		recorder_put((struct trace_event){TRACE_LABEL, .name = recorder_text(job->task->name),
						  .id = job->number});
}

/* A codelet with no name of any kind goes by the end of its address. This is too hot for snprintf. */
static const char *codelet_name(const struct job *job, char stand_in[static STAND_IN_SIZE])
{
	enum { DIGITS = 5 };
	const char *name = task_name(NULL, job->cl);
	name = name ? name : job->cl->cpu_funcs_name[0];
	name = name ? name : task_name(job->task, NULL);
	if (name)
		return name;
	stand_in[0] = '@';
	for (unsigned i = 0; i < DIGITS; i++)
		stand_in[DIGITS - i] = "0123456789abcdef"[((uintptr_t)job->cl >> (4 * i)) % 16];
	stand_in[DIGITS + 1] = '\0';
	return stand_in;
}

static struct trace_event run_event(const struct job *job)
{
	char stand_in[STAND_IN_SIZE];
	return (struct trace_event){TRACE_RUN, .place = (uint16_t)this_worker,
				    .name = recorder_text(codelet_name(job, stand_in)),
				    .predicted = job->predicted * MICROSECOND, .id = job->number};
}

struct operation observe_describe(const struct job *job)
{
	struct operation operation = {.worker = NO_WORKER};
	if (observing_events())
		operation.event = run_event(job);
	if (observing() & OBSERVER_PROFILING) {
		job->cl->per_worker_stats[this_worker]++;
		operation.worker = this_worker;
		operation.flops = job->task ? job->task->flops : 0;
		operation.info = job->task ? job->task->profiling_info : NULL;
	}
	return operation;
}

static void log_task(const struct job *job)
{
	char task[NAME_SIZE];
	const struct worker_info *worker = &machine.workers[this_worker];
	const struct device *device = nodes[worker->node].device;
	report("%s runs on worker %d, %s %d (%s)", job_describe(job, task), this_worker,
	       kind_name(worker->kind), worker->devid, device ? device->name : machine.cpu_name);
}

static void call_timed(const struct job *job, starpu_cpu_func_t function, void **buffers, void *arg,
		       unsigned on)
{
	if (on & OBSERVER_PROFILING) {
		struct operation operation = observe_describe(job);
		int64_t start = clock_now();
		function(buffers, arg);
		observe_operation(&operation, start, clock_now() - start);
		return;
	}
	struct trace_event event = run_event(job);
	event.flags = TRACE_IN_TICKS;
	event.time = recorder_ticks();
	function(buffers, arg);
	event.length = (float)(int64_t)(recorder_ticks() - event.time);
	recorder_put(event);
}

void observe_call(const struct job *job, starpu_cpu_func_t function, void **buffers, void *arg)
{
	unsigned on = load_acquire(&observers);
	char stand_in[STAND_IN_SIZE];
	if (on & OBSERVER_LOG)
		log_task(job);
	if (on & OBSERVER_NVTX)
		nvtxRangePushA(job->task && job->task->name ? job->task->name : codelet_name(job, stand_in));
	if ((on & OBSERVER_TIMING) && !this_lane)
		call_timed(job, function, buffers, arg, on);
	else
		function(buffers, arg);
	if (on & OBSERVER_NVTX)
		nvtxRangePop();
}
