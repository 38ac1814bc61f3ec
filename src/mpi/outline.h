/* What every rank must know of a task, whether or not it runs it: its data, and the rank that runs it. */
#ifndef MPI_OUTLINE_H
#define MPI_OUTLINE_H

#include "mpi/spread.h"

/* Beside a rank: every rank runs it; or one that cannot be told from here, since a handle is null. */
enum { RUNS_EVERYWHERE = STARPU_MPI_PER_NODE, RUNS_ELSEWHERE = -3, RUNS_UNDECIDED = -1 };

struct outline {
	const struct group *group;
	const char *call;
	struct starpu_data_descr *uses;
	unsigned count, capacity;
	int runner;
	int priority;
	int policy;
	bool concerns_me; /* else there is nothing to run, move or note here */
	struct starpu_data_descr room[STARPU_NMAXBUFS];
};

/* Starts an outline with no data. Returns 0, or -EINVAL after a message, as do the next two. */
static inline int outline_open(struct outline *outline, MPI_Comm comm, const char *call)
{
	outline->group = group_of(comm, call);
	outline->call = call;
	outline->uses = outline->room;
	outline->count = 0;
	outline->capacity = STARPU_NMAXBUFS;
	outline->runner = RUNS_UNDECIDED;
	outline->priority = 0;
	outline->policy = STARPU_MPI_NODE_SELECTION_CURRENT_POLICY;
	return outline->group ? 0 : -EINVAL;
}

/* Reads an argument list, with no allocation unless it has more than STARPU_NMAXBUFS handles. */
int outline_read(struct outline *outline, const struct starpu_codelet *cl, va_list *list);
/* Checks the handles, and settles `runner` and `concerns_me`. */
int outline_place(struct outline *outline);

/* Only after outline_read. */
static inline void outline_close(struct outline *outline)
{
	if (unlikely(outline->uses != outline->room))
		free(outline->uses);
}

static inline bool mode_reduces(unsigned mode)
{
	return mode & (STARPU_REDUX | STARPU_MPI_REDUX);
}

/* Whether an access reads or writes the owner's value. */
static inline bool mode_has(unsigned mode, unsigned direction)
{
	return (mode & direction) && !(mode & (STARPU_SCRATCH | STARPU_REDUX | STARPU_MPI_REDUX));
}

#endif
