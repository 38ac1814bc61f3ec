#include "data/forecast.h"

#include "data/copy.h"
#include "data/replica.h"
#include <math.h>

enum { MOST_SHARERS = 16 };
/* Updates count for less than reads, so that results are finished, and start home, in good time. */
#define WRITE_WEAR 0.5F

static bool is_local_data(const struct access *access)
{
	return access->node == ACCESS_LOCAL && (access->mode & STARPU_RW) &&
	       !(access->mode & STARPU_SCRATCH) && !access->handle->is_void;
}

/* The replica that a copy would most likely come from, without weighing the routes. */
static const struct replica *likely_source(handle_t *handle)
{
	return handle->host.valid ? &handle->host
				  : replica_on(handle, load_relaxed(&handle->progress.last_writer));
}

struct glance data_glance(const struct access *accesses, unsigned count, unsigned node)
{
	struct glance glance = {0};
	for (unsigned i = 0; i < count; i++) {
		const struct access *access = &accesses[i];
		handle_t *handle = access->handle;
		if (!is_local_data(access) || (access->flags & ACCESS_REPEAT))
			continue;
		const struct replica *replica = replica_on(handle, node);
		if (!(replica && replica->valid) && (access->mode & STARPU_R) && handle->has_value) {
			glance.missing += handle->size;
			glance.which |= i < 32 ? UINT32_C(1) << i : 0;
			replica = likely_source(handle);
		} else if (replica) {
			glance.wear = fmaxf(glance.wear, (float)replica->served *
								 (access->mode & STARPU_W ? WRITE_WEAR : 1));
		}
		if (access->mode & STARPU_W)
			for (unsigned use = 0; use < handle->use_count; use++)
				glance.ready = greater(glance.ready, fence_remaining(handle->uses[use]));
		else if (replica)
			glance.ready = greater(glance.ready, fence_remaining(replica->ready));
	}
	return glance;
}

static double shared_part(const handle_t *handle, double time)
{
	return time / lesser(MOST_SHARERS, greater(1, handle_outstanding(handle)));
}

static void add_copy(struct forecast *forecast, handle_t *handle, unsigned node)
{
	const struct replica *source = copy_source(handle, node);
	if (!source)
		return;
	double time = copy_time(source->node, node, handle->size, copy_is_direct(handle, source->node, node));
	forecast->copying += time;
	time = handle->bound_for & node_bit(node) ? 0 : time;
	forecast->planned += time;
	forecast->shared += shared_part(handle, time);
}

struct forecast data_forecast(const struct access *accesses, unsigned count, unsigned node)
{
	struct forecast forecast = {0};
	for (const struct access *access = accesses; access < accesses + count; access++)
		if (is_local_data(access) && (access->mode & STARPU_R) && !(access->flags & ACCESS_REPEAT) &&
		    !replica_usable(replica_on(access->handle, node)))
			add_copy(&forecast, access->handle, node);
	return forecast;
}

/* The submitted accesses up to its last write; not positive if that has ended. */
static int32_t until_last_write(const handle_t *handle)
{
	return (int32_t)(load_relaxed(&handle->submission.last_write) - handle_done(handle));
}

struct guess data_guess(const struct access *accesses, unsigned count, unsigned device)
{
	struct guess guess = {0};
	for (const struct access *access = accesses; access < accesses + count; access++) {
		const handle_t *handle = access->handle;
		if (!is_local_data(access) || !(access->mode & STARPU_R) || (access->flags & ACCESS_REPEAT))
			continue;
		if (load_relaxed(&handle->progress.direct))
			guess.to_device +=
				shared_part(handle, copy_time(STARPU_MAIN_RAM, device, handle->size, true));
		else if (!load_relaxed(&handle->progress.readable))
			guess.to_host +=
				shared_part(handle, copy_time(device, STARPU_MAIN_RAM, handle->size, true));
		guess.goes_on |= (access->mode & STARPU_W) && until_last_write(handle) > 1;
	}
	return guess;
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
		uint8_t writer = load_relaxed(&handle->progress.last_writer);
		if (!is_local_data(access) || !(access->mode & STARPU_W) || handle->size <= largest ||
		    writer == STARPU_MAIN_RAM)
			continue;
		owner = writer;
		largest = handle->size;
	}
	return owner;
}

unsigned data_chain_length(const struct access *accesses, unsigned count)
{
	int32_t shortest = INT32_MAX;
	for (const struct access *access = accesses; access < accesses + count; access++) {
		int32_t left = is_local_data(access) ? until_last_write(access->handle) : 0;
		if (left > 0 && !(access->mode & STARPU_W))
			return 1;
		shortest = left > 0 && left < shortest ? left : shortest;
	}
	return shortest == INT32_MAX ? 1 : (unsigned)shortest;
}
