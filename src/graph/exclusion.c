#include "graph/exclusion.h"

static struct {
	OWN_LINES struct spinlock lock;
} all;

void exclusion_lock(void)
{
	spin_lock(&all.lock);
}

void exclusion_unlock(void)
{
	spin_unlock(&all.lock);
}

static handle_t *first_conflict(const struct job *job)
{
	for (const struct access *access = job->accesses; access < job->accesses + job->count; access++) {
		const struct exclusion *state = &access->handle->exclusion;
		if ((access->flags & ACCESS_EXCLUDES) &&
		    (state->holders < 0 || (state->holders && (access->flags & ACCESS_WRITES)) ||
		     ((job->flags & JOB_LAST) && atomic_load(&state->ticketless))))
			return access->handle;
	}
	return NULL;
}

/* Returns null if the job has taken its handles, else the one that is in its way. */
static handle_t *take(struct job *job, bool park)
{
	handle_t *conflict = first_conflict(job);
	if (conflict && park)
		heap_push(&conflict->exclusion.blocked, &job->link,
			  job->flags & JOB_LAST ? UINT64_MAX : job_key(job->priority, job->number));
	for (const struct access *access = job->accesses; !conflict && access < job->accesses + job->count;
	     access++)
		if (access->flags & ACCESS_EXCLUDES)
			access->handle->exclusion.holders += access->flags & ACCESS_WRITES ? -1 : 1;
	return conflict;
}

bool exclusion_take(struct job *job, bool park)
{
	exclusion_lock();
	bool taken = !take(job, park);
	exclusion_unlock();
	return taken;
}

/* A job that another handle blocks moves there. The search ends at one that this handle still blocks. */
static struct heap_node **hand_over(handle_t *handle, struct heap_node **end)
{
	struct exclusion *state = &handle->exclusion;
	while (state->holders >= 0 && state->blocked.root) {
		struct job *job = job_of(heap_pop(&state->blocked));
		handle_t *conflict = take(job, true);
		if (conflict == handle)
			break;
		if (conflict)
			continue;
		job->link.sibling = NULL;
		*end = &job->link;
		end = &job->link.sibling;
	}
	return end;
}

struct heap_node *exclusion_give_back(struct job *job)
{
	const struct access *last = job->accesses + job->count;
	struct heap_node *first = NULL;
	struct heap_node **end = &first;
	exclusion_lock();
	for (const struct access *access = job->accesses; access < last; access++) {
		if (access->flags & ACCESS_EXCLUDES)
			access->handle->exclusion.holders -= access->flags & ACCESS_WRITES ? -1 : 1;
		if (access->flags & ACCESS_COUNTED)
			access->handle->exclusion.returned++;
		if (access->flags & ACCESS_TICKETLESS)
			atomic_fetch_sub(&access->handle->exclusion.ticketless, 1);
	}
	for (const struct access *access = job->accesses; access < last; access++)
		if (access->flags & (ACCESS_EXCLUDES | ACCESS_TICKETLESS))
			end = hand_over(access->handle, end);
	exclusion_unlock();
	return first;
}

bool exclusion_visit_first(handle_t *handle, void (*visit)(struct job *job, handle_t *handle))
{
	exclusion_lock();
	struct job *first = job_of(handle->exclusion.blocked.root);
	if (first)
		visit(first, handle);
	exclusion_unlock();
	return first;
}
