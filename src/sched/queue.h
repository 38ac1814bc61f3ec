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
	/* The first job's nodes, and whether it has JOB_MOVABLE. They are stored before `urgency`, and loaded
	 * after. */
	_Atomic uint32_t nodes;
	atomic_bool movable;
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

/* Under the lock, after a change. Returns the new urgency. */
static inline uint64_t queue_review(struct queue *queue, unsigned length)
{
	struct heap_node *first = queue->jobs.root;
	store_relaxed(&queue->length, length);
	store_relaxed(&queue->nodes, first ? job_of(first)->nodes : 0);
	store_relaxed(&queue->movable, first && (job_of(first)->flags & JOB_MOVABLE));
	return first ? ~first->key : 0;
}

static inline void queue_push(struct queue *queue, struct job *job, int32_t priority)
{
	spin_lock(&queue->lock);
	heap_push(&queue->jobs, &job->link, job_key(priority, job->number));
	atomic_store(&queue->urgency, queue_review(queue, load_relaxed(&queue->length) + 1));
	spin_unlock(&queue->lock);
}

/* Given a set of nodes, it takes only a job that one of them can run. */
static inline struct job *queue_take(struct queue *queue, uint32_t set)
{
	if (!load_relaxed(&queue->urgency))
		return NULL;
	spin_lock(&queue->lock);
	struct job *job = set && !(load_relaxed(&queue->nodes) & set) ? NULL : job_of(heap_pop(&queue->jobs));
	if (job)
		store_relaxed(&queue->urgency, queue_review(queue, load_relaxed(&queue->length) - 1));
	spin_unlock(&queue->lock);
	return job;
}

static inline struct job *queue_pop(struct queue *queue)
{
	return queue_take(queue, 0);
}

#endif
