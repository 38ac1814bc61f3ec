/* A policy of the program's own, as one of ours.
 *
 * Nothing tells which worker such a policy means a task for, and many never wake any, since StarPU's workers
 * spin. So whatever may change its answer *stirs* the members: it sets a flag for each and wakes it. A worker
 * clears its flag before it asks, and sleeps only with the flag clear or the policy empty. Flags and count
 * are sequentially consistent, and stand for the job in the protocol of worker/idle.c. */
#ifndef SCHED_CUSTOM_H
#define SCHED_CUSTOM_H

#include "sched/context.h"
#include "sched/policies.h"

extern const struct policy custom_policy;

/* Under the context's lock, which they hold for writing. */
void custom_members_changed(struct context *context, int *ids, unsigned count, bool joined);

/* These do nothing for a context with another policy. */
void custom_note_submitted(struct job *job);
void custom_note_pinned(struct job *job);
void custom_before_codelet(struct job *job);
void custom_after_codelet(struct job *job);
void custom_do_schedule(void);

/* Takes a job from the policy that holds it, and gives it to a worker. */
void custom_assign(struct job *job, unsigned worker);
/* Makes a worker ask its policies again. Returns whether it was asleep. */
bool custom_wake(unsigned worker);

/* The mutex that a worker holds while it asks; and letting go of it meanwhile, in calls that nest. */
pthread_mutex_t *custom_mutex_of(unsigned worker);
void custom_relax(bool on);

#endif
