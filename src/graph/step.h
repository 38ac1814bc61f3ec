/* A step is a job that acts on one handle for the program, in its turn among the tasks: an acquire, a
 * prefetch, an unregistration. The same step serves a call that waits, which then runs it itself, and one
 * that does not. */
#ifndef GRAPH_STEP_H
#define GRAPH_STEP_H

#include "graph/job.h"

struct step_kind {
	const char *name;
	uint16_t flags; /* of its jobs */
	/* Does the work. While it returns -EINPROGRESS, it is called again after claim->wait. */
	int (*attempt)(struct job *job, struct claim *claim);
	/* Receives the outcome, and ends the job. Null stands for job_finish. */
	void (*conclude)(struct job *job, const struct claim *claim, int status);
};

struct step {
	const struct step_kind *kind;
	void (*callback)(void *);
	void *arg;
	struct latch *waiter;
};

static inline struct step *step_of(const struct job *job)
{
	return (struct step *)(job->accesses + job->count);
}

/* `node` is where its data is served, or NO_NODE. Returns null if out of memory. */
struct job *step_create(const struct step_kind *kind, handle_t *handle, unsigned mode, int node);
/* Submits the job and waits for its turn, unless `only_now` and that has not come. Then runs it on this
 * thread. Returns its outcome, or -EAGAIN. A step that nobody waits for goes to job_submit. */
int step_perform(struct job *job, bool only_now);

/* For job_ready. */
bool step_hand_to_waiter(struct job *job);
void step_run(struct job *job);

#endif
