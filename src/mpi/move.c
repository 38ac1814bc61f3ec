/* Moving spread handles without a task: fetching, migrating, copying, scattering and gathering. */
#include "mpi/spread.h"

/* The state of a handle whose value is about to be used. */
static struct spread *settled(handle_t *handle, const char *call)
{
	struct spread *spread = spread_owned(handle, call);
	reduction_finish(spread, 0);
	return spread;
}

static const struct group *group_with(MPI_Comm comm, int rank, const char *call)
{
	const struct group *group = group_of(comm, call);
	return group && !check_rank(group, rank, call) ? group : NULL;
}

int starpu_mpi_get_data_on_node(MPI_Comm comm, starpu_data_handle_t handle, int rank)
{
	const struct group *group = group_with(comm, rank, __func__);
	int status = group ? core.check_may_block(__func__) : -EINVAL;
	if (status)
		return status;
	struct spread *spread = settled(handle, __func__);
	if (cache_needs_transfer(spread, group, rank))
		return transfer_perform(spread_order(spread, group, spread->owner, rank), MPI_STATUS_IGNORE,
					__func__);
	/* The copy may still be on its way. */
	if (rank == group->me && spread->shared && spread->owner != rank &&
	    !(status = starpu_data_acquire_on_node(handle, STARPU_ACQUIRE_NO_NODE, STARPU_R)))
		starpu_data_release_on_node(handle, STARPU_ACQUIRE_NO_NODE);
	return status;
}

int starpu_mpi_get_data_on_node_detached(MPI_Comm comm, starpu_data_handle_t handle, int rank,
					 void (*callback)(void *), void *arg)
{
	const struct group *group = group_with(comm, rank, __func__);
	if (!group)
		return -EINVAL;
	struct spread *spread = settled(handle, __func__);
	callback = rank == group->me ? callback : NULL;
	if (!cache_needs_transfer(spread, group, rank))
		return callback ? starpu_task_insert(&starpu_codelet_nop, STARPU_R, handle,
						     STARPU_CALLBACK_WITH_ARG_NFREE, callback, arg, 0)
				: 0;
	struct order order = spread_order(spread, group, spread->owner, rank);
	order.callback = callback;
	order.arg = arg;
	return transfer_start(&order, __func__);
}

void starpu_mpi_get_data_on_all_nodes_detached(MPI_Comm comm, starpu_data_handle_t handle)
{
	int size = 0;
	session_require(starpu_mpi_comm_size(comm, &size));
	for (int rank = 0; rank < size; rank++)
		session_require(starpu_mpi_get_data_on_node_detached(comm, handle, rank, NULL, NULL));
}

void starpu_mpi_data_migrate(MPI_Comm comm, starpu_data_handle_t handle, int rank)
{
	session_require(starpu_mpi_get_data_on_node_detached(comm, handle, rank, NULL, NULL));
	struct spread *spread = spread_of(handle);
	if (spread->owner == rank)
		return;
	int me = group_of(comm, __func__)->me;
	if (me != rank && (spread->shared || me == spread->owner))
		cache_drop_value(spread);
	starpu_mpi_data_set_rank_comm(handle, rank, comm);
}

int starpu_mpi_data_cpy_priority(starpu_data_handle_t to, starpu_data_handle_t from, MPI_Comm comm,
				 int asynchronous, void (*callback)(void *), void *arg, int priority)
{
	const char *call = "starpu_mpi_data_cpy";
	const struct group *group = group_of(comm, call);
	if (!group)
		return -EINVAL;
	struct spread *source = settled(from, call);
	struct spread *target = settled(to, call);
	int sender = source->owner == STARPU_MPI_PER_NODE ? target->owner : source->owner;
	if (to == from || sender == target->owner) {
		bool here = sender == group->me || sender == STARPU_MPI_PER_NODE;
		cache_flush(target);
		return here ? starpu_data_cpy_priority(to, from, asynchronous, callback, arg, priority) : 0;
	}
	if (target->owner == STARPU_MPI_PER_NODE)
		return core.refuse("%s: the destination has no single owner, and the source has", call);
	cache_flush(target);
	if (group->me != sender && group->me != target->owner)
		return 0;
	struct order order = spread_order(target, group, sender, target->owner);
	order.priority = priority;
	order.handle = order.direction == SEND ? from : to;
	order.callback = order.direction == SEND ? NULL : callback;
	order.arg = arg;
	return asynchronous ? transfer_start(&order, call) : transfer_perform(order, MPI_STATUS_IGNORE, call);
}

int starpu_mpi_data_cpy(starpu_data_handle_t to, starpu_data_handle_t from, MPI_Comm comm, int asynchronous,
			void (*callback)(void *), void *arg)
{
	return starpu_mpi_data_cpy_priority(to, from, comm, asynchronous, callback, arg, 0);
}

struct callback {
	void (*function)(void *);
	void *arg;
};

struct collective {
	const char *call;
	bool from_root;
	struct callback on_root, elsewhere;
};

static int deal(starpu_data_handle_t *handles, int count, int root, MPI_Comm comm, struct collective how)
{
	const struct group *group = group_with(comm, root, how.call);
	if (!group)
		return -EINVAL;
	struct callback callback = group->me == root ? how.on_root : how.elsewhere;
	struct countdown *countdown = countdown_create(callback.function, callback.arg);
	int status = 0;
	for (int i = 0; i < count && !status; i++) {
		struct spread *spread = handles[i] ? settled(handles[i], how.call) : NULL;
		if (!spread || spread->owner == root)
			continue;
		if (group->me == root || group->me == spread->owner)
			status = countdown_start(countdown,
						 spread_order(spread, group,
							      how.from_root ? root : spread->owner,
							      how.from_root ? spread->owner : root),
						 how.call);
		if (how.from_root)
			cache_flush(spread);
	}
	countdown_step(countdown);
	return status;
}

int starpu_mpi_scatter_detached(starpu_data_handle_t *handles, int count, int root, MPI_Comm comm,
				void (*root_callback)(void *), void *root_arg, void (*callback)(void *),
				void *arg)
{
	return deal(handles, count, root, comm,
		    (struct collective){__func__, true, {root_callback, root_arg}, {callback, arg}});
}

int starpu_mpi_gather_detached(starpu_data_handle_t *handles, int count, int root, MPI_Comm comm,
			       void (*callback)(void *), void *arg, void (*root_callback)(void *),
			       void *root_arg)
{
	return deal(handles, count, root, comm,
		    (struct collective){__func__, false, {root_callback, root_arg}, {callback, arg}});
}
