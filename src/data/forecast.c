#include "data/forecast.h"

#include "data/copy.h"
#include "data/replica.h"

enum { MOST_SHARERS = 16 };

static bool is_local_data(const struct access *access)
{
	return access->node == ACCESS_LOCAL && (access->mode & STARPU_RW) &&
	       !(access->mode & STARPU_SCRATCH) && !access->handle->is_void;
}

bool access_is_missing(const struct access *access, unsigned node)
{
	return is_local_data(access) && (access->mode & STARPU_R) && !(access->flags & ACCESS_REPEAT) &&
	       access->handle->has_value && !replica_usable(replica_on(access->handle, node));
}

static void add_copy(struct forecast *forecast, handle_t *handle, unsigned node)
{
	const struct replica *source = copy_source(handle, node);
	if (!source)
		return;
	double time = copy_time(source->node, node, handle->size, copy_is_direct(handle, source->node, node));
	forecast->ready = greater(forecast->ready, fence_remaining(source->ready));
	forecast->copying += time;
	time = handle->bound_for & node_bit(node) ? 0 : time;
	forecast->planned += time;
	forecast->shared += time / lesser(MOST_SHARERS, greater(1, handle_outstanding(handle)));
	forecast->missing += handle->size;
}

struct forecast data_forecast(const struct access *accesses, unsigned count, unsigned node)
{
	struct forecast forecast = {0};
	for (const struct access *access = accesses; access < accesses + count; access++) {
		handle_t *handle = access->handle;
		if (access_is_missing(access, node))
			add_copy(&forecast, handle, node);
		if (!is_local_data(access))
			continue;
		const struct replica *replica = replica_on(handle, node);
		if (access->mode & STARPU_W)
			for (unsigned i = 0; i < handle->use_count; i++)
				forecast.ready = greater(forecast.ready, fence_remaining(handle->uses[i]));
		else if (replica && replica->valid)
			forecast.ready = greater(forecast.ready, fence_remaining(replica->ready));
	}
	return forecast;
}

void data_plan(const struct access *accesses, unsigned count, unsigned node)
{
	for (const struct access *access = accesses; access < accesses + count; access++)
		if (is_local_data(access))
			access->handle->bound_for =
				(access->mode & STARPU_W ? 0 : access->handle->bound_for) | node_bit(node);
}

int data_owner(const struct access *accesses, unsigned count)
{
	int owner = NO_NODE;
	size_t largest = 0;
	for (const struct access *access = accesses; access < accesses + count; access++) {
		handle_t *handle = access->handle;
		if (!is_local_data(access) || !(access->mode & STARPU_W) || handle->size <= largest ||
		    !handle->last_writer || !replica_usable(replica_on(handle, handle->last_writer)))
			continue;
		owner = handle->last_writer;
		largest = handle->size;
	}
	return owner;
}
