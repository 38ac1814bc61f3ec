/* The jobs that the runtime submits around the program's own, for handles with partition plans, reduction
 * methods or write-through.
 *
 * Such a handle has an arrangement, which says where its value will be once the jobs submitted so far are
 * done. If that does not suit a new job, the jobs that put it right take their tickets just before it, in the
 * same hold of the submission lock. Nothing here waits, and tickets alone order the result. */
#ifndef GRAPH_ARRANGE_H
#define GRAPH_ARRANGE_H

#include "data/partition.h"
#include "graph/step.h"
#include "graph/submit.h"

struct reduction_methods {
	struct starpu_codelet *combine, *initialise;
	void *combine_arg, *initialise_arg;
};

/* Under the submission lock, as are all the calls that take a batch. */
struct arrangement {
	struct plan *owner; /* the plan that the handle is a child of */
	struct plan *cut;   /* the plan of starpu_data_partition */
	struct list plans;
	unsigned active_plans; /* that are not idle */
	bool exclusive;        /* one of them is */

	struct reduction_methods methods; /* workers read these without the lock */
	bool reducing;                    /* contributions are waiting to be combined */
	bool may_be_empty;

	uint32_t write_through; /* a mask of nodes */

	bool in_barrier;  /* the last barrier may not have ended */
	uint32_t barrier; /* the ticket that is met once it has */
};

/* Makes it if need be. */
struct arrangement *arrangement_of(struct batch *batch, handle_t *handle);

static inline bool handle_can_reduce(const handle_t *handle)
{
	const struct arrangement *arrangement = handle->arrangement;
	return arrangement && arrangement->methods.combine && arrangement->methods.initialise;
}

/* Adds what must come before a job. Returns whether anything must also come after it. */
bool arrange_before(struct batch *batch, struct job *job);
void arrange_after(struct batch *batch, const struct job *job);
/* Adds a step that comes between all earlier and all later accesses, even where consistency is off. */
void arrange_add_barrier(struct batch *batch, struct job *job);
/* Adds the copies that write-through asks for. */
void arrange_write_through(struct batch *batch, handle_t *handle);

/* The `attempt` of a step that only needs its turn. */
int step_take_turn(struct job *job, struct claim *claim);
/* Waits for all earlier accesses, with or without tickets, and changes nothing. */
extern const struct step_kind step_barrier;

#endif
