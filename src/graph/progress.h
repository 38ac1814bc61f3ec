/* Counting the jobs that have ended, waiting on that count, and the window that bounds submission. */
#ifndef GRAPH_PROGRESS_H
#define GRAPH_PROGRESS_H

#include "base/machine.h"

/* Each worker counts on a line of its own. */
struct tally {
	OWN_LINES _Atomic uint64_t ended;
};
extern struct tally tallies[STARPU_NMAXWORKERS];

void progress_count_elsewhere(void);

static inline void progress_count_one(void)
{
	if (unlikely(this_worker == NO_WORKER)) {
		progress_count_elsewhere();
		return;
	}
	_Atomic uint64_t *ended = &tallies[this_worker].ended;
	store_release(ended, load_relaxed(ended) + 1);
}

/* A worker calls this whenever it runs out of work, to wake those who wait for everything. */
void progress_announce(void);

uint64_t progress_ended(void);
uint64_t progress_unfinished(void);
/* Waits until at most `count` jobs are unfinished. */
void progress_wait(uint64_t count);

/* The program's threads that are waiting for something of the runtime's. */
extern atomic_uint blocked_threads;

/* Before the workers start, and after they have stopped. */
void progress_start(void);
void progress_stop(void);

/* A submission whose number has none of these bits calls window_wait. */
extern atomic_uint window_check_mask;
/* Holds back a thread of the program's while too many jobs are unfinished, but never for good. */
void window_wait(void);
/* A negative value restores the default. */
void window_set_high(long count);
void window_set_low(long count);

#endif
