#include "mpi/group.h"

#include "base/hash.h"

struct group *_Atomic groups;

/* MPI may give a freed communicator's handle to a new one, so an attribute tells us when it goes. */
static int attribute_key;
static const struct group *first;

static int note_freed(MPI_Comm comm, int key, void *group, void *unused)
{
	(void)comm;
	(void)key;
	(void)unused;
	store_relaxed(&((struct group *)group)->freed, true);
	return MPI_SUCCESS;
}

static void list_peers(struct group *group)
{
	MPI_Group theirs;
	MPI_Group ours;
	MPI_Comm_group(group->comm, &theirs);
	MPI_Comm_group(session.comm, &ours);
	int *ranks = or_fail(calloc((size_t)group->size, sizeof *ranks));
	for (int rank = 0; rank < group->size; rank++)
		ranks[rank] = rank;
	MPI_Group_translate_ranks(theirs, group->size, ranks, ours, group->peers);
	for (int rank = 0; rank < group->size; rank++)
		group->members = hash_mix(group->members, (uint64_t)group->peers[rank]);
	free(ranks);
	MPI_Group_free(&theirs);
	MPI_Group_free(&ours);
}

/* Setting the attribute marks any earlier group of the same communicator as freed. */
static struct group *add(MPI_Comm comm, bool registered)
{
	int size = 0;
	MPI_Comm_size(comm, &size);
	struct group *group = or_fail(calloc(1, sizeof *group + (size_t)size * sizeof(int)));
	group->next = load_relaxed(&groups);
	group->comm = comm;
	group->size = size;
	MPI_Comm_rank(comm, &group->me);
	list_peers(group);
	group->ordinal = registered;
	for (const struct group *other = group->next; other && registered; other = other->next)
		group->ordinal += other->ordinal && other->members == group->members;
	group->context = (uint32_t)hash_mix(group->members, group->ordinal);
	MPI_Comm_set_attr(comm, attribute_key, group);
	store_release(&groups, group);
	return group;
}

static const struct group *learn(MPI_Comm comm, bool registered, const char *call)
{
	if (check_session(call))
		return NULL;
	if (comm == MPI_COMM_NULL) {
		core.refuse("%s: the communicator is null", call);
		return NULL;
	}
	struct group *group = NULL;
	int found = 0;
	session_lock();
	MPI_Comm_get_attr(comm, attribute_key, (void *)&group, &found);
	if (!found || (registered && !group->ordinal))
		group = add(comm, registered);
	session_unlock();
	return group;
}

const struct group *group_learn(MPI_Comm comm, const char *call)
{
	return learn(comm, false, call);
}

int starpu_mpi_comm_register(MPI_Comm comm)
{
	return learn(comm, true, __func__) ? 0 : -EINVAL;
}

void groups_start(MPI_Comm comm)
{
	MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, note_freed, &attribute_key, NULL);
	first = add(comm, true);
}

const struct group *group_first(void)
{
	return first;
}

void groups_stop(void)
{
	for (struct group *group = atomic_exchange(&groups, NULL), *next; group; group = next) {
		next = group->next;
		if (!load_relaxed(&group->freed))
			MPI_Comm_delete_attr(group->comm, attribute_key);
		free(group);
	}
	MPI_Comm_free_keyval(&attribute_key);
}

int check_rank(const struct group *group, int rank, const char *call)
{
	if (rank < 0 || rank >= group->size)
		return core.refuse("%s: there is no rank %d in a communicator of %d", call, rank,
				   group->size);
	if (group->peers[rank] == MPI_UNDEFINED)
		return core.refuse("%s: rank %d is not in the communicator given to starpu_mpi_init", call,
				   rank);
	return 0;
}

int group_rank_of(const struct group *group, int peer)
{
	for (int rank = 0; rank < group->size; rank++)
		if (group->peers[rank] == peer)
			return rank;
	return MPI_UNDEFINED;
}

int starpu_mpi_comm_size(MPI_Comm comm, int *size)
{
	const struct group *group = group_of(comm, __func__);
	if (group)
		*size = group->size;
	return group ? 0 : -EINVAL;
}

int starpu_mpi_comm_rank(MPI_Comm comm, int *rank)
{
	const struct group *group = group_of(comm, __func__);
	if (group)
		*rank = group->me;
	return group ? 0 : -EINVAL;
}

int starpu_mpi_world_size(void)
{
	session_require(check_session(__func__));
	return session.world_size;
}

int starpu_mpi_world_rank(void)
{
	session_require(check_session(__func__));
	return session.world_rank;
}

int starpu_mpi_comm_get_attr(MPI_Comm comm, int key, void *value, int *found)
{
	static const int64_t largest_tag = INT64_MAX;
	(void)comm;
	*found = key == STARPU_MPI_TAG_UB;
	if (*found)
		*(const int64_t **)value = &largest_tag;
	return 0;
}
