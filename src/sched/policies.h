/* The two implementations behind all the named policies. */
#ifndef SCHED_POLICIES_H
#define SCHED_POLICIES_H

#include "sched/sched.h"

/* An idle worker takes the first job that it can run. */
extern const struct policy_ops greedy_ops;
/* Each job goes to the node that should finish it first. */
extern const struct policy_ops earliest_ops;

#endif
