/* The order of accesses to one handle.
 *
 * Submission counts the accesses issued, and gives each a ticket: the count that must be done before it
 * starts. A write's ticket is all that came before. A run of reads, of commuting writes or of reductions
 * shares the ticket of its first. No access ends before its ticket is met, so "done >= ticket" means that all
 * earlier runs are over. Submitters thus never touch what workers write, and tickets may be presented in any
 * order, by any thread.
 *
 * A handle's progress word holds `done` in its upper half. While jobs wait, its lower half holds the least of
 * their tickets, shifted left and with the low bit set. Then:
 * - No wake is lost. A waiter publishes its ticket by compare-and-swap on the word, so either that sees the
 * ticket met, or the addition that meets it sees the ticket.
 * - `done` grows by one, so exactly one addition lands on the published ticket. That thread pops every waiter
 *   that is met, and publishes the next ticket by compare-and-swap, popping again if `done` has moved.
 * - That thread may still use the handle, which cannot be freed while it has waiters. Any other thread
 * touches nothing after its addition. Additions release and loads acquire, and all are on one word, so a job
 * sees the writes of every earlier one. Counts wrap; fewer than 2^30 accesses to a handle may be outstanding.
 */
#ifndef GRAPH_TICKET_H
#define GRAPH_TICKET_H

#include "data/coherence.h"

static inline bool ticket_reached(uint32_t done, uint32_t ticket)
{
	return (int32_t)(done - ticket) >= 0;
}

static inline bool ticket_is_met(const struct access *access)
{
	return ticket_reached(handle_done(access->handle), access->ticket) ||
	       (access->flags & (ACCESS_REPEAT | ACCESS_TICKETLESS));
}

static inline uint32_t ticket_awaited(uint32_t ticket)
{
	return ticket << 1 | 1;
}

/* Parks a waiter and returns true, unless the ticket is met by now. */
bool ticket_await(const struct access *access, struct heap_node *waiter);
struct heap_node *ticket_pop_waiters(handle_t *handle);

/* Ends an access. Returns the waiters that this frees, linked by `sibling`. */
static inline struct heap_node *ticket_return(const struct access *access)
{
	if (unlikely(access->flags & (ACCESS_REPEAT | ACCESS_TICKETLESS)))
		return NULL;
	uint64_t word = atomic_fetch_add_explicit(&access->handle->progress.word, UINT64_C(1) << 32,
						  memory_order_acq_rel);
	uint32_t done = (uint32_t)(word >> 32) + 1;
	return unlikely((uint32_t)word == ticket_awaited(done)) ? ticket_pop_waiters(access->handle) : NULL;
}

#endif
