/* Where replicas are allocated, and which of them give way. */
#include "data/replica.h"

#include "data/copy.h"
#include <errno.h>

/* One search for a victim looks at this many replicas that it cannot yet free, and starts this many saves. */
enum { VICTIMS_SEARCHED = 16, SAVES_STARTED = 2 };

struct fence handle_busy_until(handle_t *handle)
{
	uint16_t kept = 0;
	for (unsigned i = 0; i < handle->use_count; i++)
		if (!fence_passed(handle->uses[i]))
			handle->uses[kept++] = handle->uses[i];
	handle->use_count = kept;
	return kept ? handle->uses[kept - 1] : (struct fence){0};
}

/* A lane runs in order, so its latest operation stands for all the earlier ones. */
void handle_note_use(handle_t *handle, struct fence fence)
{
	if (!fence.lane)
		return;
	for (unsigned i = 0; i < handle->use_count; i++)
		if (handle->uses[i].lane == fence.lane) {
			if (fence.number > handle->uses[i].number)
				handle->uses[i] = fence;
			return;
		}
	if (handle->use_count == handle->use_capacity) {
		handle->use_capacity = (uint16_t)(2 * handle->use_capacity + 2);
		handle->uses = or_die(reallocarray(handle->uses, handle->use_capacity, sizeof fence));
	}
	handle->uses[handle->use_count++] = fence;
}

void replica_rank(struct replica *replica, bool keep)
{
	struct list *evictable = &nodes[replica->node].evictable;
	if (!replica->owned)
		return;
	list_remove(evictable, &replica->order);
	list_insert_after(evictable, keep ? evictable->last : NULL, &replica->order);
}

void replica_keep_away(struct replica *replica)
{
	struct node *node = &nodes[replica->node];
	if (!replica->going_home)
		return;
	list_remove(&node->homeward, &replica->homeward);
	replica->going_home = false;
	store_relaxed(&node->has_homeward, node->homeward.first != NULL);
}

void replica_send_home(struct replica *replica)
{
	struct node *node = &nodes[replica->node];
	replica_keep_away(replica);
	replica->going_home = true;
	replica->homeward_write = load_relaxed(&replica->handle->submission.last_write);
	list_append(&node->homeward, &replica->homeward);
	atomic_store(&node->has_homeward, true);
}

static void own(struct replica *replica)
{
	replica->allocated = replica->owned = true;
	list_append(&nodes[replica->node].evictable, &replica->order);
}

void replica_become_view(struct replica *replica, struct replica *backing)
{
	replica->backing = backing;
	backing->views++;
	own(replica);
}

void replica_free(struct replica *replica)
{
	replica_keep_away(replica);
	if (!replica->owned || replica->views)
		return;
	list_remove(&nodes[replica->node].evictable, &replica->order);
	if (replica->backing)
		replica->backing->views--;
	else if (replica->handle->ops->free_data_on_node)
		replica->handle->ops->free_data_on_node(replica->interface, replica->node);
	replica->handle->bound_for &= ~node_bit(replica->node);
	if (load_relaxed(&replica->handle->progress.last_writer) == replica->node)
		store_relaxed(&replica->handle->progress.last_writer, STARPU_MAIN_RAM);
	replica->allocated = replica->valid = replica->owned = false;
	replica->ready = (struct fence){0};
	replica->backing = NULL;
}

static bool is_only_copy(struct replica *replica)
{
	for (unsigned node = 0; node < node_count; node++)
		if (node != replica->node && replica_usable(replica_on(replica->handle, node)))
			return false;
	return replica_usable(replica);
}

/* The replica on the handle's own disk, else on the first that has room; null if there is none. */
static struct replica *refuge_on_disk(handle_t *handle, struct fence *wait)
{
	if (handle->home != NO_NODE && node_is_disk((unsigned)handle->home))
		return replica_on(handle, (unsigned)handle->home);
	if (load_relaxed(&handle->in_core) || !handle->ops->copy_methods ||
	    !handle->ops->copy_methods->any_to_any)
		return NULL;
	for (unsigned node = 1; node < node_count; node++) {
		struct replica *replica =
			node_is_disk(node) && !node_failed(node) ? replica_make(handle, node) : NULL;
		if (replica && replica_allocate(replica, wait) != -ENOMEM)
			return replica;
		nodes[node].refused |= replica != NULL;
	}
	return NULL;
}

/* For a value on its way through. Room that others have pinned will be free again, so it is worth waiting
 * for. */
static int allocate_in_passing(struct replica *replica, struct fence *wait)
{
	const struct node *node = &nodes[replica->node];
	int status = replica_allocate(replica, wait);
	bool held = node->pins && node->limit != SIZE_MAX && replica->handle->size <= node->limit;
	return status == -ENOMEM && held ? -EINPROGRESS : status;
}

/* Starts to copy an only copy one level down: from a device to main RAM, or from there to a disk. */
static int save(struct replica *replica, struct fence *wait)
{
	handle_t *handle = replica->handle;
	struct replica *refuge = replica == &handle->host ? refuge_on_disk(handle, wait) : &handle->host;
	if (!refuge || node_is_disk(replica->node) || node_failed(refuge->node))
		return -EBUSY;
	int status = allocate_in_passing(refuge, wait);
	status = status ? status : replica_fetch(refuge, wait);
	return status && status != -EINPROGRESS ? -EBUSY : status;
}

bool replica_can_evict(const struct replica *replica)
{
	return replica->owned && !replica->pins && !replica->views &&
	       replica->interface != load_relaxed(&replica->handle->progress.direct);
}

int replica_evict(struct replica *replica, struct fence *wait)
{
	if (!replica_can_evict(replica))
		return -EBUSY;
	int status = is_only_copy(replica) ? save(replica, wait) : 0;
	if (status)
		return status;
	*wait = handle_busy_until(replica->handle);
	/* The copy that saves the value may have been written off meanwhile. */
	if (wait->lane || is_only_copy(replica))
		return -EINPROGRESS;
	replica_free(replica);
	return 0;
}

int evict_one(unsigned node, struct fence *wait)
{
	unsigned searched = 0;
	unsigned saves = 0;
	int status = -ENOMEM;
	/* Without a limit CPU workers use main RAM directly, and hold no pins. */
	if (nodes[node].limit == SIZE_MAX)
		return status;
	for (struct link *link = nodes[node].evictable.first; link && searched < VICTIMS_SEARCHED;
	     link = link->next) {
		struct replica *victim = container_of(link, struct replica, order);
		if (!replica_can_evict(victim))
			continue;
		bool dirty = is_only_copy(victim);
		struct fence fence = {0};
		int result = dirty && saves == SAVES_STARTED ? -EINPROGRESS : replica_evict(victim, &fence);
		if (!result) {
			victim->displaced = handle_outstanding(victim->handle);
			observe_moment(TRACE_EVICT, node, victim->handle->submission.number,
				       victim->handle->size);
			return 0;
		}
		if (result != -EINPROGRESS)
			continue;
		searched++;
		saves += dirty && saves < SAVES_STARTED;
		if (status != -EINPROGRESS || (fence.lane && (!wait->lane || fence.time < wait->time)))
			*wait = fence;
		status = -EINPROGRESS;
	}
	return status;
}

int replica_allocate(struct replica *replica, struct fence *wait)
{
	if (replica->allocated)
		return 0;
	const struct starpu_data_interface_ops *ops = replica->handle->ops;
	if (!ops->allocate_data_on_node)
		return -ENOMEM;
	while (ops->allocate_data_on_node(replica->interface, replica->node) < 0) {
		int status = evict_one(replica->node, wait);
		if (status)
			return status;
	}
	own(replica);
	return 0;
}

int replica_fetch(struct replica *replica, struct fence *wait)
{
	if (replica_usable(replica))
		return 0;
	if (node_failed(replica->node))
		return -ENODEV;
	handle_t *handle = replica->handle;
	struct replica *source = copy_source(handle, replica->node);
	if (!source)
		return -EIO;
	if (!copy_is_direct(handle, source->node, replica->node)) {
		source = &handle->host;
		int status = allocate_in_passing(source, wait);
		status = status ? status : replica_fetch(source, wait);
		if (status)
			return status;
	}
	return copy_start(source, replica, wait);
}
