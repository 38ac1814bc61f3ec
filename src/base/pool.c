#include "base/pool.h"

#include <pthread.h>

THREAD_LOCAL struct magazine *pool_magazines[POOL_CLASSES + 1];

/* The first line of each block of objects links it here, so that leak checkers see the pool as one whole. */
struct block {
	struct block *next;
};

static struct {
	struct spinlock lock;
	struct magazine *loaded[POOL_CLASSES + 1];
	struct magazine *empty;
	struct block *blocks;
} depot;

static pthread_key_t thread_exit;

static void deposit(struct magazine *magazine, size_t lines)
{
	if (!magazine)
		return;
	spin_lock(&depot.lock);
	struct magazine **stack = magazine->count ? &depot.loaded[lines] : &depot.empty;
	magazine->next = *stack;
	*stack = magazine;
	spin_unlock(&depot.lock);
}

static struct magazine *withdraw(struct magazine **stack)
{
	spin_lock(&depot.lock);
	struct magazine *magazine = *stack;
	if (magazine)
		*stack = magazine->next;
	spin_unlock(&depot.lock);
	return magazine;
}

static void return_magazines(void *unused)
{
	(void)unused;
	for (size_t lines = 0; lines <= POOL_CLASSES; lines++) {
		deposit(pool_magazines[lines], lines);
		pool_magazines[lines] = NULL;
	}
}

__attribute__((constructor)) static void watch_thread_exits(void)
{
	pthread_key_create(&thread_exit, return_magazines);
}

__attribute__((destructor)) static void ignore_thread_exits(void)
{
	pthread_key_delete(thread_exit);
}

static void exchange(struct magazine *magazine, size_t lines)
{
	if (!pool_magazines[lines])
		pthread_setspecific(thread_exit, pool_magazines);
	deposit(pool_magazines[lines], lines);
	pool_magazines[lines] = magazine;
}

static struct magazine *empty_magazine(void)
{
	struct magazine *magazine = withdraw(&depot.empty);
	return magazine ? magazine : calloc(1, sizeof *magazine);
}

static struct magazine *new_objects(size_t lines)
{
	struct magazine *magazine = empty_magazine();
	struct block *block =
		magazine ? aligned_alloc(POOL_GRAIN, (1 + MAGAZINE_SIZE * lines) * POOL_GRAIN) : NULL;
	if (!block) {
		deposit(magazine, lines);
		return NULL;
	}
	spin_lock(&depot.lock);
	block->next = depot.blocks;
	depot.blocks = block;
	spin_unlock(&depot.lock);
	for (size_t i = MAGAZINE_SIZE; i-- > 0;)
		magazine->objects[magazine->count++] = (char *)block + (1 + i * lines) * POOL_GRAIN;
	return magazine;
}

void *pool_allocate_slowly(size_t lines)
{
	if (!pool_serves(lines))
		return aligned_alloc(POOL_GRAIN, lines * POOL_GRAIN);
	struct magazine *magazine = withdraw(&depot.loaded[lines]);
	if (!magazine && !(magazine = new_objects(lines)))
		return NULL;
	exchange(magazine, lines);
	return magazine->objects[--magazine->count];
}

void pool_free_slowly(void *object, size_t lines)
{
	if (!pool_serves(lines)) {
		free(object);
		return;
	}
	/* With no memory for a magazine the object is only lost to reuse: its block is still on the list. */
	struct magazine *magazine = empty_magazine();
	if (!magazine)
		return;
	magazine->objects[magazine->count++] = object;
	exchange(magazine, lines);
}
