/* An allocator for memory that is slow to get: a device's, or pinned host memory.
 *
 * It takes slabs that grow with demand, cuts each into equal blocks, and keeps freed blocks for reuse. */
#ifndef DATA_ARENA_H
#define DATA_ARENA_H

#include "base/list.h"
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

enum { ARENA_STEPS = 8, ARENA_CLASSES = 64 * ARENA_STEPS };

struct arena {
	uintptr_t (*take)(void *owner, size_t size); /* returns 0 on failure */
	void (*give_back)(void *owner, uintptr_t base);
	void *owner;
	bool divisible; /* if not, each slab is one block and its base is opaque */
	size_t limit;   /* spare blocks never take the slabs past this */

	pthread_mutex_t lock;
	void *slabs;           /* a search tree, by address */
	size_t reserved, idle; /* bytes in all slabs, and in wholly free ones */
	struct arena_class {
		struct list with_room;
		size_t reserved;
	} classes[ARENA_CLASSES];
};

/* Returns a block aligned to 256 bytes, or 0. */
uintptr_t arena_allocate(struct arena *arena, size_t size);
/* Returns false if the block is not from this arena. */
bool arena_free(struct arena *arena, uintptr_t block);
/* Gives back the slabs that are wholly free, if they hold more than `keep` bytes. */
void arena_trim(struct arena *arena, size_t keep);
/* Gives back every slab. */
void arena_clear(struct arena *arena);

#endif
