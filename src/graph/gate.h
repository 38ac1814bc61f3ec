/* Explicit dependencies.
 *
 * Tasks and tags are the vertices of one graph, under one lock. A gate lets a job through once it has been
 * notified along each of its edges, and then starts a new round, so edges hold again for a task that is
 * resubmitted. A task has a gate at its start and one at its end; a tag has one that its task must pass too.
 * Only a task with dependencies, or one that the program may wait for, has a vertex. */
#ifndef GRAPH_GATE_H
#define GRAPH_GATE_H

#include "graph/job.h"

/* Edges. `at_end` delays the task's end and not its start. */
void gate_link_tasks(struct starpu_task *task, struct starpu_task *before, bool at_end);
void gate_link_tags(starpu_tag_t id, starpu_tag_t before);
/* Changes how many notifications from the program the task's end needs, or gives one. */
void gate_need_at_end(struct starpu_task *task, int count);
void gate_notify_end(struct starpu_task *task);

/* Whether nobody can depend on the task, or wait for it, so that it ends without the lock. */
static inline bool task_is_unobserved(const struct starpu_task *task)
{
	return task->detach && task->destroy && !task->regenerate && !task->use_tag && !task->starpu_private;
}

/* The life of an observed task. The first call returns false if out of memory, and both `pass` calls if they
 * have parked the job. */
bool gate_submitted(struct job *job);
bool gate_pass_start(struct job *job);
bool gate_pass_end(struct job *job);
/* Marks the task and its tag done, and resumes what waited for them. Returns a token for gate_terminate. */
void *gate_complete(const struct job *job);
/* Counts the job, and wakes those who wait for its task. That task may already be gone. */
void gate_terminate(void *token);

/* Whether every submission of the task has terminated; and waiting for that. */
bool gate_task_is_over(struct starpu_task *task);
void gate_wait_task(struct starpu_task *task);
/* Lets go of the task's vertex. */
void gate_forget_task(struct starpu_task *task);

void gate_wait_tag(starpu_tag_t id);
/* Marks a tag done and notifies its successors, unless it is done; then perhaps makes it not done. */
void gate_notify_tag(starpu_tag_t id, bool notify, bool restart);
void gate_remove_tag(starpu_tag_t id);
void gate_remove_all_tags(void);

/* Whether a thread of the program's waits for a task or a tag, which need not have been submitted. */
bool gate_is_awaited(void);
/* Reports up to `most` threads and jobs that wait at gates, with what they wait for. Returns how many. */
unsigned gate_report(unsigned most);

#endif
