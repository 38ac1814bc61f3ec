/* A device worker's loop.
 *
 * It keeps a few milliseconds of work enqueued and never waits for the device. An asynchronous task gives up
 * its data as soon as it is enqueued, so its successors follow it into the streams, ordered by fences; it is
 * counted, and called back, when its own fence passes. A task whose data must be waited for on the host is
 * set aside meanwhile, and the tasks after it start their copies. */
#include "worker/intake.h"

#include "data/copy.h"
#include "data/forecast.h"
#include "graph/gate.h"
#include "graph/observe.h"
#include "graph/progress.h"
#include "graph/stall.h"
#include "graph/task.h"
#include "sched/model.h"
#include <errno.h>
#include <math.h>
#include <orrery.h>

/* Times are predicted microseconds. */
enum {
	DEPTH_SHARED = 3000, /* with other devices, less than DEPTH_ALONE, so that work can still move between
				them */
	MOST_ENQUEUED = 256, /* on one lane: a launch blocks once the driver's queue is full */
	/* Timing a kernel delays the next, so one is timed in so much work or so many launches. */
	TIMING_INTERVAL = 2000,
	TIMING_PERIOD = 127,
	POLL_PERIOD = 64, /* launches between polls, if they are short */
	SHORT_KERNEL = 50,
};

bool lane_tend(struct lane *lane)
{
	bool moved = lane_poll(lane);
	struct heap_node *passed = lane_collect(lane);
	job_resume(passed, lane);
	return moved || passed;
}

static bool is_own(const struct worker *self, const struct lane *lane)
{
	return lane->worker == (int)self->id;
}

bool device_is_busy(const struct worker *self)
{
	const struct device *device = self->device;
	bool busy = self->staged_count ||
		    (is_own(self, &device->lanes[LANE_OUT]) && atomic_load(&nodes[self->node].has_homeward));
	for (const struct lane *lane = device->lanes; lane < device->lanes + device->lane_count && !busy;
	     lane++)
		busy = is_own(self, lane) && (lane_busy(lane) || atomic_load(&lane->waiter_count));
	return busy;
}

static bool tend(struct worker *self)
{
	bool moved = false;
	for (struct lane *lane = self->device->lanes; lane < self->device->lanes + self->device->lane_count;
	     lane++)
		moved |= is_own(self, lane) && lane_tend(lane);
	data_flush_homeward(self->node);
	self->unpolled = 0;
	return moved;
}

static unsigned flags_of(const struct worker *self, const struct job *job)
{
	unsigned flags = codelet_flags(job->cl, self->device->driver->kind, job->implementation);
	return self->device->pipelined && (flags & STARPU_CUDA_ASYNC) ? flags : 0;
}

/* The lane on which the job could start first and, of several, the one that it leaves idle for least time.
 * That is its predecessor's own where possible, which needs no event. */
static struct lane *choose_lane(struct worker *self, const struct job *job)
{
	data_lock();
	struct glance glance = data_glance(job->accesses, job->count, self->node);
	data_unlock();
	double ready = glance.ready;
	if (glance.missing)
		ready = greater(ready, lane_backlog(&self->device->lanes[LANE_IN])) +
			copy_time(STARPU_MAIN_RAM, self->node, glance.missing, true);
	struct lane *best = self->lanes;
	double best_backlog = lane_backlog(best);
	for (struct lane *lane = self->lanes + 1; lane < self->lanes + self->device->lanes_per_worker;
	     lane++) {
		double backlog = lane_backlog(lane);
		if (best_backlog > ready ? backlog < best_backlog
					 : backlog > best_backlog && backlog <= ready) {
			best = lane;
			best_backlog = backlog;
		}
	}
	return best;
}

static double depth(void)
{
	return machine.node_count > 2 ? DEPTH_SHARED : DEPTH_ALONE;
}

/* Whether only the stream's order stands between this task and those that follow it on the device. */
static bool can_release_early(const struct job *job)
{
	if ((job->task && (!task_is_unobserved(job->task) || job->task->epilogue_callback_func)) ||
	    job->cl->callback_func)
		return false;
	for (unsigned i = 0; i < job->count; i++)
		if (job->accesses[i].node != ACCESS_LOCAL || job->accesses[i].handle->is_void)
			return false;
	return true;
}

static struct mark *start_timer(const struct job *job, struct lane *lane, struct timer timer, double length,
				bool asynchronous)
{
	if (likely(!(observing() & OBSERVER_TIMING)))
		return lane_start_timer(lane, timer, NULL);
	struct operation operation = observe_describe(job);
	operation.event.length = (float)(length * MICROSECOND);
	operation.event.flags = asynchronous ? 0 : TRACE_SYNCHRONOUS;
	return lane_start_timer(lane, timer, &operation);
}

/* The first call of a vendor's routine loads its kernels, for up to a thousand times as long as they run.
 * Taking that for the task's length would send work to CPUs, so a first launch that is slow on the host is
 * not measured. */
static bool call_on(struct worker *self, struct job *job, struct lane *lane, struct timing *unmeasured)
{
	enum { SLOW_LAUNCH = 2 * MILLISECOND };
	int64_t start = unmeasured ? clock_now() : 0;
	this_lane = lane;
	bool ran = job_execute(self, job);
	this_lane = NULL;
	if (ran && unmeasured && clock_now() - start > SLOW_LAUNCH &&
	    !atomic_exchange(&unmeasured->loaded, true))
		atomic_store(&unmeasured->spoilt, true);
	return ran;
}

static void launch(struct worker *self, struct job *job, struct lane *lane)
{
	if (self->searching)
		idle_end_search(self);
	struct model_entry *entry = model_entry_of(job);
	model_count_unlaunched(job, -1);
	size_t slot = model_slot(self->node, job->implementation);
	bool asynchronous = flags_of(self, job);
	double length = model_time(entry, slot);
	bool known = !isnan(length);
	/* An unknown length fills part of the pipeline, so that it is measured before many follow. */
	if (!known)
		length = fmax(model_length(entry, self->node, &(bool){false}), depth() / 4);
	self->hasty = length < SHORT_JOB && (job->flags & JOB_PLAIN);
	bool timed = load_relaxed(&entry->timings[slot].estimate.count) < ESTIMATE_WINDOW ||
		     (self->untimed_length += length) >= TIMING_INTERVAL ||
		     ++self->untimed % TIMING_PERIOD == 0;
	self->untimed_length = timed ? 0 : self->untimed_length;
	/* A hasty worker would not otherwise see an urgent job until it had run all that it knows of. */
	if (timed && self->hasty)
		ring_look(&rings[self->node], false);
	struct mark *timer = start_timer(job, lane, timed ? model_timer(entry, slot) : (struct timer){0},
					 length, asynchronous);
	bool ran = call_on(self, job, lane, asynchronous && !known ? &entry->timings[slot] : NULL);
	if (!ran) {
		lane_cancel_timer(lane, timer);
		return;
	}
	struct fence done = lane_issue(lane, length, timer);
	struct claim claim = job_claim(job, lane);
	claim.in_order = !sched_prefers_resident();
	data_commit(&claim, done);
	bool early = asynchronous && can_release_early(job);
	bool shares_device = self->spreading || machine.on_node[self->node].count > 1;
	/* Others wait for it, on the host or on another lane, and should not have to wait for what follows it
	 * too. */
	if (!early || (job->task && job->task->callback_func) || (shares_device && length >= SHORT_KERNEL))
		fence_mark(done);
	if (early)
		chain_release(self, job, length);
	job->stage = STAGE_ENQUEUED;
	lane_defer(done, &job->link);
	self->unpolled += early && length < SHORT_KERNEL ? 1 : POLL_PERIOD;
	self->last_waited = asynchronous ? (struct fence){0} : done;
}

/* Returns false if the job must go on waiting. */
static bool attempt(struct worker *self, struct staged *staged)
{
	struct job *job = staged->job;
	struct claim claim = job_claim(job, flags_of(self, job) ? staged->lane : NULL);
	int status = data_prepare(&claim);
	staged->wait = claim.wait;
	if (status == -EINPROGRESS) {
		if (!claim.wait.lane)
			stall_note(job);
		return false;
	}
	if (status)
		job_reject(self, job, &claim, status);
	else
		launch(self, job, staged->lane);
	return true;
}

static bool resume_staged(struct worker *self)
{
	for (unsigned i = 0; i < self->staged_count; i++) {
		if (!fence_poll(self->staged[i].wait))
			continue;
		/* Its codelet could block. */
		intake_put_back(self);
		if (!attempt(self, &self->staged[i]))
			continue;
		for (self->staged_count--; i < self->staged_count; i++)
			self->staged[i] = self->staged[i + 1];
		return true;
	}
	return false;
}

/* The backlog before which the next job could not start, or NaN if the worker should take no more now. */
static double room(struct worker *self)
{
	for (unsigned i = 0; i < self->staged_count; i++)
		if (!self->staged[i].job->place.pinned)
			return NAN;
	double least = NAN;
	unsigned count = self->staged_count == MOST_STAGED ? 0
			 : self->spreading                 ? self->device->lanes_per_worker
							   : 1;
	for (struct lane *lane = self->lanes; lane < self->lanes + count; lane++) {
		uint64_t enqueued = load_relaxed(&lane->issued) - load_relaxed(&lane->completed);
		double backlog = lane_backlog(lane);
		if (enqueued >= MOST_ENQUEUED)
			return NAN;
		if (enqueued < 2 || backlog < depth())
			least = least < backlog ? least : backlog;
	}
	return least;
}

/* Unless jobs are very short and come from the ring, the policy gets to see all that are ready. */
static struct job *find(struct worker *self, double backlog)
{
	struct ring *ring = &rings[self->node];
	struct job *job =
		self->hasty ? intake_find(self, &(struct asker){self->id, false, backlog}, 1) : NULL;
	if (job)
		return job;
	if (ring_has_jobs(ring))
		ring_look(ring, false);
	while (!self->hasty && intake_admit(self, MOST_BATCHED, false))
		;
	return intake_find(self, &(struct asker){self->id, backlog < depth() / 2, backlog}, 1);
}

static bool take_job(struct worker *self)
{
	double backlog = room(self);
	struct job *job = isnan(backlog) ? NULL : self->next ? intake_next(self) : find(self, backlog);
	if (!job)
		return false;
	if (atomic_load(&regime.paused)) {
		job_put_back(job);
		return true;
	}
	if (!job_begin(self, job))
		return true;
	self->spreading =
		(flags_of(self, job) & ORRERY_CUDA_CONCURRENT) && self->device->lanes_per_worker > 1;
	struct staged staged = {job, self->spreading ? choose_lane(self, job) : self->lanes, {0}};
	size_t slot = (size_t)self->id * LANES_PER_WORKER + (size_t)(staged.lane - self->lanes);
	job->place = (struct place){(uint16_t)slot, (uint8_t)self->node, false};
	if (!attempt(self, &staged))
		self->staged[self->staged_count++] = staged;
	return true;
}

/* A new job comes first, so that its copies overlap the staged jobs' kernels. If it is launched at once and
 * is not asynchronous, they have missed their turn, and get the next. */
static bool take_turns(struct worker *self)
{
	bool owed = self->overtook;
	self->overtook = false;
	if (owed && resume_staged(self))
		return true;
	bool worked = take_job(self);
	if (!self->staged_count)
		return worked;
	self->overtook = !fence_passed(self->last_waited);
	return (!self->overtook && !atomic_load(&regime.paused) && resume_staged(self)) || worked;
}

bool device_step(struct worker *self)
{
	bool worked = false;
	/* A codelet that is not asynchronous may assume that the one before it has completed, and so may the
	 * next. */
	if (!load_relaxed(&regime.paused) && fence_poll(self->last_waited))
		worked = take_turns(self);
	if (!worked)
		intake_put_back(self);
	if (!worked || self->unpolled >= POLL_PERIOD)
		worked |= tend(self);
	return worked;
}

static bool can_take_work(const struct worker *self)
{
	return fence_passed(self->last_waited) && !isnan(room(&workers[self->id])) && has_work(self);
}

/* Marking at once would put an event behind every task of a program that submits slowly. */
static void mark_if_quiet(struct worker *self, int64_t waited)
{
	enum { QUIET_TIME = MICROSECOND };
	for (unsigned i = 0; waited >= QUIET_TIME && i < self->device->lane_count; i++)
		if (is_own(self, &self->device->lanes[i]))
			fence_mark(lane_end(&self->device->lanes[i]));
}

/* An offer may have woken this worker, or counted on its search, when it had no room for the job. A worker
 * with kernels in flight only naps, and will look for itself. */
static void wake_free_siblings(const struct worker *self)
{
	struct worker_range range = machine.on_node[self->node];
	for (unsigned id = range.first; id < range.first + range.count; id++)
		if (load_relaxed(&workers[id].asleep) && !lane_busy(workers[id].lanes) &&
		    has_work(&workers[id]))
			wake_sleeper(id);
}

void device_work(struct worker *self)
{
	if (self->device->driver->adopt_thread)
		self->device->driver->adopt_thread(self->device);
	int64_t quiet_since = 0;
	while (!load_relaxed(&regime.stopping)) {
		if (device_step(self)) {
			quiet_since = 0;
			continue;
		}
		if (!device_is_busy(self)) {
			idle_wait(self);
			quiet_since = 0;
			continue;
		}
		int64_t now = clock_now();
		if (!quiet_since)
			progress_announce();
		quiet_since = quiet_since ? quiet_since : now;
		mark_if_quiet(self, now - quiet_since);
		wake_free_siblings(self);
		int64_t nap = device_nap(self->device, now - quiet_since);
		if (nap)
			idle_sleep(self, nap, can_take_work);
		else
			spin_pause();
	}
}
