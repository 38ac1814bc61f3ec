/* Keeping apart conflicting accesses that have no order: commuting ones, and those without a ticket.
 * A job takes all its handles or none, and holds none while it waits, so no cycle can form. */
#ifndef GRAPH_EXCLUSION_H
#define GRAPH_EXCLUSION_H

#include "graph/job.h"

/* The one lock of every handle's `exclusion`. It is taken inside a handle's own. */
void exclusion_lock(void);
void exclusion_unlock(void);

/* Returns whether the job now holds its handles. If not, and `park` is set, it waits on one of them. */
bool exclusion_take(struct job *job, bool park);
/* Returns the jobs that have taken their handles in its place, linked by `sibling`. */
struct heap_node *exclusion_give_back(struct job *job);
/* Calls a function on the first job that waits for a handle, and says whether there is one. */
bool exclusion_visit_first(handle_t *handle, void (*visit)(struct job *job, handle_t *handle));

#endif
