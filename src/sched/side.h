/* The choice between CPUs and devices, where it can be made without a lock. */
#ifndef SCHED_SIDE_H
#define SCHED_SIDE_H

#include "sched/placement.h"

/* Returns those of the job's nodes that are worth weighing: main RAM alone, some devices, or all. */
uint32_t side_choose(struct placement *placement, struct job *job);

#endif
