/* A total covers only its own interval, so that it never exceeds it, whenever it is reset. */
#include "trace/tally.h"

#include "base/sync.h"
#include <limits.h>

static struct worker_tally {
	OWN_LINES struct spinlock lock;
	int64_t since, executing, sleeping;
	int64_t busy_until, asleep_since; /* the second is 0 while it is awake */
	uint64_t tasks;
	double flops;
} worker_tallies[STARPU_NMAXWORKERS];

static struct link_tally {
	struct spinlock lock;
	int64_t since;
	uint64_t copies, bytes;
} link_tallies[STARPU_MAXNODES][STARPU_MAXNODES];

int64_t tally_epoch;

static int64_t latest(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

static struct timespec to_timespec(int64_t ns)
{
	return (struct timespec){ns / SECOND, ns % SECOND};
}

static int to_int(uint64_t count)
{
	return count < INT_MAX ? (int)count : INT_MAX;
}

struct timespec tally_date(int64_t moment)
{
	return to_timespec(latest(moment - tally_epoch, 0));
}

void tally_task(unsigned worker, int64_t start, int64_t length, double flops)
{
	struct worker_tally *tally = &worker_tallies[worker];
	spin_lock(&tally->lock);
	/* Kernels on several lanes overlap. */
	int64_t from = latest(start, latest(tally->since, tally->busy_until));
	tally->executing += latest(start + length - from, 0);
	tally->busy_until = latest(tally->busy_until, start + length);
	tally->tasks++;
	tally->flops += flops;
	spin_unlock(&tally->lock);
}

static void count_sleep(struct worker_tally *tally, int64_t now, bool asleep)
{
	if (tally->asleep_since)
		tally->sleeping += now - tally->asleep_since;
	tally->asleep_since = asleep ? now : 0;
}

void tally_sleep(unsigned worker, bool asleep)
{
	struct worker_tally *tally = &worker_tallies[worker];
	spin_lock(&tally->lock);
	count_sleep(tally, clock_now(), asleep);
	spin_unlock(&tally->lock);
}

struct starpu_profiling_worker_info tally_of_worker(unsigned worker, bool reset)
{
	struct worker_tally *tally = &worker_tallies[worker];
	spin_lock(&tally->lock);
	int64_t now = clock_now();
	count_sleep(tally, now, tally->asleep_since);
	struct starpu_profiling_worker_info info = {
		tally_date(tally->since),      to_timespec(now - tally->since),
		to_timespec(tally->executing), to_timespec(tally->sleeping),
		to_int(tally->tasks),          tally->flops};
	if (reset) {
		tally->since = now;
		tally->executing = tally->sleeping = 0;
		tally->tasks = 0;
		tally->flops = 0;
	}
	spin_unlock(&tally->lock);
	return info;
}

void tally_copy(unsigned from, unsigned to, size_t bytes)
{
	struct link_tally *tally = &link_tallies[from][to];
	spin_lock(&tally->lock);
	tally->copies++;
	tally->bytes += bytes;
	spin_unlock(&tally->lock);
}

struct starpu_profiling_bus_info tally_of_link(unsigned from, unsigned to, bool reset)
{
	struct link_tally *tally = &link_tallies[from][to];
	spin_lock(&tally->lock);
	int64_t now = clock_now();
	struct starpu_profiling_bus_info info = {tally_date(tally->since), to_timespec(now - tally->since),
						 (long long)tally->bytes, to_int(tally->copies)};
	if (reset) {
		tally->since = now;
		tally->copies = tally->bytes = 0;
	}
	spin_unlock(&tally->lock);
	return info;
}
