#include "data/coherence.h"

#include "data/replica.h"
#include <errno.h>

/* Below this size a copy home is quick enough to make on demand. */
enum { EARLY_WRITE_BACK_SIZE = 64 << 10 };

static bool is_private(const struct access *access)
{
	return access->mode & (STARPU_SCRATCH | STARPU_REDUX);
}

static bool has_data(const struct access *access)
{
	return access->node != ACCESS_NO_DATA && !access->handle->is_void;
}

static handle_t **shadow_of(const struct access *access, const struct place *place)
{
	return &access->handle->shadows[place->slot + (access->mode & STARPU_REDUX ? lane_slot_count() : 0)];
}

/* Whether the access needs the value of its own handle. */
static bool reads(const struct access *access)
{
	return (access->mode & STARPU_R) && !is_private(access);
}

/* Whether a pinned access needs a value in its replica: its handle's, or the contribution so far. */
static bool needs_value(const struct access *access, const struct place *place)
{
	return access->mode & STARPU_REDUX ? has_data(access) && (*shadow_of(access, place))->has_value
					   : reads(access);
}

bool access_starts_contribution(const struct access *access, const struct place *place)
{
	return (access->mode & STARPU_REDUX) && has_data(access) && !needs_value(access, place);
}

static bool writes(const struct access *access)
{
	return access->mode & (STARPU_W | STARPU_SCRATCH | STARPU_REDUX);
}

/* The replica that serves a prepared access, or null if it needs none. */
static struct replica *replica_for(const struct access *access, const struct place *place)
{
	if (!has_data(access))
		return NULL;
	handle_t *handle = is_private(access) ? *shadow_of(access, place) : access->handle;
	return replica_on(handle, (unsigned)access_node(access, place));
}

void *access_interface(const struct access *access, const struct place *place)
{
	struct replica *replica = replica_for(access, place);
	return replica ? replica->interface : access->handle->host.interface;
}

bool data_is_direct(const struct claim *claim)
{
	for (const struct access *access = claim->accesses; access < claim->accesses + claim->count;
	     access++) {
		const handle_t *handle = access->handle;
		if (is_private(access))
			handle = handle->shadows ? *shadow_of(access, claim->place) : NULL;
		if (access->node != ACCESS_LOCAL || !handle || !handle_direct(handle, access->mode))
			return false;
	}
	return !claim->place->pinned;
}

static bool make_replica(const struct access *access, const struct place *place)
{
	handle_t *handle = access->handle;
	if (is_private(access)) {
		if (!load_relaxed(&handle->shadows))
			store_release(&handle->shadows, calloc(shadow_slot_count(), sizeof(handle_t *)));
		if (!load_relaxed(&handle->shadows))
			return false;
		handle_t **shadow = shadow_of(access, place);
		if (!*shadow && !(*shadow = handle_create_like(handle)))
			return false;
		handle = *shadow;
	}
	return replica_make(handle, (unsigned)access_node(access, place));
}

static void set_pins(const struct claim *claim, bool pinned)
{
	if (claim->place->pinned == pinned)
		return;
	unsigned change = pinned ? 1 : UINT32_MAX;
	for (const struct access *access = claim->accesses; access < claim->accesses + claim->count;
	     access++) {
		struct replica *replica = replica_for(access, claim->place);
		if (!replica)
			continue;
		replica->pins += change;
		nodes[replica->node].pins += change;
		replica->handle->writers += writes(access) ? change : 0;
	}
	claim->place->pinned = pinned;
}

size_t data_footprint_bytes(const struct claim *claim, unsigned node)
{
	size_t bytes = 0;
	for (const struct access *access = claim->accesses; access < claim->accesses + claim->count; access++)
		if (has_data(access) && !(access->flags & ACCESS_REPEAT) &&
		    (access->handle->home != (int)node || is_private(access)) &&
		    access_node(access, claim->place) == (int)node)
			bytes += access->handle->size;
	return bytes;
}

/* A view keeps the whole of its parent's memory, which may be just what leaves no room for the rest. */
static bool evict_own_view(struct claim *claim)
{
	for (unsigned i = 0; i < claim->count; i++) {
		struct replica *replica = replica_for(&claim->accesses[i], claim->place);
		if (replica && replica->backing && replica_evict(replica, &claim->wait) != -EBUSY)
			return true;
	}
	return false;
}

/* All or nothing: a job that held part of its room while it waited could deadlock with another. */
static int allocate_all(struct claim *claim)
{
	const struct access *end = claim->accesses + claim->count;
	for (const struct access *access = claim->accesses; access < end; access++)
		if (has_data(access) && !make_replica(access, claim->place))
			return -ENOMEM;
	set_pins(claim, true);
	for (const struct access *access = claim->accesses; access < end; access++) {
		struct replica *replica = replica_for(access, claim->place);
		if (!replica || replica->allocated)
			continue;
		const struct node *node = &nodes[replica->node];
		bool fits = data_footprint_bytes(claim, replica->node) <= node->limit;
		int status = fits ? replica_allocate(replica, &claim->wait) : -ENOMEM;
		if (status) {
			set_pins(claim, false);
			claim->culprit = access->handle;
			return status == -ENOMEM && fits && (node->pins || evict_own_view(claim))
				       ? -EINPROGRESS
				       : status;
		}
	}
	return 0;
}

static int check_values(struct claim *claim)
{
	for (const struct access *access = claim->accesses; access < claim->accesses + claim->count;
	     access++) {
		handle_t *handle = access->handle;
		if (reads(access) && (handle->lost || (!handle->has_value && has_data(access)))) {
			claim->culprit = handle;
			return handle->lost ? handle->lost : -ENODATA;
		}
	}
	return 0;
}

/* For when main RAM's replica is valid and complete. Memory that the runtime owns could be evicted. */
static void allow_reading(handle_t *handle)
{
	if (!handle->host.owned)
		store_release(&handle->progress.readable, true);
}

/* Starts every copy that can start, even when an earlier one cannot yet. */
static int fetch_all(struct claim *claim)
{
	int status = 0;
	for (const struct access *access = claim->accesses; access < claim->accesses + claim->count;
	     access++) {
		struct replica *replica = replica_for(access, claim->place);
		if (!replica)
			continue;
		handle_t *handle = replica->handle;
		if (replica->node != STARPU_MAIN_RAM && load_relaxed(&handle->progress.direct)) {
			allow_reading(handle);
			store_relaxed(&handle->progress.direct, NULL);
		}
		if (!needs_value(access, claim->place))
			continue;
		if (replica->node == STARPU_MAIN_RAM)
			handle->sent_home = handle->stays_away = false;
		int result = replica_fetch(replica, &claim->wait);
		if (result && result != -EINPROGRESS) {
			claim->culprit = handle;
			return result;
		}
		status = status ? status : result;
	}
	return status;
}

/* The latest fence on each lane of a device that some work must follow in its stream. */
struct precedents {
	uint32_t lanes;
	struct fence fences[MOST_LANES];
};

static void add_precedent(struct precedents *precedents, struct fence fence)
{
	unsigned index = fence.lane->index;
	if (!(precedents->lanes >> index & 1) || fence.number > precedents->fences[index].number)
		precedents->fences[index] = fence;
	precedents->lanes |= 1U << index;
}

/* Goes through the fences that the work must follow, and stops at one that the host must wait for. */
static int await_fences(struct claim *claim, struct precedents *precedents)
{
	for (const struct access *access = claim->accesses; access < claim->accesses + claim->count;
	     access++) {
		struct replica *replica = replica_for(access, claim->place);
		handle_t *handle = replica ? replica->handle : access->handle;
		bool all_uses = writes(access) || !replica;
		const struct fence *fences = all_uses ? handle->uses : &replica->ready;
		bool local = claim->lane && replica && replica->node == claim->lane->device->node;
		for (unsigned i = 0; i < (all_uses ? handle->use_count : 1U); i++) {
			if (fence_passed(fences[i]))
				continue;
			if (!local || fences[i].lane->device != claim->lane->device) {
				claim->wait = fences[i];
				return -EINPROGRESS;
			}
			add_precedent(precedents, fences[i]);
		}
		/* The copy may have been written off since fetch_all looked. */
		if (replica && needs_value(access, claim->place) && !replica_usable(replica))
			return -EINPROGRESS;
	}
	return 0;
}

static void invalidate_others(handle_t *handle, const struct replica *kept)
{
	store_relaxed(&handle->progress.readable, false);
	for (unsigned node = 0; node < node_count; node++) {
		struct replica *replica = replica_on(handle, node);
		if (!replica || replica == kept || !replica->valid)
			continue;
		replica->valid = false;
		replica_keep_away(replica);
		replica_rank(replica, false);
	}
}

static bool is_read_too(const struct claim *claim, const handle_t *handle)
{
	for (unsigned i = 0; i < claim->count; i++)
		if (claim->accesses[i].handle == handle && reads(&claim->accesses[i]))
			return true;
	return false;
}

/* An eviction must not save the old value of what is being overwritten on top of the new one. */
static void drop_overwritten(const struct claim *claim)
{
	for (const struct access *access = claim->accesses; access < claim->accesses + claim->count;
	     access++) {
		struct replica *replica = replica_for(access, claim->place);
		if (replica && writes(access) && !replica_usable(replica) &&
		    !is_read_too(claim, access->handle))
			invalidate_others(replica->handle, replica);
	}
}

static int prepare_in_steps(struct claim *claim, struct precedents *precedents)
{
	int status = check_values(claim);
	if (!status && !claim->place->pinned)
		status = allocate_all(claim);
	status = status ? status : fetch_all(claim);
	if (!status && !claim->prefetch)
		status = await_fences(claim, precedents);
	if (node_failed(claim->place->node))
		return -ENODEV;
	if (!status)
		drop_overwritten(claim);
	return status;
}

/* The usual case on a device: each value is there, and all that the work must follow is ahead on its lane. */
static bool is_in_line(const struct claim *claim)
{
	for (const struct access *access = claim->accesses; access < claim->accesses + claim->count;
	     access++) {
		handle_t *handle = access->handle;
		const struct replica *replica = replica_on(handle, claim->place->node);
		if (access->node != ACCESS_LOCAL || is_private(access) || !replica || !replica->valid ||
		    handle->lost)
			return false;
		const struct fence *fences = writes(access) ? handle->uses : &replica->ready;
		for (unsigned i = 0; i < (writes(access) ? handle->use_count : 1U); i++)
			if (fences[i].lane != claim->lane && !fence_passed(fences[i]))
				return false;
	}
	/* A fence is written off only after its device has failed. */
	return !node_failed(claim->place->node);
}

int data_prepare(struct claim *claim)
{
	struct precedents precedents;
	precedents.lanes = 0;
	claim->wait = (struct fence){0};
	data_lock();
	bool in_line = claim->lane && is_in_line(claim);
	int status = in_line ? 0 : prepare_in_steps(claim, &precedents);
	if (in_line || (status && status != -EINPROGRESS))
		set_pins(claim, in_line);
	data_unlock();
	/* Calls to the device are slow, and other workers are waiting for the lock. */
	while (!status && precedents.lanes)
		lane_follow(claim->lane, precedents.fences[take_bit(&precedents.lanes)]);
	return status;
}

void handle_allow_direct(handle_t *handle)
{
	if (handle->is_void || !handle->host.owned || nodes[STARPU_MAIN_RAM].limit == SIZE_MAX)
		store_release(&handle->progress.direct, handle->host.interface);
}

static void commit_write(struct replica *replica, struct fence done)
{
	handle_t *handle = replica->handle;
	invalidate_others(handle, replica);
	replica_keep_away(replica);
	replica->valid = handle->has_value = true;
	replica->ready = done;
	store_relaxed(&handle->progress.last_writer, replica->node);
	handle->use_count = 0;
	handle->bound_for = 0;
	handle->stays_away |= handle->sent_home;
	handle->sent_home = false;
	if (replica->node == STARPU_MAIN_RAM && !done.lane)
		handle_allow_direct(handle);
	else if (replica->node != STARPU_MAIN_RAM && handle->home == STARPU_MAIN_RAM &&
		 handle->size >= EARLY_WRITE_BACK_SIZE && !handle->stays_away &&
		 handle_done(handle) + 1 == load_relaxed(&handle->submission.last_write))
		replica_send_home(replica);
}

/* What no other submitted task needs is the first to go. So is a result that was evicted between two updates:
 * that shows a sweep over more than fits, and to keep the latest would push out all that the sweep comes to
 * next. A few are kept all the same, in case the sweep has ended. */
static bool is_worth_keeping(const struct claim *claim, const struct access *access,
			     const struct replica *replica, struct fence done)
{
	enum { SECOND_CHANCE = 8 };
	bool swept = claim->in_order && replica->displaced && replica->served == 1 && writes(access);
	return handle_outstanding(access->handle) != 1 && !(swept && done.number % SECOND_CHANCE);
}

void data_commit(const struct claim *claim, struct fence done)
{
	data_lock();
	for (const struct access *access = claim->accesses; access < claim->accesses + claim->count;
	     access++) {
		struct replica *replica = replica_for(access, claim->place);
		handle_t *handle = access->handle;
		if ((access->mode & STARPU_W) && !is_private(access) && access->node != ACCESS_NO_DATA)
			handle->lost = 0;
		if (!replica)
			continue;
		if (writes(access) && !(access->mode & STARPU_SCRATCH))
			commit_write(replica, done);
		else if (replica->node == STARPU_MAIN_RAM && reads(access) && replica->valid && !done.lane)
			allow_reading(handle);
		if (replica->node == STARPU_MAIN_RAM && done.lane)
			store_relaxed(&handle->progress.direct, NULL);
		handle_note_use(replica->handle, done);
		if (replica->served < UINT16_MAX)
			replica->served++;
		/* Ranking costs more than small data's room is worth, until room is short. */
		const struct node *node = &nodes[replica->node];
		if (handle->size >= EARLY_WRITE_BACK_SIZE || load_relaxed(&node->used) > node->limit / 2)
			replica_rank(replica, is_worth_keeping(claim, access, replica, done));
	}
	set_pins(claim, false);
	data_unlock();
}

void data_abandon(const struct claim *claim)
{
	if (!claim->place->pinned)
		return;
	data_lock();
	set_pins(claim, false);
	data_unlock();
}

void handle_drop_value(handle_t *handle, int lost)
{
	store_relaxed(&handle->progress.direct, NULL);
	store_relaxed(&handle->progress.last_writer, STARPU_MAIN_RAM);
	invalidate_others(handle, NULL);
	handle->has_value = false;
	handle->lost = lost;
}

void data_lose(const struct claim *claim, int error)
{
	data_lock();
	set_pins(claim, false);
	for (const struct access *access = claim->accesses; access < claim->accesses + claim->count; access++)
		if (writes(access) && !(access->mode & STARPU_SCRATCH))
			handle_drop_value(access->handle, error);
	data_unlock();
}
