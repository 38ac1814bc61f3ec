/* Submission: giving a job its number and its tickets. */
#ifndef GRAPH_SUBMIT_H
#define GRAPH_SUBMIT_H

#include "graph/job.h"

/* Takes over a job. It may have ended, and been freed, by the time this returns. */
void job_submit(struct job *job);
/* Submits a job of one access only if that can start at once, and then leaves it ready with the caller. */
bool job_try_submit(struct job *job);

/* Jobs that take their tickets in one hold of the submission lock, and start when the batch is closed. */
struct batch {
	struct heap_node *first, *last;
};

void batch_open(struct batch *batch);
void batch_add(struct batch *batch, struct job *job);
/* The job's first access takes over the turn of a running step, which may then end. */
void batch_add_heir(struct batch *batch, struct job *job, struct job *step);
/* From now on, each job that uses the handle goes through arrange_before. */
void batch_watch(struct batch *batch, handle_t *handle);
void batch_close(struct batch *batch);

/* A handle's HANDLE_* quirks, which change under the submission lock. */
void submission_set_quirk(handle_t *handle, unsigned quirk, bool on);
unsigned submission_quirks(const handle_t *handle);

/* The count of jobs ever submitted. */
uint64_t submitted_count(void);

#endif
