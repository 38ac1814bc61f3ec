/* Where a job should finish first: the decisions of the earliest-finish policy, without its queues and wakes.
 */
#ifndef SCHED_PLACEMENT_H
#define SCHED_PLACEMENT_H

#include "sched/context.h"
#include "sched/lineup.h"

struct placement {
	const struct context *context;
	unsigned options; /* POLICY_* */
	double alpha, beta;
	_Atomic int64_t cpu_busy_until[STARPU_NMAXWORKERS];
	struct lineup lines[STARPU_MAXNODES];
};

/* Chooses a job's node, and sets its predicted length there. It needs no lock. */
unsigned placement_choose(struct placement *placement, struct job *job);

/* By how much sooner an idle node would finish an item of another's line; not positive if it should leave it.
 * The line must be locked. */
double placement_gain(struct placement *placement, unsigned thief, unsigned victim,
		      const struct placed *item);

#endif
