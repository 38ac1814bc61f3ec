/* Parallel tasks: several CPU workers, a gang, given to one call of a codelet.
 *
 * The worker that takes the job leads. It books the seats of all the others in one step, and only once they
 * and its own are free; while it waits for that, it joins any gang that has booked its own. So a gang never
 * waits for a worker that waits for another gang, and gangs cannot deadlock. A booked worker learns of it
 * from a *bell*, an empty job at the head of its inbox, so the workers' loop knows nothing of gangs.
 *
 * A team or a combined worker waits for all its members. Under POLICY_PARALLEL a job asks for its share of
 * the free workers, and starts without those that are held up in a codelet. */
#ifndef WORKER_GANG_H
#define WORKER_GANG_H

#include "worker/worker.h"

/* `single`: one gang at a time. Stopping follows the end of the workers. */
void gangs_start(bool single);
void gangs_stop(void);

/* Calls the codelet of a job that has a task, with as many workers as it should have. */
void gang_call(struct job *job, starpu_cpu_func_t function, void **buffers, void *arg);

static inline bool job_is_bell(const struct job *job)
{
	return !job->cl;
}
/* Frees a bell, and serves the gang that rang it if that still wants this worker. */
void gang_answer(struct job *bell);

/* The calling worker's place in its gang. */
struct gang_place {
	unsigned rank, size; /* both 0 outside a gang */
	int combined;        /* the id of the combined worker that the task was pinned to, or 0 */
};
extern THREAD_LOCAL struct gang_place this_place;

/* Returns the id of a combined worker with these distinct CPU workers, or -ENOSPC. */
int combined_worker_for(const int *ids, unsigned count);

#endif
