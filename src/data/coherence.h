/* Giving a task, or the program, up-to-date replicas of its data.
 *
 * The graph lets an access start once the conflicting ones before it have been enqueued. What is still
 * running on a device shows here as fences: a reader waits for its replica's, and a writer for every use of
 * the handle. A kernel lane of the same device waits in its stream, and anybody else on the host. */
#ifndef DATA_COHERENCE_H
#define DATA_COHERENCE_H

#include "data/handle.h"

/* Values of an access's `node`, beside node numbers. */
enum { ACCESS_LOCAL = -1, ACCESS_NO_DATA = -2 };

enum access_flags {
	ACCESS_REPEAT = 1 << 0,     /* an earlier access of the same job stands for it in the graph */
	ACCESS_EXCLUDES = 1 << 1,   /* it must hold the handle against conflicting accesses */
	ACCESS_TICKETLESS = 1 << 2, /* it has no place in the handle's order */
	ACCESS_WRITES = 1 << 3,     /* it, or a repeat of it, writes */
	ACCESS_COUNTED = 1 << 4,    /* it has a ticket and is not anonymous: see graph/guard.h */
	ACCESS_ORDERED = 1 << 5,    /* it takes a ticket even if the program asked for none */
};

struct access {
	handle_t *handle;
	uint32_t ticket;
	uint16_t mode;
	uint8_t flags;
	int8_t node;
};

/* Where a job's accesses are served. Zeroed, it holds nothing. */
struct place {
	uint16_t slot; /* chooses the private buffers: one for each kernel lane of each worker */
	uint8_t node;
	bool pinned;
};

struct claim {
	struct access *accesses;
	unsigned count;
	struct place *place;
	struct lane *lane; /* if set, waits on this lane's device go into its stream */
	bool prefetch;     /* it is enough that the copies have started */
	bool in_order;     /* the device takes its jobs whether or not it has their data */

	/* Results. */
	struct fence wait;
	handle_t *culprit;
};

/* Pins, allocates and fetches. Returns 0 once the work may start, or -EINPROGRESS: call again when `wait` has
 * passed. Otherwise nothing stays pinned, and it returns -ENOMEM if the data can never fit, -ENODEV if the
 * node has failed, -ENODATA for a read of data with no value, or the error that destroyed the value. */
int data_prepare(struct claim *claim);
/* Records the work, which ends at `done`, and unpins. */
void data_commit(const struct claim *claim, struct fence done);
/* Unpins without a change. */
void data_abandon(const struct claim *claim);
/* Marks what the accesses would have written as lost. */
void data_lose(const struct claim *claim, int error);

/* A prepared access's node, and its interface there; null if it needs no data. */
static inline int access_node(const struct access *access, const struct place *place)
{
	return access->node == ACCESS_LOCAL ? place->node : access->node;
}
void *access_interface(const struct access *access, const struct place *place);

/* Whether a prepared access is a REDUX one whose buffer has yet to be initialised. */
bool access_starts_contribution(const struct access *access, const struct place *place);

/* The interface in main RAM if a CPU worker can use it in that mode with no coherence, else null. */
static inline void *handle_direct(const handle_t *handle, unsigned mode)
{
	void *direct = load_acquire(&handle->progress.direct);
	return likely(direct) || mode != STARPU_R || !load_acquire(&handle->progress.readable)
		       ? direct
		       : handle->host.interface;
}

/* Whether a CPU worker can use the data, contributions included, without preparing or committing it. */
bool data_is_direct(const struct claim *claim);

/* The bytes that the accesses need on a node at once. */
size_t data_footprint_bytes(const struct claim *claim, unsigned node);

/* The steps below need the handle's turn in the graph: as a writer for the first two, else as a reader. */

/* Makes the handle ready to be freed, first copying its value home if asked. Returns as data_prepare does. */
int data_settle(handle_t *handle, bool write_back, struct fence *wait);
/* Drops the value, and if asked the replicas that no device is using. */
void data_discard(handle_t *handle, bool free_replicas);
/* Sends the value home, and unless tasks are waiting for it makes its replicas the first to be evicted.
 * Returns the node that has the copy to make, or NO_NODE. */
int data_retire(handle_t *handle);

/* Under the data lock: leaves the handle with no value, and `lost` as the reason if that is not 0. */
void handle_drop_value(handle_t *handle, int lost);
/* Under the data lock, when main RAM has the only valid replica: lets CPU workers skip coherence if they may.
 */
void handle_allow_direct(handle_t *handle);

/* Starts the copies home that have become possible on a node. */
void data_flush_homeward(unsigned node);

#endif
