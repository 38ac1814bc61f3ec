/* Where a job should finish first: the decisions of the earliest-finish policy, without its queues and wakes.
 */
#ifndef SCHED_PLACEMENT_H
#define SCHED_PLACEMENT_H

#include "data/forecast.h"
#include "sched/context.h"
#include "sched/lineup.h"

/* A node this many times slower at a job takes it only if it would still win with its time multiplied by the
 * margin. */
#define FAR_SLOWER 8.0
#define SLOW_MARGIN 2.0

struct placement {
	const struct context *context;
	unsigned options; /* POLICY_* */
	double alpha, beta;
	struct greedy
		*pool; /* work stealing among the CPUs, for their own jobs and the brief ones that they win */
	_Atomic int64_t cpu_busy_until[STARPU_NMAXWORKERS];
	struct lineup lines[STARPU_MAXNODES];
};

/* What a job would cost on one node. */
struct offer {
	unsigned node;
	bool known;
	double length, backlog;
	struct forecast data;
};

/* The wait for work already started on a node that a job avoids by running elsewhere. */
double placement_avoided(struct placement *placement, unsigned node, bool awaited);
/* Until the node could start a job at the end of its line. */
double placement_backlog(struct placement *placement, unsigned node);

/* Chooses a job's node, and sets its predicted length there. `pooled` says whether it belongs in the pool,
 * not in the node's line. It needs no lock. */
unsigned placement_choose(struct placement *placement, struct job *job, bool *pooled);

/* By how much sooner an idle node would finish an item of another's line; not positive if it should leave it.
 * The line must be locked. */
double placement_gain(struct placement *placement, unsigned thief, unsigned victim,
		      const struct placed *item);

#endif
