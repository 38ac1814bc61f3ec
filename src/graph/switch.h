/* Switching between a handle and the children of its plans, by submitting steps that move the value.
 *
 * A handle has either one exclusive plan or any number of shared ones. Every plan above an exclusive plan is
 * exclusive, and every plan below an idle one is idle. So one look at a handle tells whether it can be used.
 */
#ifndef GRAPH_SWITCH_H
#define GRAPH_SWITCH_H

#include "graph/arrange.h"

static inline struct plan *plan_of(struct link *link)
{
	return container_of(link, struct plan, sibling);
}

/* Gives a new plan to its parent. The children inherit its consistency, reduction methods and write-through.
 */
void switch_adopt(struct batch *batch, struct plan *plan);
/* Frees a plan, its children and all below them, after giving the value to the parent if asked. */
void switch_dissolve(struct batch *batch, struct plan *plan, bool keep_value);

/* Puts a plan in a state, and the plans above, beside and below it in states that go with that. */
void switch_plan(struct batch *batch, struct plan *plan, enum plan_state state);
/* Makes a handle hold the value: to be written if `alone`, else to be read. */
void switch_to(struct batch *batch, handle_t *handle, bool alone);
bool switch_is_at(const handle_t *handle, bool alone);

#endif
