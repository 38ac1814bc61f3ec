/* The steps through which the program itself uses a handle. */
#ifndef GRAPH_HOST_H
#define GRAPH_HOST_H

#include "graph/step.h"

extern const struct step_kind step_acquire;
extern const struct step_kind step_unregister, step_unregister_discarding;
extern const struct step_kind step_invalidate, step_deinitialize;
extern const struct step_kind step_fetch, step_prefetch, step_wont_use, step_evict;

/* Ends an acquire on a node, or with no data if that is negative. Returns false if there is none. */
bool host_release(handle_t *handle, int node);
/* Ends a step that has been counted as ended, and still holds its data. */
void host_end_hold(struct job *job);

#endif
