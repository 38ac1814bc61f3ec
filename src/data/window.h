/* Where a dense child lies in its parent, in coordinates that hold for any replica of the parent.
 *
 * A filter runs once, when its arguments are known to be alive. A window, read off that one result, then
 * makes the child a view of any memory that the parent gets later. */
#ifndef DATA_WINDOW_H
#define DATA_WINDOW_H

#include "data/layout.h"

enum { WINDOW_RANK = 8 };

struct window {
	uint32_t start[WINDOW_RANK], length[WINDOW_RANK]; /* in each of the parent's dimensions */
	uint8_t dimension[WINDOW_RANK];                   /* the parent's, for each of the child's */
};

/* Takes two interfaces with memory on one node. Returns false unless the child is a box within the parent. */
bool window_find(struct window *window, const void *parent, const void *child);
/* Points a child's interface into its parent's on the same node. */
void window_apply(const struct window *window, const void *parent, void *child);
/* Whether the windows, in order, are slabs along one dimension that leave nothing of the parent out. */
bool windows_cover(const struct window *windows, unsigned count, const void *parent);

#endif
