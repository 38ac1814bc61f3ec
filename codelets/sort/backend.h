/* What each kind of worker does for the sort. */
#ifndef CODELETS_SORT_BACKEND_H
#define CODELETS_SORT_BACKEND_H

#include <orrery.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { SORT_ITEMS = 8, SORT_SPAN = 4 };

/* Keys where the running codelet has them: the part of a view that kernels need. */
struct sort_run {
	uint32_t *data;
	uintptr_t dev_handle;
	size_t offset;
	uint32_t count;
};

/* Fills `out` from key `first` of the merge of a and b. With a width, both are one array of sorted runs that
 * long, which are merged two by two. */
struct sort_merge {
	struct sort_run a, b, out;
	uint32_t first, width;
};

/* Sorts `keys`, using `spare`, and leaves the result in either. */
void sort_on_host(struct sort_run keys, struct sort_run spare, bool into_spare);
void sort_merge_on_host(const struct sort_merge *merge);

/* These enqueue kernels on the worker's stream. */
void sort_tiles_on_cuda(struct sort_run in, struct sort_run out);
void sort_merge_on_cuda(const struct sort_merge *merge);

#ifdef __cplusplus
}
#endif

#endif
