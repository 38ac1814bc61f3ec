#include "graph/arrange.h"

#include "graph/host.h"
#include "graph/reduce.h"
#include "graph/switch.h"
#include "graph/ticket.h"

int step_take_turn(struct job *job, struct claim *claim)
{
	(void)job;
	(void)claim;
	return 0;
}

const struct step_kind step_barrier = {"a partitioning", JOB_ORDERED | JOB_LAST, step_take_turn, NULL};

struct arrangement *arrangement_of(struct batch *batch, handle_t *handle)
{
	if (!handle->arrangement) {
		handle->arrangement = or_die(calloc(1, sizeof *handle->arrangement));
		handle->arrangement->may_be_empty = true;
		batch_watch(batch, handle);
	}
	return handle->arrangement;
}

/* It waits for the accesses that have no ticket, and later ones all take tickets until it has ended. */
void arrange_add_barrier(struct batch *batch, struct job *job)
{
	job->flags |= JOB_ORDERED | JOB_LAST;
	batch_add(batch, job);
	for (uint32_t i = 0; i < job->count; i++) {
		handle_t *handle = job->accesses[i].handle;
		handle->arrangement->in_barrier = true;
		handle->arrangement->barrier = load_relaxed(&handle->submission.issued);
	}
}

static const struct step_kind *kind_of(const struct job *job)
{
	return job->flags & JOB_STEP ? step_of(job)->kind : NULL;
}

static bool uses_value(const struct job *job, const struct access *access)
{
	const struct step_kind *kind = kind_of(job);
	return (access->handle->submission.quirks & HANDLE_ARRANGED) && !(access->mode & STARPU_SCRATCH) &&
	       kind != &step_wont_use && kind != &step_evict && kind != &step_barrier;
}

static bool changes_value(const struct access *access)
{
	return access->mode & (STARPU_W | STARPU_REDUX);
}

static void arrange_end(struct batch *batch, handle_t *handle, bool keep_value)
{
	char name[NAME_SIZE];
	struct arrangement *arrangement = handle->arrangement;
	if (arrangement->owner)
		fatal("starpu_data_unregister: %s is a child; unpartition its parent, or clean its plan",
		      handle_describe(handle, name));
	while (arrangement->plans.first)
		switch_dissolve(batch, plan_of(arrangement->plans.first), keep_value);
	/* The release of an earlier acquire must not submit anything behind the end. */
	arrangement->write_through = 0;
	if (keep_value)
		reduce_combine(batch, handle);
}

static void arrange_access(struct batch *batch, struct job *job, const struct access *access)
{
	const struct step_kind *kind = kind_of(job);
	handle_t *handle = access->handle;
	if (kind == &step_unregister || kind == &step_unregister_discarding) {
		arrange_end(batch, handle, kind == &step_unregister);
		return;
	}
	if (!(access->mode & STARPU_NOPLAN))
		switch_to(batch, handle, changes_value(access));
	if (!(access->mode & STARPU_REDUX))
		reduce_combine(batch, handle);
	bool is_hint = kind == &step_fetch || kind == &step_prefetch;
	if ((access->mode & (STARPU_R | STARPU_REDUX)) && !is_hint)
		reduce_ensure_value(batch, handle);
}

/* Done once every access has been arranged, since one may have undone what another needed. */
static bool note_access(struct job *job, struct access *access)
{
	char task[NAME_SIZE];
	char name[NAME_SIZE];
	const struct step_kind *kind = kind_of(job);
	struct arrangement *arrangement = access->handle->arrangement;
	if (!(access->mode & STARPU_NOPLAN) && !switch_is_at(access->handle, changes_value(access)))
		fatal("%s uses %s together with its ancestor, its descendant or another plan's child, and "
		      "writes one of them",
		      job_describe(job, task), handle_describe(access->handle, name));
	if (arrangement->in_barrier && ticket_reached(handle_done(access->handle), arrangement->barrier))
		arrangement->in_barrier = false;
	access->flags |= arrangement->in_barrier ? ACCESS_ORDERED : 0;
	if (kind == &step_invalidate || kind == &step_deinitialize)
		arrangement->may_be_empty = true;
	if (access->mode & STARPU_REDUX)
		reduce_contribute(job, access->handle);
	return arrangement->write_through && (access->mode & STARPU_W) && !kind;
}

bool arrange_before(struct batch *batch, struct job *job)
{
	const struct access *end = job->accesses + job->count;
	for (const struct access *access = job->accesses; access < end; access++)
		if (uses_value(job, access))
			arrange_access(batch, job, access);
	bool more = false;
	for (struct access *access = job->accesses; access < end; access++)
		if (uses_value(job, access))
			more |= note_access(job, access);
	return more;
}

void arrange_write_through(struct batch *batch, handle_t *handle)
{
	for (unsigned node = 0; node < node_count; node++)
		if (handle->arrangement->write_through >> node & 1)
			batch_add(batch, or_die(step_create(&step_fetch, handle, STARPU_R, (int)node)));
}

void arrange_after(struct batch *batch, const struct job *job)
{
	for (const struct access *access = job->accesses; access < job->accesses + job->count; access++)
		if (uses_value(job, access) && (access->mode & STARPU_W))
			arrange_write_through(batch, access->handle);
}
