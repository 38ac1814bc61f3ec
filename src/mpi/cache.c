/* Remembering which ranks have a handle's current value, so that it travels to each once. */
#include "mpi/spread.h"

#include "graph/arrange.h"

static atomic_bool enabled;

void cache_start(void)
{
	store_relaxed(&enabled, core.setting_integer(SETTING_MPI_CACHE));
}

/* Returns whether the rank had a copy. */
static bool note_copy(struct spread *spread, const struct group *group, int rank)
{
	if (spread_has(spread, HAVE_COPY, rank))
		return true;
	if (load_relaxed(&enabled)) {
		spread_add(spread, HAVE_COPY, rank);
		spread->shared = true;
		spread->group = group;
	}
	return false;
}

bool cache_needs_transfer(struct spread *spread, const struct group *group, int rank)
{
	bool takes_part = spread->owner == group->me || rank == group->me;
	return takes_part && spread->owner != rank && spread->owner != STARPU_MPI_PER_NODE &&
	       !note_copy(spread, group, rank);
}

/* A small value is cheaper to keep than to drop, and neither the program's own memory nor a part of a
 * partitioned handle would be freed. */
void cache_drop_value(struct spread *spread)
{
	enum { WORTH_DROPPING = 1 << 10 };
	handle_t *handle = spread->handle;
	if (handle->size >= WORTH_DROPPING && handle->home == NO_NODE &&
	    !(handle->arrangement && handle->arrangement->owner))
		starpu_data_invalidate_submit(handle);
}

static void forget_copies(struct spread *spread)
{
	spread_clear(spread, HAVE_COPY);
	spread->shared = false;
}

void cache_flush(struct spread *spread)
{
	if (!spread->shared)
		return;
	if (spread->owner != spread->group->me && spread->owner != NO_OWNER)
		cache_drop_value(spread);
	forget_copies(spread);
}

void starpu_mpi_cache_flush(MPI_Comm comm, starpu_data_handle_t handle)
{
	(void)comm;
	session_require(core.check_handle(handle, __func__));
	if (handle->spread)
		cache_flush(spread_of(handle));
}

static bool is_shared(const struct spread *spread)
{
	return spread->shared;
}

void starpu_mpi_cache_flush_all_data(MPI_Comm comm)
{
	const struct group *group = group_of(comm, __func__);
	session_require(group ? 0 : -EINVAL);
	spreads_visit(group, is_shared, cache_flush);
}

void cache_stop(void)
{
	spreads_visit(NULL, is_shared, forget_copies);
}

int starpu_mpi_cache_is_enabled(void)
{
	return load_relaxed(&enabled);
}

int starpu_mpi_cache_set(int enable)
{
	if (!enable)
		spreads_visit(NULL, is_shared, cache_flush);
	store_relaxed(&enabled, enable != 0);
	return 0;
}

/* These calls name no communicator, so they mean the handle's last, or the one that the program started with.
 */
static const struct group *group_for(const struct spread *spread)
{
	return spread->shared ? spread->group : group_first();
}

int starpu_mpi_cached_receive(starpu_data_handle_t handle)
{
	struct spread *spread = spread_make(handle, __func__);
	return spread_has(spread, HAVE_COPY, group_for(spread)->me);
}

int starpu_mpi_cached_receive_set(starpu_data_handle_t handle)
{
	struct spread *spread = spread_make(handle, __func__);
	return note_copy(spread, group_for(spread), group_for(spread)->me);
}

void starpu_mpi_cached_receive_clear(starpu_data_handle_t handle)
{
	if (starpu_mpi_cached_receive(handle))
		cache_flush(spread_of(handle));
}

int starpu_mpi_cached_send(starpu_data_handle_t handle, int dest)
{
	struct spread *spread = spread_make(handle, __func__);
	session_require(check_rank(group_for(spread), dest, __func__));
	return spread_has(spread, HAVE_COPY, dest);
}

int starpu_mpi_cached_send_set(starpu_data_handle_t handle, int dest)
{
	return starpu_mpi_cached_send(handle, dest) ||
	       note_copy(spread_of(handle), group_for(spread_of(handle)), dest);
}

void starpu_mpi_cached_send_clear(starpu_data_handle_t handle)
{
	if (!starpu_mpi_cached_receive(handle))
		forget_copies(spread_of(handle));
}
