/* Handles that are spread over ranks: who owns one, who has a copy, and who has contributed to it.
 *
 * This is the state of submission, not of execution: it says what will be so once the transfers started so
 * far have ended. Ranks keep it alike by making the same calls. One thread at a time may submit on a handle.
 */
#ifndef MPI_SPREAD_H
#define MPI_SPREAD_H

#include "mpi/transfer.h"

enum { NO_OWNER = -1, NO_TAG = -1 };

struct spread {
	struct handle_hooks hooks;
	int owner;
	bool shared;   /* the owner has sent its value to some rank, or this rank has received it */
	bool reducing; /* ranks other than the owner hold contributions */
	bool listed;
	int64_t tag;
	const struct group *group; /* that of the last copy or contribution */
	handle_t *handle;
	struct link link;
	/* Two sets of ranks: those with a copy, where the owner and that rank know it; and the contributors.
	 */
	uint64_t sets[];
};

enum rank_set { HAVE_COPY, CONTRIBUTORS };

static inline struct spread *spread_of(const handle_t *handle)
{
	return (struct spread *)(void *)handle->spread;
}

/* Both end the job unless the handle is registered; the second, unless it has an owner too. */
struct spread *spread_make(handle_t *handle, const char *call);
struct spread *spread_owned(handle_t *handle, const char *call);
bool spread_has(const struct spread *spread, enum rank_set set, int rank);
void spread_add(struct spread *spread, enum rank_set set, int rank);
void spread_clear(struct spread *spread, enum rank_set set);
/* Calls a function on the handles last used with `group`, or with any if it is null, that pass a test. */
void spreads_visit(const struct group *group, bool (*test)(const struct spread *),
		   void (*visit)(struct spread *));

/* The part of the order for a transfer between two ranks that falls to this one, which must be one of them.
 */
static inline struct order spread_order(const struct spread *spread, const struct group *group, int from,
					int to)
{
	bool sends = from == group->me;
	return (struct order){sends ? SEND : RECEIVE, spread->handle, group,
			      sends ? to : from,      spread->tag,    .priority = 0};
}

/* cache.c */

void cache_start(void);
void cache_stop(void);
/* Whether this rank must take part in a transfer for `rank` to have the value; it is then noted as done. */
bool cache_needs_transfer(struct spread *spread, const struct group *group, int rank);
/* Forgets all copies. */
void cache_flush(struct spread *spread);
/* Lets go of the memory of a value that this rank does not own. */
void cache_drop_value(struct spread *spread);

/* reduce.c */

/* Notes that a task on `rank` is about to contribute. */
int reduction_join(struct spread *spread, const struct group *group, int rank, int priority,
		   const char *call);
/* Combines the contributions, if there are any. */
void reduction_finish(struct spread *spread, int priority);
void reductions_finish(const struct group *group);

#endif
