/* The linked lists of lists.c, and summing one, on the host or on a CUDA device. */
#ifndef LISTS_H
#define LISTS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#define C_LINKAGE extern "C"
#else
#define ANYWHERE
#define C_LINKAGE
#endif

/* A copy is at another address, so it needs the link as an index too; 0 ends the list. */
struct node {
	const struct node *next;
	uint32_t next_index, value;
};

ANYWHERE static inline uint32_t sum_list(const struct node *nodes, size_t head, int by_pointer)
{
	uint32_t sum = 0;
	for (const struct node *node = &nodes[head]; node;) {
		sum += node->value;
		node = by_pointer ? node->next : node->next_index ? &nodes[node->next_index] : NULL;
	}
	return sum;
}

C_LINKAGE void sum_lists_on_cuda(const struct node *nodes, uint32_t *sums, size_t count, int by_pointer);

#endif
