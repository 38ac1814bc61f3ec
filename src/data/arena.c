#include "data/arena.h"

#include <search.h>
#include <stdlib.h>

enum { ALIGNMENT = 256, SMALLEST_SLAB = 2 << 20, LARGEST_SLAB = 256 << 20, SLABS_SEARCHED = 8 };

struct slab {
	uintptr_t base;
	size_t span; /* of addresses: 1 if the base is opaque */
	size_t block_size;
	struct link link; /* in its class, while it has room */
	uint32_t block_count, free_count;
	uint32_t free_blocks[];
};

static int by_address(const void *left, const void *right)
{
	const struct slab *a = left;
	const struct slab *b = right;
	return a->base + a->span <= b->base ? -1 : b->base + b->span <= a->base;
}

static unsigned step_shift(size_t size)
{
	return 63 - (unsigned)__builtin_clzll(size - 1) - 3;
}

/* Each doubling of size has eight classes. */
static struct arena_class *class_of(struct arena *arena, size_t size)
{
	unsigned shift = step_shift(size);
	return &arena->classes[shift * ARENA_STEPS + ((size - 1) >> shift) % ARENA_STEPS];
}

/* Small blocks take their class's largest size, so that they share slabs. Large ones waste nothing. */
static size_t block_size_for(size_t size)
{
	size_t unit = size > ALIGNMENT * ARENA_STEPS && size < SMALLEST_SLAB ? (size_t)1 << step_shift(size)
									     : ALIGNMENT;
	return size ? (size + unit - 1) / unit * unit : unit;
}

static size_t bytes_of(const struct slab *slab)
{
	return slab->block_count * slab->block_size;
}

static void drop(struct arena *arena, struct slab *slab)
{
	struct arena_class *class = class_of(arena, slab->block_size);
	if (slab->free_count)
		list_remove(&class->with_room, &slab->link);
	class->reserved -= bytes_of(slab);
	arena->reserved -= bytes_of(slab);
	arena->idle -= slab->free_count == slab->block_count ? bytes_of(slab) : 0;
	tdelete(slab, &arena->slabs, by_address);
	arena->give_back(arena->owner, slab->base);
	free(slab);
}

static void drop_idle(struct arena *arena)
{
	for (size_t i = 0; i < ARENA_CLASSES && arena->idle; i++)
		for (struct link *link = arena->classes[i].with_room.first; link;) {
			struct slab *slab = container_of(link, struct slab, link);
			link = link->next;
			if (slab->free_count == slab->block_count)
				drop(arena, slab);
		}
}

static struct slab *add_slab(struct arena *arena, size_t block_size, size_t count)
{
	struct slab *slab = malloc(sizeof *slab + count * sizeof slab->free_blocks[0]);
	uintptr_t base = slab ? arena->take(arena->owner, count * block_size) : 0;
	if (base) {
		*slab = (struct slab){.base = base,
				      .span = arena->divisible ? count * block_size : 1,
				      .block_size = block_size,
				      .block_count = (uint32_t)count};
		if (!tsearch(slab, &arena->slabs, by_address)) {
			arena->give_back(arena->owner, base);
			base = 0;
		}
	}
	if (!base) {
		free(slab);
		return NULL;
	}
	for (size_t block = count; block-- > 0;)
		slab->free_blocks[slab->free_count++] = (uint32_t)block;
	struct arena_class *class = class_of(arena, block_size);
	list_prepend(&class->with_room, &slab->link);
	class->reserved += bytes_of(slab);
	arena->reserved += bytes_of(slab);
	arena->idle += bytes_of(slab);
	return slab;
}

/* A new slab doubles what its class holds. Idle slabs of other sizes go first if they are many or in the way.
 */
static struct slab *grow(struct arena *arena, size_t block_size)
{
	if (arena->reserved + block_size > arena->limit || arena->idle > LARGEST_SLAB + arena->reserved / 2)
		drop_idle(arena);
	size_t wanted = class_of(arena, block_size)->reserved;
	wanted = wanted < SMALLEST_SLAB ? SMALLEST_SLAB : wanted > LARGEST_SLAB ? LARGEST_SLAB : wanted;
	size_t room = arena->reserved < arena->limit ? arena->limit - arena->reserved : 0;
	size_t count = arena->divisible ? (wanted < room ? wanted : room) / block_size : 1;
	struct slab *slab = add_slab(arena, block_size, count ? count : 1);
	if (slab)
		return slab;
	drop_idle(arena);
	return add_slab(arena, block_size, 1);
}

static struct slab *find_room(struct arena *arena, size_t block_size)
{
	struct link *link = class_of(arena, block_size)->with_room.first;
	for (unsigned i = 0; link && i < SLABS_SEARCHED; i++, link = link->next)
		if (container_of(link, struct slab, link)->block_size >= block_size)
			return container_of(link, struct slab, link);
	return grow(arena, block_size);
}

uintptr_t arena_allocate(struct arena *arena, size_t size)
{
	if (size > SIZE_MAX / 2)
		return 0;
	uintptr_t block = 0;
	pthread_mutex_lock(&arena->lock);
	struct slab *slab = find_room(arena, block_size_for(size));
	if (slab) {
		arena->idle -= slab->free_count == slab->block_count ? bytes_of(slab) : 0;
		block = slab->base + slab->free_blocks[--slab->free_count] * slab->block_size;
		if (!slab->free_count)
			list_remove(&class_of(arena, slab->block_size)->with_room, &slab->link);
	}
	pthread_mutex_unlock(&arena->lock);
	return block;
}

bool arena_free(struct arena *arena, uintptr_t block)
{
	pthread_mutex_lock(&arena->lock);
	struct slab **found = tfind(&(struct slab){.base = block, .span = 1}, &arena->slabs, by_address);
	if (found) {
		struct slab *slab = *found;
		if (!slab->free_count)
			list_prepend(&class_of(arena, slab->block_size)->with_room, &slab->link);
		slab->free_blocks[slab->free_count++] = (uint32_t)((block - slab->base) / slab->block_size);
		arena->idle += slab->free_count == slab->block_count ? bytes_of(slab) : 0;
	}
	pthread_mutex_unlock(&arena->lock);
	return found;
}

void arena_trim(struct arena *arena, size_t keep)
{
	pthread_mutex_lock(&arena->lock);
	if (arena->idle > keep)
		drop_idle(arena);
	pthread_mutex_unlock(&arena->lock);
}

void arena_clear(struct arena *arena)
{
	while (arena->slabs)
		drop(arena, *(struct slab **)arena->slabs);
}
