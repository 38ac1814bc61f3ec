#include "mpi/spread.h"

#include <string.h>

enum { WORD_BITS = 64 };

/* Every spread handle that the program may still use. */
static struct {
	struct spinlock lock;
	struct list list;
	size_t count;
} spreads;

static size_t set_words(void)
{
	return ((size_t)session.world_size + WORD_BITS - 1) / WORD_BITS;
}

static size_t spread_size(void)
{
	return sizeof(struct spread) + 2 * set_words() * sizeof(uint64_t);
}

bool spread_has(const struct spread *spread, enum rank_set set, int rank)
{
	return spread->sets[set * set_words() + (size_t)rank / WORD_BITS] >> rank % WORD_BITS & 1;
}

void spread_add(struct spread *spread, enum rank_set set, int rank)
{
	spread->sets[set * set_words() + (size_t)rank / WORD_BITS] |= UINT64_C(1) << rank % WORD_BITS;
}

void spread_clear(struct spread *spread, enum rank_set set)
{
	memset(&spread->sets[set * set_words()], 0, set_words() * sizeof(uint64_t));
}

static void unlist(struct spread *spread)
{
	spin_lock(&spreads.lock);
	if (spread->listed)
		list_remove(&spreads.list, &spread->link);
	spreads.count -= spread->listed;
	spread->listed = false;
	spin_unlock(&spreads.lock);
}

static void unregistering(handle_t *handle)
{
	reduction_finish(spread_of(handle), 0);
	unlist(spread_of(handle));
}

static void destroy(handle_t *handle)
{
	unlist(spread_of(handle));
	pool_free(spread_of(handle), spread_size());
	handle->spread = NULL;
}

struct spread *spread_make(handle_t *handle, const char *call)
{
	session_require(check_session(call));
	session_require(core.check_handle(handle, call));
	if (handle->spread)
		return spread_of(handle);
	struct spread *spread = memset(or_fail(pool_allocate(spread_size())), 0, spread_size());
	*spread = (struct spread){
		{unregistering, destroy}, NO_OWNER, .listed = true, .tag = NO_TAG, .handle = handle};
	handle->spread = &spread->hooks;
	spin_lock(&spreads.lock);
	list_append(&spreads.list, &spread->link);
	spreads.count++;
	spin_unlock(&spreads.lock);
	return spread;
}

struct spread *spread_owned(handle_t *handle, const char *call)
{
	char name[NAME_SIZE];
	struct spread *spread = spread_make(handle, call);
	if (spread->owner == NO_OWNER)
		session_fail("%s: %s has no owner; give it one with starpu_mpi_data_register", call,
			     core.handle_describe(handle, name));
	return spread;
}

/* The visits submit jobs, which may free other handles, so they happen outside the lock. */
void spreads_visit(const struct group *group, bool (*test)(const struct spread *),
		   void (*visit)(struct spread *))
{
	size_t count = 0;
	spin_lock(&spreads.lock);
	struct spread **chosen = or_fail(reallocarray(NULL, spreads.count + 1, sizeof(struct spread *)));
	for (struct link *link = spreads.list.first; link; link = link->next) {
		struct spread *spread = container_of(link, struct spread, link);
		if (test(spread) && (!group || spread->group->comm == group->comm))
			chosen[count++] = spread;
	}
	spin_unlock(&spreads.lock);
	for (size_t i = 0; i < count; i++)
		visit(chosen[i]);
	free((void *)chosen);
}

void starpu_mpi_data_set_tag(starpu_data_handle_t handle, starpu_mpi_tag_t tag)
{
	spread_make(handle, __func__)->tag = tag;
}

void starpu_mpi_data_set_rank_comm(starpu_data_handle_t handle, int rank, MPI_Comm comm)
{
	const char *call = "starpu_mpi_data_register";
	struct spread *spread = spread_make(handle, call);
	const struct group *group = group_of(comm, call);
	session_require(!group                                            ? -EINVAL
			: rank == NO_OWNER || rank == STARPU_MPI_PER_NODE ? 0
									  : check_rank(group, rank, call));
	if (rank == spread->owner)
		return;
	reduction_finish(spread, 0);
	spread_clear(spread, HAVE_COPY);
	spread->shared = false;
	spread->owner = rank;
}

void starpu_mpi_data_register_comm(starpu_data_handle_t handle, starpu_mpi_tag_t tag, int rank, MPI_Comm comm)
{
	if (rank != NO_OWNER)
		starpu_mpi_data_set_rank_comm(handle, rank, comm);
	if (tag != NO_TAG)
		starpu_mpi_data_set_tag(handle, tag);
}

int starpu_mpi_data_get_rank(starpu_data_handle_t handle)
{
	session_require(core.check_handle(handle, __func__));
	return handle->spread ? spread_of(handle)->owner : NO_OWNER;
}

starpu_mpi_tag_t starpu_mpi_data_get_tag(starpu_data_handle_t handle)
{
	session_require(core.check_handle(handle, __func__));
	return handle->spread ? spread_of(handle)->tag : NO_TAG;
}
