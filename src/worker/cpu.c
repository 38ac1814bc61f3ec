/* A CPU worker's loop.
 *
 * It prefers a successor that it has just freed, then its queues, then the oldest job in the ring, and last
 * another worker's queue.
 *
 * Sharing a task between cores costs more than running a tiny one. So a worker that has seen only tiny tasks
 * makes itself the soloist, and the others go to sleep until it, or the watch, sees longer ones. */
#include "worker/intake.h"

#include "graph/progress.h"
#include "sched/model.h"
#include "sched/side.h"
#include <errno.h>

/* Times are in nanoseconds. */
enum {
	TINY_TASK = 400,
	MAYBE_TINY_TASK = 1200,
	SOLO_THRESHOLD = 16 * MICROSECOND, /* of `tininess`, which stays between the next two */
	MOST_TININESS = 24 * MICROSECOND,
	LEAST_TININESS = -200 * MICROSECOND,
	SOLO_SAMPLE_PERIOD = 31,
	LONG_TASK = 5 * MICROSECOND, /* worth a look at every queue, and a place in the models */
	BATCH_TIME = 3 * MICROSECOND,
	MOST_DIRECT = 256, /* buffers */
};

/* Before a long task it is worth looking for new jobs, which may be more urgent. */
static struct job *find(struct worker *self, bool solo)
{
	struct ring *ring = &rings[STARPU_MAIN_RAM];
	bool careful = self->grain >= LONG_TASK;
	if (careful)
		ring_look(ring, false);
	unsigned batch = solo ? 1 : (unsigned)(1 + BATCH_TIME / (self->grain + TINY_TASK));
	for (;;) {
		struct job *job = intake_find(
			self, &(struct asker){self->id, careful && ring_had_urgent(ring), 0}, batch);
		if (job)
			return job;
		if (!ring_look(ring, true))
			return sched_pop(&(struct asker){self->id, true, 0});
	}
}

/* Sharing lengthens tasks, whose data moves between cores, so they can be tiny without seeming so. Now and
 * then a worker tries alone if all of them together do less than two would. */
static bool is_due_a_solo(struct worker *self)
{
	enum { CENSUS_PERIOD = 8, CALM_TASKS = 120, TRIAL_INTERVAL = 5 * MILLISECOND };
	static _Atomic int64_t next_trial;
	if (self->grain >= MAYBE_TINY_TASK || ++self->uncounted < CENSUS_PERIOD)
		return false;
	self->uncounted = 0;
	struct tally_mark before = self->census;
	int64_t now = clock_now();
	if (now < load_relaxed(&next_trial))
		return false;
	self->census = (struct tally_mark){now, progress_ended()};
	if (!before.time ||
	    (int64_t)(self->census.ended - before.ended) * self->grain >= 2 * (now - before.time)) {
		self->uncounted = before.time ? -CALM_TASKS : 0;
		return false;
	}
	store_relaxed(&next_trial, now + TRIAL_INTERVAL);
	return true;
}

static void note_length(struct worker *self, int64_t length, bool solo)
{
	enum { SAMPLE_WEIGHT = 4 };
	self->grain += (length - self->grain) / 4;
	int64_t tininess = self->tininess + (TINY_TASK - length) * (solo ? SAMPLE_WEIGHT : 1);
	self->tininess = tininess > MOST_TININESS    ? MOST_TININESS
			 : tininess < LEAST_TININESS ? LEAST_TININESS
						     : tininess;
	if (!solo && self->tininess < SOLO_THRESHOLD && is_due_a_solo(self))
		self->tininess = MOST_TININESS;
	int nobody = NO_WORKER;
	if (solo && self->tininess < 0)
		end_solo((int)self->id);
	else if (self->tininess >= SOLO_THRESHOLD && load_relaxed(&regime.soloist) == NO_WORKER &&
		 atomic_compare_exchange_strong(&regime.soloist, &nobody, (int)self->id))
		watch_alert();
}

/* Short tasks are recorded while little is known of them, and then now and again. */
static void record(struct worker *self, struct job *job, int64_t length)
{
	enum { FIRST_RECORDED = 256, RECORD_PERIOD = 64, ALWAYS_RECORDED = 100 * MICROSECOND };
	if (!job->entry && !job->cl->model)
		return;
	if (length >= (job->entry ? ALWAYS_RECORDED : LONG_TASK) || self->timed < FIRST_RECORDED ||
	    self->timed % RECORD_PERIOD == 0 || (job->flags & JOB_PLACED) ||
	    (job->entry &&
	     load_relaxed(&job->entry->timings[job->implementation].estimate.count) < ESTIMATE_WINDOW))
		model_record(model_entry_of(job), model_slot(STARPU_MAIN_RAM, job->implementation),
			     1e-3 * (double)length);
	self->timed++;
}

/* Fills in the buffers of a job that can skip coherence. */
static bool is_direct(const struct job *job, void *buffers[static MOST_DIRECT])
{
	if ((job->flags & JOB_INDIRECT) || job->place.pinned || job->count > MOST_DIRECT)
		return false;
	for (unsigned i = 0; i < job->count; i++)
		if (!(buffers[i] = handle_direct(job->accesses[i].handle, job->accesses[i].mode)))
			return false;
	return true;
}

/* A job that must run on a CPU waits for its data without holding a worker. One that was sent here by choice
 * keeps its worker, so that idle CPUs do not drain the queues that devices share. */
static bool prepare(struct worker *self, struct job *job)
{
	struct claim claim = job_claim(job, NULL);
	if (!job->place.pinned)
		job->place = (struct place){(uint16_t)(self->id * LANES_PER_WORKER), STARPU_MAIN_RAM, false};
	if (data_is_direct(&claim))
		return true;
	int status = 0;
	while ((status = data_prepare(&claim)) == -EINPROGRESS) {
		if (!claim.wait.lane || job->nodes == node_bit(STARPU_MAIN_RAM)) {
			if (!claim.wait.lane || (job->flags & JOB_INDIRECT))
				data_abandon(&claim);
			job->stage = STAGE_READY;
			job_defer(job, claim.wait);
			return false;
		}
		fence_wait(claim.wait);
	}
	if (status)
		job_reject(self, job, &claim, status);
	return !status;
}

static void run(struct worker *self, struct job *job, bool solo)
{
	if (unlikely(job->task || (job->flags & JOB_CHOOSES)) && !job_begin(self, job))
		return;
	void *buffers[MOST_DIRECT];
	bool direct = is_direct(job, buffers);
	if (unlikely(!direct) && !prepare(self, job))
		return;
	bool timed =
		!solo || (job->entry && !(job->flags & JOB_PLAIN)) || ++self->untimed == SOLO_SAMPLE_PERIOD;
	/* Changing trace buffers must not count as part of the task. */
	if (timed && observing_events())
		recorder_make_room(1);
	int64_t start = timed ? clock_now() : 0;
	if (!(direct ? job_execute_on(self, job, buffers) : job_execute(self, job)))
		return;
	if (timed) {
		int64_t length = clock_now() - start;
		self->untimed = 0;
		note_length(self, length, solo);
		record(self, job, length);
		if (job->entry && job->nodes != node_bit(STARPU_MAIN_RAM))
			side_note_home(job, direct && self->grain < SHORT_JOB * MICROSECOND);
	}
	if (unlikely(job->place.pinned)) {
		struct claim claim = job_claim(job, NULL);
		data_commit(&claim, (struct fence){0});
	}
	/* The successor might not be the most urgent job. */
	self->may_keep =
		!job->priority && (self->grain < LONG_TASK || !ring_had_urgent(&rings[STARPU_MAIN_RAM]));
	job_finish(job);
	self->may_keep = false;
}

void cpu_work(struct worker *self)
{
	self->grain = LONG_TASK;
	while (!load_relaxed(&regime.stopping)) {
		int soloist = load_relaxed(&regime.soloist);
		bool solo = soloist == (int)self->id;
		struct job *job = intake_next(self);
		if (job && unlikely(queue_urgency(&inboxes[self->id]) || (!solo && soloist != NO_WORKER))) {
			job_put_back(job);
			job = NULL;
		}
		if (!job && !load_relaxed(&regime.paused))
			job = solo || soloist == NO_WORKER
				      ? find(self, solo)
				      : sched_pop_own(&(struct asker){self->id, true, 0});
		if (job && unlikely(atomic_load(&regime.paused))) {
			job_put_back(job);
			job = NULL;
		}
		if (!job) {
			idle_wait(self);
			continue;
		}
		if (self->searching)
			idle_end_search(self);
		run(self, job, solo);
	}
}
