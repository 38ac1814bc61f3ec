/* Reductions.
 *
 * A task with a STARPU_REDUX access works on a contribution: a private handle of its worker's lane, which
 * that worker initialises on first use, and which is evicted like any other. Before the next access of
 * another mode, a step takes the contributions that exist by then and combines them pairwise, as ordinary
 * tasks. The last of those inherits the step's turn on the handle. */
#ifndef GRAPH_REDUCE_H
#define GRAPH_REDUCE_H

#include "graph/arrange.h"

/* Notes that a task contributes, and keeps it to workers that can initialise a contribution. */
void reduce_contribute(struct job *job, handle_t *handle);
/* Adds the combining of any contributions so far. */
void reduce_combine(struct batch *batch, handle_t *handle);
/* Adds a run of the handle's initialiser, which takes place only if the handle turns out to have no value. */
void reduce_ensure_value(struct batch *batch, handle_t *handle);

/* Runs the initialiser on the new contributions of a prepared task, on the worker that is about to run it. */
void reduce_initialise(const struct job *job, enum starpu_worker_archtype kind, void **buffers);

#endif
