#include "data/copy.h"

#include "data/replica.h"
#include "trace/tally.h"
#include <errno.h>
#include <math.h>
#include <string.h>

/* Copies below this size tell more of latency than of speed. After the first few, one in a period is timed.
 */
enum { TIMED_SIZE = 256 << 10, TIMED_PERIOD = 8 };
/* Microseconds per byte until a link has been measured: 20 GB/s. */
#define ASSUMED_PACE 5e-5

static struct lane *lane_between(unsigned from, unsigned to)
{
	return to == STARPU_MAIN_RAM ? &nodes[from].device->lanes[LANE_OUT]
				     : &nodes[to].device->lanes[LANE_IN];
}

static struct estimate *link_between(unsigned from, unsigned to)
{
	enum link_kind kind = to == STARPU_MAIN_RAM     ? LINK_OUT
			      : from == STARPU_MAIN_RAM ? LINK_IN
							: LINK_PEER;
	return &lane_between(from, to)->device->links[kind];
}

static bool is_generic(const handle_t *handle)
{
	return handle->ops->copy_methods && handle->ops->copy_methods->any_to_any;
}

bool nodes_are_linked(unsigned from, unsigned to)
{
	struct device *source = nodes[from].device;
	struct device *target = nodes[to].device;
	return !source || !target || source == target ||
	       (source->driver == target->driver && target->driver->reaches &&
		target->driver->reaches(target, source));
}

bool copy_is_direct(const handle_t *handle, unsigned from, unsigned to)
{
	return from == STARPU_MAIN_RAM || to == STARPU_MAIN_RAM ||
	       (is_generic(handle) && nodes_are_linked(from, to));
}

double copy_time(unsigned from, unsigned to, size_t size, bool direct)
{
	if (from == to)
		return 0;
	if (!direct)
		return copy_time(from, STARPU_MAIN_RAM, size, true) +
		       copy_time(STARPU_MAIN_RAM, to, size, true);
	const struct estimate *link = link_between(from, to);
	return COPY_LATENCY +
	       (double)size * (load_acquire(&link->count) ? load_relaxed(&link->value) : ASSUMED_PACE);
}

struct replica *copy_source(handle_t *handle, unsigned to)
{
	struct replica *best = NULL;
	double soonest = INFINITY;
	/* From the last node down, so that a peer wins a tie with main RAM and its link gets measured. */
	for (unsigned node = node_count; node-- > 0;) {
		struct replica *replica = replica_on(handle, node);
		if (!replica_usable(replica))
			continue;
		double time = fence_remaining(replica->ready) +
			      copy_time(node, to, handle->size, copy_is_direct(handle, node, to));
		if (time < soonest) {
			soonest = time;
			best = replica;
		}
	}
	return best;
}

static void record_pace(const struct timer *timer, double microseconds)
{
	estimate_add(timer->subject, microseconds / (double)timer->detail);
}

static struct mark *maybe_time(struct lane *lane, const handle_t *handle, unsigned from, unsigned to)
{
	struct estimate *link = link_between(from, to);
	bool due = load_relaxed(&link->count) < ESTIMATE_WINDOW ||
		   load_relaxed(&lane->issued) % TIMED_PERIOD == 0;
	struct timer timer = {due && handle->size >= TIMED_SIZE ? record_pace : NULL, link, handle->size};
	struct operation copy = {{TRACE_COPY, .place = (uint16_t)(from << 8 | to),
				  .name = handle->submission.number, .id = handle->size},
				 .worker = NO_WORKER};
	return lane_start_timer(lane, timer, observing_events() ? &copy : NULL);
}

static void run_method(struct replica *from, struct replica *to, struct lane *lane)
{
	const struct starpu_data_interface_ops *ops = from->handle->ops;
	const struct driver *driver = lane->device->driver;
	struct custom_copy copy = {ops->copy_methods, from->interface, to->interface, from->node, to->node};
	if (is_generic(from->handle))
		ops->copy_methods->any_to_any(copy.from, copy.from_node, copy.to, copy.to_node, lane);
	else if (!copy.methods || !driver->copy_custom || !driver->copy_custom(lane, &copy))
		fatal("the data interface \"%s\" has no method to copy from node %u to node %u",
		      ops->name ? ops->name : "unnamed", copy.from_node, copy.to_node);
}

/* Only a copy out of a device can wait in its stream for the source. Others may touch the source from the
 * host as they are enqueued, or from another device. A long wait there would hold up results on their way
 * home. */
static bool waits_in_stream(const struct replica *from, const struct replica *to)
{
	enum { LONG_WAIT = 1000 };
	const handle_t *handle = from->handle;
	const struct link *first = nodes[from->node].homeward.first;
	return to->node == STARPU_MAIN_RAM && is_generic(handle) &&
	       handle->ops->interfaceid < STARPU_MAX_INTERFACE_ID &&
	       (!first || first == &from->homeward || fence_remaining(from->ready) < LONG_WAIT);
}

int copy_start(struct replica *from, struct replica *to, struct fence *wait)
{
	handle_t *handle = from->handle;
	struct lane *lane = lane_between(from->node, to->node);
	if (!fence_passed(from->ready) && !waits_in_stream(from, to)) {
		*wait = from->ready;
		return -EINPROGRESS;
	}
	/* A fence also passes by being written off, which the source's may have been since it was chosen. */
	if (!replica_usable(from)) {
		*wait = (struct fence){0};
		return -EINPROGRESS;
	}
	lane_follow(lane, from->ready);
	struct mark *timed = maybe_time(lane, handle, from->node, to->node);
	run_method(from, to, lane);
	to->ready = lane_issue(lane, copy_time(from->node, to->node, handle->size, true), timed);
	to->valid = true;
	to->served = 0;
	handle_note_use(handle, to->ready);
	nodes[from->node].bytes_out += handle->size;
	nodes[to->node].bytes_in += handle->size;
	tally_copy(from->node, to->node, handle->size);
	return 0;
}

static void copy_on_host(const struct copy *copy)
{
	for (size_t row = 0; row < copy->rows; row++)
		memcpy((char *)copy->to.base + copy->to.offset + row * copy->to.pitch,
		       (const char *)copy->from.base + copy->from.offset + row * copy->from.pitch,
		       copy->width);
}

int copy_bytes(struct copy *copy, unsigned from, unsigned to, struct lane *lane)
{
	copy->from.device = nodes[from].device;
	copy->to.device = nodes[to].device;
	if (copy->from.pitch == copy->width && copy->to.pitch == copy->width) {
		copy->width *= copy->rows;
		copy->rows = 1;
	}
	if (!copy->width || !copy->rows)
		return 0;
	if (!copy->from.device && !copy->to.device) {
		copy_on_host(copy);
		return 0;
	}
	if (lane) {
		if (!device_failed(lane->device))
			lane->device->driver->copy(lane, copy);
		return -EAGAIN;
	}
	lane = lane_between(from, to);
	data_lock();
	if (!nodes_are_linked(from, to))
		fatal("starpu_interface_copy: nodes %u and %u have no direct link; copy through main RAM",
		      from, to);
	copy_bytes(copy, from, to, lane);
	struct fence done = lane_issue(lane, COPY_LATENCY, NULL);
	data_unlock();
	fence_wait(done);
	return fence_lost(done) ? -EIO : 0;
}
