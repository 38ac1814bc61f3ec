/* Small objects that one thread allocates and another frees: jobs, tasks and handles.
 *
 * Each thread keeps a magazine of free objects for each size, and trades whole magazines with a shared depot.
 * A magazine is an array, so freeing writes nothing into the object, and allocating can fetch the lines of
 * the objects that come next. Memory stays in the pool for the life of the process. */
#ifndef BASE_POOL_H
#define BASE_POOL_H

#include "base/sync.h"
#include <stdlib.h>

enum { POOL_GRAIN = 64, POOL_CLASSES = 12, MAGAZINE_SIZE = 126, POOL_LOOKAHEAD = 6 };

struct magazine {
	struct magazine *next;
	unsigned count;
	void *objects[MAGAZINE_SIZE];
};

extern THREAD_LOCAL struct magazine *pool_magazines[POOL_CLASSES + 1];

/* An object's size in cache lines. Objects of more than POOL_CLASSES lines come from the C library. */
static inline size_t pool_lines(size_t size)
{
	return (size + POOL_GRAIN - 1) / POOL_GRAIN;
}

static inline bool pool_serves(size_t lines)
{
#ifdef __SANITIZE_ADDRESS__
	return lines == 0; /* so that the sanitizer sees each object's lifetime */
#else
	return lines <= POOL_CLASSES;
#endif
}

void *pool_allocate_slowly(size_t lines);
void pool_free_slowly(void *object, size_t lines);

/* Returns uninitialised memory on a line boundary, or null. */
static inline void *pool_allocate(size_t size)
{
	size_t lines = pool_lines(size);
	struct magazine *magazine = pool_serves(lines) ? pool_magazines[lines] : NULL;
	if (unlikely(!magazine || !magazine->count))
		return pool_allocate_slowly(lines);
	unsigned top = --magazine->count;
	if (top >= POOL_LOOKAHEAD)
		for (size_t line = 0; line < lines; line++)
			prefetch_owned((char *)magazine->objects[top - POOL_LOOKAHEAD] + line * POOL_GRAIN);
	return magazine->objects[top];
}

static inline void pool_free(void *object, size_t size)
{
	size_t lines = pool_lines(size);
	struct magazine *magazine = pool_serves(lines) ? pool_magazines[lines] : NULL;
	if (unlikely(!magazine || magazine->count == MAGAZINE_SIZE))
		pool_free_slowly(object, lines);
	else
		magazine->objects[magazine->count++] = object;
}

#endif
