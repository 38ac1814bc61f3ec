/* The program's communicators, as lists of peers. Learning one takes no message. */
#ifndef MPI_GROUP_H
#define MPI_GROUP_H

#include "mpi/session.h"

/* It never changes, and lasts until shutdown even if its communicator is freed. */
struct group {
	struct group *next;
	MPI_Comm comm;
	atomic_bool freed;
	int me, size;
	uint64_t members; /* a hash of `peers` */
	uint32_t ordinal; /* among the registered communicators with these members; 0 if it is not one */
	uint32_t context; /* what messages carry of the last two */
	int peers[];      /* by rank; MPI_UNDEFINED for one that did not start with this rank */
};

extern struct group *_Atomic groups;

void groups_start(MPI_Comm comm);
void groups_stop(void);

/* That of the communicator that the program started with. */
const struct group *group_first(void);
const struct group *group_learn(MPI_Comm comm, const char *call);

/* Returns null after a message. */
static inline const struct group *group_of(MPI_Comm comm, const char *call)
{
	for (const struct group *group = load_acquire(&groups); group; group = group->next)
		if (group->comm == comm && !load_relaxed(&group->freed))
			return group;
	return group_learn(comm, call);
}

int check_rank(const struct group *group, int rank, const char *call);
int group_rank_of(const struct group *group, int peer);

#endif
