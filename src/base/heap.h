/* An intrusive priority queue, least key first, that never allocates.
 *
 * It is a pairing heap. A key no less than the last one pushed hangs below that node, so keys that arrive in
 * order, as most do, form a chain and cost O(1) to push and to pop. Others cost O(log n) amortised. */
#ifndef BASE_HEAP_H
#define BASE_HEAP_H

#include <stddef.h>
#include <stdint.h>

struct heap_node {
	struct heap_node *child, *sibling;
	uint64_t key;
};

/* A zeroed heap is empty. */
struct heap {
	struct heap_node *root;
	struct heap_node *newest; /* the last node pushed, or null if it has been popped */
};

void heap_push(struct heap *heap, struct heap_node *node, uint64_t key);
/* Returns null if the heap is empty. */
struct heap_node *heap_pop(struct heap *heap);
/* Pops every key up to `most`, and returns them in order, linked by `sibling`. */
struct heap_node *heap_pop_until(struct heap *heap, uint64_t most);

#endif
