/* Sleeping and waking.
 *
 * A worker is working, searching or asleep. Whoever offers a job wakes one sleeper of the node, unless a
 * worker is already searching there; a searcher that finds a job wakes others if more is on offer. No wake is
 * lost, because these are all sequentially consistent:
 *
 *   offering: store the job         then  load `searching`, `sleeping` and `asleep`
 *   sleeping: store those three     then  load every source of jobs
 *   finding:  decrement `searching` then  load every source of jobs
 *
 * So either the offer sees the change, or the worker sees the job. A soloist stands for a searcher: it is
 * awake, and gives up the role before it looks for the last time. If it is stuck in a task, the watch ends
 * its turn. */
#include "worker/worker.h"

#include "graph/progress.h"
#include "trace/tally.h"
#include <sched.h>

struct regime regime = {.soloist = NO_WORKER};

static struct {
	OWN_LINES atomic_int sleeping;
	OWN_LINES atomic_int searching;
} counts[STARPU_MAXNODES];

/* The waker counts the worker as searching, so that other offers need not wake more meanwhile. */
static bool rouse(struct worker *worker)
{
	unsigned asleep = 1;
	if (!atomic_load(&worker->asleep) || !atomic_compare_exchange_strong(&worker->asleep, &asleep, 0))
		return false;
	atomic_fetch_add(&counts[worker->node].searching, 1);
	atomic_fetch_sub(&counts[worker->node].sleeping, 1);
	word_wake(&worker->asleep);
	return true;
}

void wake_worker(int worker)
{
	if (worker == NO_WORKER)
		watch_alert();
	else
		rouse(&workers[worker]);
}

bool wake_sleeper(unsigned worker)
{
	return rouse(&workers[worker]);
}

static void rouse_some(unsigned node, unsigned count)
{
	struct worker_range range = machine.on_node[node];
	for (unsigned i = 0; i < range.count && count && atomic_load(&counts[node].sleeping) > 0; i++)
		count -= rouse(&workers[range.first + i]);
}

static bool is_solo(unsigned node)
{
	return node == STARPU_MAIN_RAM && atomic_load(&regime.soloist) != NO_WORKER;
}

void wake_node(unsigned node)
{
	if (!is_solo(node) && atomic_load(&counts[node].sleeping) > 0 &&
	    atomic_load(&counts[node].searching) <= 0 && !atomic_load(&regime.paused))
		rouse_some(node, 1);
}

void wake_all(void)
{
	for (unsigned worker = 0; worker < machine.worker_count; worker++)
		rouse(&workers[worker]);
}

/* A paced look may miss a job for a moment, so only a worker that goes on looking can use one. */
static bool sees_work(const struct worker *worker, bool paced)
{
	if (atomic_load(&regime.paused))
		return false;
	struct ring *ring = &rings[worker->node];
	if (worker->node != STARPU_MAIN_RAM)
		return ring_has_jobs(ring) || sched_offers(worker->id);
	int soloist = atomic_load(&regime.soloist);
	if (soloist != NO_WORKER && soloist != (int)worker->id)
		return sched_offers_own(worker->id);
	return (paced ? ring_look(ring, true) : ring_has_jobs(ring)) || sched_offers(worker->id);
}

bool has_work(const struct worker *worker)
{
	return sees_work(worker, false);
}

void end_solo(int soloist)
{
	if (soloist != NO_WORKER && atomic_compare_exchange_strong(&regime.soloist, &soloist, NO_WORKER) &&
	    has_work(&workers[soloist]))
		rouse_some(STARPU_MAIN_RAM, 2);
}

/* Not by `sleeping`: a waker lowers that late, so it can count one worker twice while another is awake. */
bool all_asleep(void)
{
	for (unsigned worker = 0; worker < machine.worker_count; worker++)
		if (!atomic_load(&workers[worker].asleep))
			return false;
	return true;
}

unsigned idle_count_on(unsigned node)
{
	int idle = load_relaxed(&counts[node].sleeping) + load_relaxed(&counts[node].searching);
	return idle > 0 ? (unsigned)idle : 0;
}

unsigned idle_count(void)
{
	unsigned idle = 0;
	for (unsigned node = 0; node < node_count; node++)
		idle += idle_count_on(node);
	return idle;
}

static void set_searching(struct worker *self, bool searching)
{
	if (self->searching != searching)
		atomic_fetch_add(&counts[self->node].searching, searching ? 1 : -1);
	self->searching = searching;
}

void idle_retire(struct worker *self)
{
	set_searching(self, false);
}

/* Waking two makes the wakes spread as a tree. */
void idle_end_search(struct worker *self)
{
	set_searching(self, false);
	if (!is_solo(self->node) && atomic_load(&counts[self->node].sleeping) > 0 && has_work(self))
		rouse_some(self->node, 2);
}

void idle_sleep(struct worker *self, int64_t timeout, bool (*busy)(const struct worker *))
{
	int soloist = (int)self->id;
	atomic_compare_exchange_strong(&regime.soloist, &soloist, NO_WORKER);
	atomic_fetch_add(&counts[self->node].sleeping, 1);
	atomic_store(&self->asleep, 1);
	set_searching(self, false);
	if (!atomic_load(&regime.stopping) && !busy(self))
		do
			word_wait(&self->asleep, 1, timeout);
		while (timeout == FOREVER && atomic_load(&self->asleep));
	if (atomic_exchange(&self->asleep, 0)) {
		atomic_fetch_sub(&counts[self->node].sleeping, 1);
		set_searching(self, true);
	}
	self->searching = true;
	watch_alert();
}

static bool has_anything(const struct worker *worker)
{
	return has_work(worker) || (worker->device && device_is_busy(worker));
}

void idle_wait(struct worker *self)
{
	enum { LOOK_PERIOD = 100 };
	progress_announce();
	int soloist = atomic_load(&regime.soloist);
	bool needed = self->device || soloist == NO_WORKER || soloist == (int)self->id;
	if (needed && !load_relaxed(&regime.paused)) {
		set_searching(self, true);
		for (int64_t end = clock_now() + SPIN_TIME;
		     clock_now() < end && !load_relaxed(&regime.stopping);) {
			if (sees_work(self, true) || (self->device && device_is_busy(self)))
				return;
			/* The thread that brings work from other ranks may be waiting for this core. */
			if (unlikely(peers_awaited()))
				sched_yield();
			clock_spin(LOOK_PERIOD);
		}
	}
	tally_sleep(self->id, true);
	idle_sleep(self, FOREVER, has_anything);
	tally_sleep(self->id, false);
	self->census.time = 0;
}
