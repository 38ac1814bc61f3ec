/* Allocating, filling and evicting one replica. Everything here runs under the data lock, and never blocks:
 * a step that must wait returns -EINPROGRESS with a fence, and is repeated from the start once that has
 * passed. A null fence then means that another user's pin is in the way, and to try again soon. */
#ifndef DATA_REPLICA_H
#define DATA_REPLICA_H

#include "data/handle.h"

/* Whether it holds the value, or will once its `ready` fence passes. */
static inline bool replica_usable(const struct replica *replica)
{
	return replica && replica->valid && !node_failed(replica->node) && !fence_lost(replica->ready);
}

/* Evicts others as needed. Returns 0, -EINPROGRESS, or -ENOMEM if no eviction can make room. */
int replica_allocate(struct replica *replica, struct fence *wait);
/* Makes an unallocated replica, whose interface now points into `backing`, an evictable view of that. */
void replica_become_view(struct replica *replica, struct replica *backing);
/* Gives back its memory if the runtime allocated that. */
void replica_free(struct replica *replica);
/* Starts the copies that make an allocated replica valid. Returns 0, -EINPROGRESS, -ENOMEM, -ENODEV if its
 * node has failed, or -EIO if no replica is left to copy from. */
int replica_fetch(struct replica *replica, struct fence *wait);
bool replica_can_evict(const struct replica *replica);
/* Frees it, saving the value elsewhere first if need be. Returns 0, -EINPROGRESS, or -EBUSY. */
int replica_evict(struct replica *replica, struct fence *wait);
/* Frees one replica on a node. Returns 0, -EINPROGRESS, or -ENOMEM if none can be. */
int evict_one(unsigned node, struct fence *wait);
/* Makes it the last to be evicted, or the first. */
void replica_rank(struct replica *replica, bool keep);

/* Has the value copied home once it is complete, unless a write is submitted meanwhile. */
void replica_send_home(struct replica *replica);
void replica_keep_away(struct replica *replica);

/* Adds a device operation to those that a write, or a free, must wait for. */
void handle_note_use(handle_t *handle, struct fence fence);
/* Forgets the operations that are over, and returns one that is not, or a fence that has passed. */
struct fence handle_busy_until(handle_t *handle);

static inline size_t lane_slot_count(void)
{
	return (size_t)machine.worker_count * LANES_PER_WORKER;
}

static inline size_t shadow_slot_count(void)
{
	return 2 * lane_slot_count();
}

#endif
