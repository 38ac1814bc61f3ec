/* The watch: a thread that looks, a few times a millisecond while anything is going on, for what the workers
 * cannot see from inside a task. It ends a solo that has stopped paying, polls the lanes of workers that are
 * held up, frees jobs from behind busy CPUs, wakes a worker that has work, and reports stalls. When all is
 * quiet it sleeps until it is alerted.
 */
#include "worker/worker.h"

#include "graph/gate.h"
#include "graph/progress.h"
#include "graph/stall.h"
#include "sched/side.h"
#include <errno.h>

enum {
	QUICK_TICK = 350 * MICROSECOND,
	SLOW_TICK = 50 * MILLISECOND,
	SOLO_PACE = 1200, /* nanoseconds a task: a soloist that is slower than this, with work waiting, needs
			     help */
};
#define STALL_TIME (10 * (int64_t)SECOND)
#define TRIM_TIME (5 * (int64_t)SECOND)

enum watch_state { WATCH_QUICK, WATCH_SLOW, WATCH_RESTING };

static struct {
	atomic_uint state;
	bool started;
	pthread_t thread;
	int64_t last_tick, last_progress;
	int64_t stuck_since,
		last_stuck; /* the first and the latest of a run of moments with nothing running */
	uint64_t ended, solo_ended, cpus_ended;
	int soloist;
	bool reported, trimmed, held;
	uint64_t completed[STARPU_MAXNODES][MOST_LANES];
} watch;

static bool needs_quick_ticks(void)
{
	return atomic_load(&regime.soloist) != NO_WORKER || node_count > 1 || job_has_deferred();
}

/* The watch stores its state and then looks at the runtime; an alert follows a change with a look at the
 * state. */
void watch_alert(void)
{
	unsigned state = atomic_load(&watch.state);
	if (state == WATCH_QUICK || (state == WATCH_SLOW && !needs_quick_ticks()))
		return;
	atomic_store(&watch.state, WATCH_QUICK);
	word_wake(&watch.state);
}

static void check_solo(int64_t elapsed)
{
	int soloist = atomic_load(&regime.soloist);
	uint64_t ended = soloist == NO_WORKER ? 0 : load_relaxed(&tallies[soloist].ended);
	if (soloist != NO_WORKER && soloist == watch.soloist &&
	    (int64_t)(ended - watch.solo_ended) * SOLO_PACE < elapsed && has_work(&workers[soloist]))
		end_solo(soloist);
	watch.soloist = soloist;
	watch.solo_ended = ended;
}

/* Steps in where a lane has not moved since the last tick. Returns whether any device has work outstanding.
 */
static bool check_devices(void)
{
	bool busy = false;
	for (unsigned node = 1; node < node_count; node++) {
		struct device *device = nodes[node].device;
		for (unsigned i = 0; i < device->lane_count; i++) {
			struct lane *lane = &device->lanes[i];
			if (load_relaxed(&lane->completed) == watch.completed[node][i]) {
				fence_mark(lane_end(lane));
				lane_tend(lane);
			}
			watch.completed[node][i] = load_relaxed(&lane->completed);
			busy |= lane_busy(lane) || atomic_load(&lane->waiter_count);
		}
		data_flush_homeward(node);
		busy |= atomic_load(&nodes[node].has_homeward);
	}
	for (unsigned node = 0; node_count > 1 && node < node_count; node++)
		if (machine.on_node[node].count && has_work(&workers[machine.on_node[node].first]))
			wake_node(node);
	return busy;
}

/* Whether no CPU worker is idle, and on average none has ended a task, in each of the last two ticks. */
static bool are_cpus_held(void)
{
	struct worker_range cpus = machine.on_node[STARPU_MAIN_RAM];
	uint64_t before = watch.cpus_ended;
	watch.cpus_ended = 0;
	for (unsigned id = cpus.first; id < cpus.first + cpus.count; id++)
		watch.cpus_ended += load_relaxed(&tallies[id].ended);
	bool held = watch.cpus_ended - before < cpus.count && !idle_count_on(STARPU_MAIN_RAM);
	bool was_held = watch.held;
	watch.held = held;
	return held && was_held;
}

/* A job that a device could run must not wait for long tasks on the CPUs, in their queues or in their ring.
 */
static void check_cpus(void)
{
	struct ring *ring = &rings[STARPU_MAIN_RAM];
	bool held = machine.node_count > 1 && are_cpus_held();
	if (held != load_relaxed(&sched_modes.cpus_held))
		atomic_store(&sched_modes.cpus_held, held);
	uint64_t end = held ? load_relaxed(&ring->shared) : 0;
	if (load_relaxed(&ring->head) < end)
		ring_look(ring, false);
	for (struct job *job = NULL; load_relaxed(&ring->head) < end && ring_take(ring, &job, 1);) {
		if (job->nodes != node_bit(STARPU_MAIN_RAM))
			side_note_home(job, false);
		if (job_advance(job))
			worker_ready(job);
	}
}

static bool is_idle(void)
{
	return !progress_unfinished() && !gate_is_awaited();
}

/* For how long the program has waited with nothing running. Jobs that try again and again keep waking their
 * workers, so it is enough to find every worker asleep now and then. */
static int64_t time_stuck(int64_t now, bool resting)
{
	enum { LONGEST_GAP = 250 * MILLISECOND };
	bool stuck = resting && atomic_load(&blocked_threads) && !peers_awaited();
	if (stuck)
		watch.last_stuck = now;
	else if (now - watch.last_stuck > LONGEST_GAP)
		watch.stuck_since = now;
	return stuck ? now - watch.stuck_since : 0;
}

/* Another thread of the program's may yet release or notify, so a stall is reported and not ended. */
static void check_progress(int64_t now, bool resting)
{
	uint64_t ended = progress_ended();
	if (ended != watch.ended) {
		watch.ended = ended;
		watch.last_progress = watch.stuck_since = now;
		watch.reported = watch.trimmed = false;
	}
	int64_t stuck = time_stuck(now, resting);
	int64_t silence = now - watch.last_progress;
	long timeout = setting_integer(SETTING_WATCHDOG_TIMEOUT);
	if (is_idle()) {
		if (silence >= TRIM_TIME && !watch.trimmed)
			nodes_trim();
		watch.trimmed = silence >= TRIM_TIME;
	} else if (timeout && silence / MICROSECOND >= timeout && !watch.reported) {
		watch.reported = true;
		stall_report("no task has ended within STARPU_WATCHDOG_TIMEOUT");
		if (setting_integer(SETTING_WATCHDOG_CRASH))
			abort();
	} else if (stuck >= STALL_TIME && !watch.reported) {
		watch.reported = true;
		stall_report(atomic_load(&regime.paused) ? "the program waits while the runtime is paused"
							 : "the program waits, and no task can progress");
	}
}

/* Submitting a job that cannot start wakes nobody, so even at rest the watch looks now and then. */
static int64_t rest_time(void)
{
	long timeout = setting_integer(SETTING_WATCHDOG_TIMEOUT);
	return timeout && timeout / 4 < SECOND / MICROSECOND ? QUICK_TICK + timeout * MICROSECOND / 4
							     : SECOND;
}

static void *keep_watch(void *unused)
{
	(void)unused;
	for (bool was_idle = true; !atomic_load(&regime.stopping);) {
		int64_t now = clock_now();
		if (was_idle && !is_idle())
			watch.last_progress = now;
		was_idle = is_idle();
		check_solo(now - watch.last_tick);
		check_cpus();
		watch.last_tick = now;
		bool were_asleep = all_asleep();
		job_retry_deferred();
		atomic_store(&watch.state, WATCH_RESTING);
		bool devices_rest = !check_devices();
		bool quiet = devices_rest && all_asleep() && !job_has_deferred();
		check_progress(now, were_asleep && devices_rest);
		unsigned state = WATCH_RESTING;
		if (!quiet) {
			atomic_store(&watch.state, state = WATCH_SLOW);
			if (needs_quick_ticks())
				atomic_store(&watch.state, state = WATCH_QUICK);
		}
		int64_t rest = rest_time();
		int64_t tick = state == WATCH_QUICK                      ? QUICK_TICK
			       : state == WATCH_SLOW && rest > SLOW_TICK ? SLOW_TICK
									 : rest;
		if (!atomic_load(&regime.stopping))
			word_wait(&watch.state, state, tick);
	}
	return NULL;
}

int watch_start(void)
{
	watch.soloist = NO_WORKER;
	watch.last_tick = watch.last_progress = watch.stuck_since = clock_now();
	int error = pthread_create(&watch.thread, NULL, keep_watch, NULL);
	watch.started = !error;
	return -error;
}

void watch_stop(void)
{
	enum { STOPPING = WATCH_RESTING + 1 };
	if (!watch.started)
		return;
	atomic_store(&watch.state, STOPPING);
	word_wake(&watch.state);
	pthread_join(watch.thread, NULL);
	watch.started = false;
}
