/* The named policies, and the implementations behind them. */
#ifndef SCHED_POLICIES_H
#define SCHED_POLICIES_H

#include "sched/context.h"

/* An idle worker takes the first job that it can run. */
extern const struct policy_ops greedy_ops;
struct greedy;
/* Its push, for only some of the job's nodes. */
void greedy_push(struct greedy *greedy, struct job *job, uint32_t set);
/* About how many jobs a CPU worker would run before one that this thread pushed now. */
double greedy_depth(struct greedy *greedy, const struct job *job);
/* The queue that a worker would pop from, or null. */
struct queue *greedy_most_urgent(struct greedy *greedy, unsigned worker, bool thorough);
/* Of the CPUs' queues whose first job a node should take, the most urgent; or null. That is a movable job, or
 * while the CPUs are held any that it can run. */
struct queue *greedy_movable(struct greedy *greedy, unsigned node);

/* Each job goes to the node that should finish it first. */
extern const struct policy_ops earliest_ops;
/* Each kind of worker has its own order of priorities. */
extern const struct policy_ops heteroprio_ops;

/* That of a context made with none. */
extern const struct policy team_policy;

/* These give a charter its policy, and return 0, or -EINVAL after a message. No name means STARPU_SCHED's, or
 * else the default. `source` says where the name came from. */
int charter_name_policy(struct charter *charter, const char *name, const char *source);
int charter_adopt_policy(struct charter *charter, const struct starpu_sched_policy *methods);

#endif
