/* When a job goes to a node that should lose, in order to measure it there.
 *
 * A time that has not been measured is taken at about its worst case. Such a node is still tried, as is one
 * that lost long ago, once that risks no more than a hundredth of what the job's kind has already cost. */
#ifndef SCHED_TRIAL_H
#define SCHED_TRIAL_H

#include "sched/model.h"
#include "sched/placement.h"

/* If it returns true, the trial counts as made. */
bool trial_is_due(struct model_entry *entry, const struct offer *offer, const struct offer *best);

#endif
