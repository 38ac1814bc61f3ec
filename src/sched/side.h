/* The choice between CPUs and devices, where it can be made without a lock. */
#ifndef SCHED_SIDE_H
#define SCHED_SIDE_H

#include "sched/model.h"
#include "sched/placement.h"

/* Returns those of the job's nodes that are worth weighing: main RAM alone, some devices, or all. */
uint32_t side_choose(struct placement *placement, struct job *job);

/* Tells whether a job that CPUs and devices can run has found its data in main RAM, and a CPU worker with
 * only short tasks. If so, and the CPUs are far faster, later ones like it go to them without a placement. */
void side_note_home(const struct job *job, bool at_home);

/* Whether a job is such a later one. Placing it would take longer than running it. */
static inline bool side_is_homely(const struct job *job)
{
	return job->entry && load_relaxed(&job->entry->homely) && (job->nodes & node_bit(STARPU_MAIN_RAM));
}

/* Whether a ready job was submitted as one, still is, and has its data there. If not, it is placed after all.
 */
bool side_keeps_home(const struct job *job);

#endif
