/* Queues of unfinished business, one for each peer, communicator, tag and kind. A queue exists only while it
 * holds something, so memory does not grow with the tags that a program has used. Only the courier uses them.
 */
#ifndef MPI_CHANNEL_H
#define MPI_CHANNEL_H

#include "mpi/session.h"

enum channel_kind {
	CHANNEL_SENDS,    /* not yet announced */
	CHANNEL_RECEIVES, /* not yet matched */
	CHANNEL_ARRIVALS, /* likewise */
};

struct address {
	int64_t tag;
	uint32_t context;
	int32_t peer;
};

/* The first of a queue stands for it in the table. */
struct queued {
	struct address address;
	enum channel_kind kind;
	struct queued *next, *last;
	struct queued *collision;
};

void channels_open(void);
void channels_close(void);

/* Appends an item whose address and kind are set. Returns whether it is the first. */
bool channel_push(struct queued *item);
/* Removes and returns the first item, or null. Its `next` is then the new first. */
struct queued *channel_pop(enum channel_kind kind, struct address address);
/* Calls a function on every item of one kind. */
void channels_visit(enum channel_kind kind, void (*visit)(struct queued *item, void *arg), void *arg);

#endif
