/* A queue of ready jobs that any thread may push to, pop from, or look at without its lock. */
#ifndef SCHED_QUEUE_H
#define SCHED_QUEUE_H

#include "graph/job.h"

/* Zeroed, it is empty. */
struct queue {
	OWN_LINES struct spinlock lock;
	struct heap jobs;
	/* The complement of the least key, so 0 when empty and higher for a more urgent job. Its store in a
	 * push and the load in queue_urgency are sequentially consistent, for the protocol in worker/idle.c.
	 */
	_Atomic uint64_t urgency;
	atomic_uint length;
};

static inline uint64_t queue_urgency(const struct queue *queue)
{
	return atomic_load(&queue->urgency);
}

/* The part of an urgency that comes from the priority. */
static inline uint32_t urgency_level(uint64_t urgency)
{
	return (uint32_t)(urgency >> 32);
}

static inline void queue_push(struct queue *queue, struct job *job, int32_t priority)
{
	spin_lock(&queue->lock);
	heap_push(&queue->jobs, &job->link, job_key(priority, job->number));
	store_relaxed(&queue->length, load_relaxed(&queue->length) + 1);
	atomic_store(&queue->urgency, ~queue->jobs.root->key);
	spin_unlock(&queue->lock);
}

static inline struct job *queue_pop(struct queue *queue)
{
	if (!load_relaxed(&queue->urgency))
		return NULL;
	spin_lock(&queue->lock);
	struct job *job = job_of(heap_pop(&queue->jobs));
	store_relaxed(&queue->length, load_relaxed(&queue->length) - (job != NULL));
	store_relaxed(&queue->urgency, queue->jobs.root ? ~queue->jobs.root->key : 0);
	spin_unlock(&queue->lock);
	return job;
}

#endif
