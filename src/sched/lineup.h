/* The jobs placed on one node and not yet started, as a binary heap in an array: its first items are about
 * the most urgent, and its last is among the least. The caller locks it. */
#ifndef SCHED_LINEUP_H
#define SCHED_LINEUP_H

#include "graph/job.h"

struct placed {
	uint64_t key;
	struct job *job;
	float share; /* how long it should keep the whole node busy */
};

struct lineup {
	struct placed *items;
	size_t capacity;
	atomic_size_t count;                  /* may be read without the lock */
	_Atomic double work;                  /* the sum of the shares; likewise */
	_Atomic uint64_t first_key, late_key; /* the least key, and one that most come before; likewise */
};

void lineup_add(struct lineup *lineup, struct placed item);
struct job *lineup_remove(struct lineup *lineup, size_t index);

/* The item that a device should start next, given how long its kernel lanes are busy for. Takes the data
 * lock. */
size_t lineup_choose(struct lineup *lineup, unsigned node, double backlog);

#endif
