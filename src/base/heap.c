#include "base/heap.h"

static struct heap_node *meld(struct heap_node *a, struct heap_node *b)
{
	if (!a || !b)
		return a ? a : b;
	struct heap_node *parent = b->key < a->key ? b : a;
	struct heap_node *child = parent == a ? b : a;
	child->sibling = parent->child;
	parent->child = child;
	return parent;
}

void heap_push(struct heap *heap, struct heap_node *node, uint64_t key)
{
	*node = (struct heap_node){.key = key};
	if (heap->newest && key >= heap->newest->key)
		meld(heap->newest, node);
	else
		heap->root = meld(heap->root, node);
	heap->newest = node;
}

/* Melds siblings in pairs from the left, then the pairs from the right. */
static struct heap_node *meld_siblings(struct heap_node *first)
{
	struct heap_node *pairs = NULL;
	while (first) {
		struct heap_node *second = first->sibling;
		struct heap_node *rest = second ? second->sibling : NULL;
		struct heap_node *pair = meld(first, second);
		pair->sibling = pairs;
		pairs = pair;
		first = rest;
	}
	struct heap_node *root = NULL;
	while (pairs) {
		struct heap_node *pair = pairs;
		pairs = pair->sibling;
		pair->sibling = NULL;
		root = meld(pair, root);
	}
	return root;
}

struct heap_node *heap_pop(struct heap *heap)
{
	struct heap_node *least = heap->root;
	if (!least)
		return NULL;
	heap->root = meld_siblings(least->child);
	if (heap->newest == least)
		heap->newest = NULL;
	return least;
}

struct heap_node *heap_pop_until(struct heap *heap, uint64_t most)
{
	struct heap_node *first = NULL;
	for (struct heap_node **end = &first; heap->root && heap->root->key <= most; end = &(*end)->sibling)
		*end = heap_pop(heap);
	return first;
}
