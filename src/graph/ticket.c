#include "graph/ticket.h"

static uint64_t with_awaited(uint64_t word, uint32_t awaited)
{
	return word >> 32 << 32 | awaited;
}

/* Heap keys do not wrap: they extend a ticket to 64 bits by its distance from one that is already there. */
static uint64_t key_for(const struct heap *waiters, uint32_t ticket)
{
	if (!waiters->root)
		return (UINT64_C(1) << 40) + ticket;
	return waiters->root->key + (uint64_t)(int64_t)(int32_t)(ticket - (uint32_t)waiters->root->key);
}

bool ticket_await(const struct access *access, struct heap_node *waiter)
{
	struct progress *progress = &access->handle->progress;
	spin_lock(&progress->lock);
	uint64_t key = key_for(&progress->waiters, access->ticket);
	bool least = !progress->waiters.root || key < progress->waiters.root->key;
	uint64_t word = load_acquire(&progress->word);
	bool waits = false;
	while ((waits = !ticket_reached((uint32_t)(word >> 32), access->ticket)) && least &&
	       !atomic_compare_exchange_weak(&progress->word, &word,
					     with_awaited(word, ticket_awaited(access->ticket))))
		;
	if (waits)
		heap_push(&progress->waiters, waiter, key);
	spin_unlock(&progress->lock);
	return waits;
}

struct heap_node *ticket_pop_waiters(handle_t *handle)
{
	struct progress *progress = &handle->progress;
	struct heap *waiters = &progress->waiters;
	struct heap_node *first = NULL;
	struct heap_node **end = &first;
	spin_lock(&progress->lock);
	uint64_t word = load_acquire(&progress->word);
	do {
		uint32_t done = (uint32_t)(word >> 32);
		for (; waiters->root && ticket_reached(done, (uint32_t)waiters->root->key);
		     end = &(*end)->sibling)
			*end = heap_pop(waiters);
	} while (!atomic_compare_exchange_weak(
		&progress->word, &word,
		with_awaited(word, waiters->root ? ticket_awaited((uint32_t)waiters->root->key) : 0)));
	spin_unlock(&progress->lock);
	return first;
}
