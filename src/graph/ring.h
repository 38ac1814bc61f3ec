/* The rings through which plain jobs reach the workers: one for each node.
 *
 * Submitters write `tail` for every job, and stall if a worker has read that line since. So workers do not
 * take jobs by `tail` but by `seen`, a copy on their own line, which one of them brings up to date now and
 * then. While jobs trickle in, those looks are paced, so that each finds a batch.
 *
 * A consumer reads slots and then claims them by moving `head`, so a slot that was overwritten meanwhile is
 * never used. The store to `tail` publishes a slot and its job, and the store to `seen` passes that on. The
 * first is sequentially consistent, as is the load in ring_has_jobs, so that a submitter and a worker going
 * to sleep cannot both miss the other. */
#ifndef GRAPH_RING_H
#define GRAPH_RING_H

#include "graph/job.h"

enum { RING_SIZE = 1 << 16, RING_LOOKAHEAD = 8 };

struct ring {
	OWN_LINES uint64_t next, known_head; /* under the submission lock */
	OWN_LINES _Atomic uint64_t tail;
	_Atomic uint64_t urgent; /* the last job with a priority lies just before this */
	_Atomic uint64_t shared; /* likewise, the last that another node could run */
	OWN_LINES _Atomic uint64_t head;
	_Atomic uint64_t seen, seen_urgent;
	_Atomic int64_t next_look;
	OWN_LINES struct slot {
		struct job *_Atomic job;
		handle_t *_Atomic
			hint; /* its first handle, to fetch ahead: an unclaimed job must not be read */
	} slots[RING_SIZE];
};
extern struct ring *rings; /* by node, while the runtime runs */

/* Returns 0 or -ENOMEM. */
int rings_open(unsigned count);
void rings_close(void);

/* Under the submission lock. Returns false if the ring is full. */
static inline bool ring_put(struct ring *ring, struct job *job)
{
	uint64_t tail = ring->next;
	if (unlikely(tail - ring->known_head == RING_SIZE) &&
	    tail - (ring->known_head = load_acquire(&ring->head)) == RING_SIZE)
		return false;
	prefetch_owned(&ring->slots[(tail + (uint64_t)2 * RING_LOOKAHEAD) % RING_SIZE]);
	store_relaxed(&ring->slots[tail % RING_SIZE].job, job);
	store_relaxed(&ring->slots[tail % RING_SIZE].hint, job->count ? job->accesses[0].handle : NULL);
	ring->next = ++tail;
	if (job->priority)
		store_relaxed(&ring->urgent, tail);
	if (unlikely(job->nodes & (job->nodes - 1)))
		store_relaxed(&ring->shared, tail);
	atomic_store(&ring->tail, tail);
	return true;
}

/* Claims up to `most` of the oldest jobs that have been seen, for the caller to advance. Returns how many. */
static inline unsigned ring_take(struct ring *ring, struct job **jobs, unsigned most)
{
	uint64_t head = load_relaxed(&ring->head);
	uint64_t end = load_acquire(&ring->seen);
	unsigned count = 0;
	do {
		if (head >= end)
			return 0;
		count = end - head < most ? (unsigned)(end - head) : most;
		for (unsigned i = 0; i < count; i++)
			jobs[i] = load_relaxed(&ring->slots[(head + i) % RING_SIZE].job);
	} while (!atomic_compare_exchange_weak(&ring->head, &head, head + count));
	/* A lone consumer will take the jobs further on too; one of many has only its own to fetch. */
	uint64_t first = most == 1 ? head + RING_LOOKAHEAD : head;
	for (uint64_t next = first; next < first + count && next < end; next++) {
		const struct slot *slot = &ring->slots[next % RING_SIZE];
		const char *job = (const char *)load_relaxed(&slot->job);
		const handle_t *hint = load_relaxed(&slot->hint);
		if (hint && most == 1) {
			__builtin_prefetch(&hint->progress);
			__builtin_prefetch(hint->small_interface);
		}
		for (size_t line = 0; line < 3; line++)
			__builtin_prefetch(job + line * POOL_GRAIN);
	}
	return count;
}

/* Whether a job with a priority has been seen and not yet taken. */
static inline bool ring_has_urgent(const struct ring *ring)
{
	return load_relaxed(&ring->head) < load_relaxed(&ring->seen_urgent);
}

/* Whether the program has used priorities lately. */
static inline bool ring_had_urgent(const struct ring *ring)
{
	uint64_t urgent = load_relaxed(&ring->seen_urgent);
	return urgent && load_relaxed(&ring->head) < urgent + RING_SIZE;
}

/* Brings `seen` up to date, unless `paced` and it is too soon. Returns whether there are jobs to take. */
bool ring_look(struct ring *ring, bool paced);
bool ring_has_jobs(const struct ring *ring);

#endif
