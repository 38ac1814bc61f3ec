#include "data/partition.h"

#include "data/coherence.h"
#include "data/copy.h"
#include "data/replica.h"
#include "data/window.h"
#include <errno.h>

/* Returns with the data lock held, and the parent's memory on the anchor there to stay; or null, and
 * unlocked.
 */
static struct replica *hold_anchor(const struct plan *plan)
{
	struct replica *anchor = replica_on(plan->parent, plan->anchor);
	for (;;) {
		struct fence wait = {0};
		data_lock();
		int status = replica_allocate(anchor, &wait);
		if (!status)
			break;
		bool hopeless = status != -EINPROGRESS && !nodes[plan->anchor].pins;
		data_unlock();
		if (hopeless)
			return NULL;
		fence_wait(wait);
		clock_sleep(SPIN_TIME);
	}
	anchor->views++;
	return anchor;
}

/* A type that a program derives from a dense one may keep its number, and yet store its data otherwise. */
static bool is_dense(const handle_t *handle)
{
	return handle->ops->allocate_data_on_node == starpu_interface_vector_ops.allocate_data_on_node;
}

static void describe_child(const struct plan *plan, struct starpu_data_filter *filter, unsigned index,
			   handle_t *child, unsigned node)
{
	enum starpu_data_interface_id type = child->ops->interfaceid;
	bool built_in = type < STARPU_MAX_INTERFACE_ID;
	enum starpu_data_interface_id *interface = starpu_data_get_interface_on_node(child, node);
	if (built_in)
		*interface = type;
	filter->filter_func(starpu_data_get_interface_on_node(plan->parent, node), interface, filter, index,
			    plan->count);
	if (built_in && *interface != type)
		fatal("partitioning: the filter makes children of another type than \"%s\"; set its "
		      "get_child_ops",
		      child->ops->name);
}

static handle_t *make_child(const struct plan *plan, struct starpu_data_filter *filter, unsigned index)
{
	struct starpu_data_interface_ops *ops =
		filter->get_child_ops ? filter->get_child_ops(filter, index) : plan->parent->ops;
	starpu_data_register_ops(ops);
	handle_t *child = or_die(handle_begin((int)plan->anchor, ops));
	bool flat = ops == plan->parent->ops
			    ? plan->parent->cloned
			    : is_dense(child) && ops->interfaceid != STARPU_NDIM_INTERFACE_ID;
	for (unsigned node = 0; node < STARPU_MAXNODES; node++)
		if (node == STARPU_MAIN_RAM || node == plan->anchor || !flat)
			describe_child(plan, filter, index, child, node);
	handle_complete(child);
	data_discard(child, false);
	return child;
}

static void find_windows(struct plan *plan, const void *parent)
{
	struct window *windows = is_dense(plan->parent) ? malloc(plan->count * sizeof *windows) : NULL;
	for (unsigned i = 0; windows && i < plan->count; i++) {
		handle_t *child = plan->children[i];
		if (!is_dense(child) ||
		    !window_find(&windows[i], parent, replica_on(child, plan->anchor)->interface)) {
			free(windows);
			windows = NULL;
		}
	}
	plan->windows = windows;
	plan->covers = windows && windows_cover(windows, plan->count, parent);
}

struct plan *plan_create(handle_t *parent, struct starpu_data_filter *filter)
{
	unsigned count = filter_child_count(filter, parent);
	if (!count || count > MOST_CHILDREN)
		fatal("partitioning: the filter makes %u children; it may make from 1 to %d", count,
		      MOST_CHILDREN);
	struct plan *plan = calloc(1, sizeof *plan + count * sizeof(handle_t *));
	if (!plan)
		return NULL;
	plan->parent = parent;
	plan->count = count;
	plan->anchor = parent->home == NO_NODE ? STARPU_MAIN_RAM : (unsigned)parent->home;
	const struct replica *anchor = hold_anchor(plan);
	if (!anchor) {
		free(plan);
		return NULL;
	}
	unsigned made = 0;
	for (; made < count && !reserve_restore(); made++)
		plan->children[made] = make_child(plan, filter, made);
	if (made == count)
		find_windows(plan, anchor->interface);
	data_unlock();
	if (made == count)
		return plan;
	plan->count = made;
	plan_destroy(plan);
	return NULL;
}

void plan_destroy(struct plan *plan)
{
	for (unsigned i = 0; i < plan->count; i++)
		handle_destroy(plan->children[i]);
	data_lock();
	replica_on(plan->parent, plan->anchor)->views--;
	data_unlock();
	free(plan->windows);
	free(plan);
}

/* Waiting for the fence that should pass last saves most of the retries. */
static void keep_latest(struct fence *wait, struct fence fence)
{
	if (!fence_passed(fence) && (!wait->lane || fence.time > wait->time))
		*wait = fence;
}

static int await_children(const struct plan *plan, struct fence *wait)
{
	for (unsigned i = 0; i < plan->count; i++)
		keep_latest(wait, handle_busy_until(plan->children[i]));
	return wait->lane ? -EINPROGRESS : 0;
}

/* Starts to bring a value to a replica that has memory. A value that cannot be fetched is lost. */
static int fetch(struct replica *replica, struct fence *wait)
{
	handle_t *handle = replica->handle;
	struct fence fence = {0};
	if (replica->node != STARPU_MAIN_RAM)
		store_relaxed(&handle->progress.direct, NULL);
	int status = !handle->has_value           ? 0
		     : node_failed(replica->node) ? -EIO
						  : replica_fetch(replica, &fence);
	if (status && status != -EINPROGRESS) {
		handle_drop_value(handle, status);
		return 0;
	}
	keep_latest(wait, status ? fence : replica->ready);
	bool arrived = !status && fence_passed(replica->ready);
	return arrived && (!handle->has_value || replica_usable(replica)) ? 0 : -EINPROGRESS;
}

/* The child's replica if it is a view of its parent's on that node, else null. */
static struct replica *view_on(const struct plan *plan, handle_t *child, unsigned node)
{
	struct replica *replica = replica_on(child, node);
	return replica && (node == plan->anchor || replica->backing) ? replica : NULL;
}

/* Memory that the program supplied for the child stays in use. */
static void make_view(const struct plan *plan, unsigned index, struct replica *backing)
{
	struct replica *view = or_die(replica_make(plan->children[index], backing->node));
	replica_free(view);
	if (view->allocated)
		return;
	window_apply(&plan->windows[index], backing->interface, view->interface);
	replica_become_view(view, backing);
}

/* Says that a handle's value is complete on these nodes, and nowhere else. */
static void set_value(handle_t *handle, uint32_t node_mask, int lost)
{
	handle_drop_value(handle, lost);
	for (unsigned node = 0; !lost && node < node_count; node++) {
		if (!(node_mask >> node & 1))
			continue;
		struct replica *replica = replica_on(handle, node);
		replica->valid = handle->has_value = true;
		replica->ready = (struct fence){0};
		replica_rank(replica, true);
		if (node_mask == node_bit(node))
			store_relaxed(&handle->progress.last_writer, (uint8_t)node);
	}
	if (!lost && node_mask == 1U << STARPU_MAIN_RAM)
		handle_allow_direct(handle);
}

static bool has_supplied_memory(const struct plan *plan)
{
	for (unsigned node = 0; node < node_count; node++)
		for (unsigned i = 0; node != plan->anchor && i < plan->count; i++) {
			const struct replica *replica = replica_on(plan->children[i], node);
			if (replica && replica->allocated && !replica->owned)
				return true;
		}
	return false;
}

int plan_scatter(struct plan *plan, struct fence *wait)
{
	handle_t *parent = plan->parent;
	bool views_suffice = plan->covers && !plan->via_anchor && copy_source(parent, plan->anchor) &&
			     !has_supplied_memory(plan);
	int status = views_suffice ? 0 : fetch(replica_on(parent, plan->anchor), wait);
	for (unsigned node = 0; node < node_count; node++)
		if (replica_usable(replica_on(parent, node)))
			keep_latest(wait, replica_on(parent, node)->ready);
	if (await_children(plan, wait) || status)
		return -EINPROGRESS;
	for (unsigned i = 0; i < plan->count; i++) {
		uint32_t valid = 0;
		for (unsigned node = 0; node < node_count; node++) {
			struct replica *whole = replica_on(parent, node);
			if (plan->windows && node != plan->anchor && whole && whole->allocated &&
			    !node_failed(node))
				make_view(plan, i, whole);
			if (replica_usable(whole) && view_on(plan, plan->children[i], node))
				valid |= 1U << node;
		}
		/* The only copy may have gone with its device since the look above. */
		set_value(plan->children[i], valid, parent->has_value && !valid ? -EIO : parent->lost);
	}
	return 0;
}

int plan_leave_parent(struct plan *plan, struct fence *wait)
{
	handle_t *parent = plan->parent;
	int status = plan->covers ? 0 : fetch(replica_on(parent, plan->anchor), wait);
	keep_latest(wait, handle_busy_until(parent));
	if (status || wait->lane)
		return -EINPROGRESS;
	plan->keeps_rest = parent->has_value && !plan->covers;
	handle_drop_value(parent, 0);
	return 0;
}

/* The bytes to copy to gather on a node, or SIZE_MAX if the parent cannot be whole there. */
static size_t missing_on(const struct plan *plan, unsigned node)
{
	if (node != plan->anchor && (!plan->covers || node_failed(node)))
		return SIZE_MAX;
	size_t missing = 0;
	for (unsigned i = 0; i < plan->count; i++) {
		handle_t *child = plan->children[i];
		const struct replica *view = view_on(plan, child, node);
		if (!view)
			return SIZE_MAX;
		missing += child->has_value && !replica_usable(view) ? child->size : 0;
	}
	return missing;
}

static unsigned nearest_node(const struct plan *plan)
{
	unsigned best = plan->anchor;
	size_t least = missing_on(plan, best);
	for (unsigned node = 0; least && node < node_count; node++) {
		size_t missing = missing_on(plan, node);
		if (missing < least) {
			least = missing;
			best = node;
		}
	}
	return best;
}

int plan_gather(struct plan *plan, struct fence *wait)
{
	unsigned target = plan->via_anchor ? plan->anchor : nearest_node(plan);
	bool waiting = false;
	bool has_value = plan->keeps_rest;
	int lost = 0;
	for (unsigned i = 0; i < plan->count; i++) {
		handle_t *child = plan->children[i];
		/* A fetch that passes through main memory may evict a view there. */
		struct replica *view = view_on(plan, child, target);
		waiting |= !view || fetch(view, wait);
		has_value |= child->has_value;
		lost = lost ? lost : child->lost;
	}
	if (await_children(plan, wait) || waiting || (!lost && missing_on(plan, target)))
		return -EINPROGRESS;
	uint32_t whole = 0;
	for (unsigned node = 0; has_value && node < node_count; node++)
		whole |= missing_on(plan, node) ? 0 : 1U << node;
	set_value(plan->parent, whole, has_value && !whole && !lost ? -EIO : lost);
	return 0;
}

int plan_leave_children(struct plan *plan, struct fence *wait)
{
	if (await_children(plan, wait))
		return -EINPROGRESS;
	for (unsigned i = 0; i < plan->count; i++) {
		handle_t *child = plan->children[i];
		handle_drop_value(child, 0);
		for (unsigned node = 0; node < node_count; node++)
			if (node != plan->anchor && view_on(plan, child, node))
				replica_free(replica_on(child, node));
	}
	return 0;
}
