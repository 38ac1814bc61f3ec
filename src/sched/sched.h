/* Scheduling: which workers may run a ready job, and the policy that chooses among them. */
#ifndef SCHED_SCHED_H
#define SCHED_SCHED_H

#include "sched/queue.h"

/* A worker that wants a job. */
struct asker {
	unsigned worker;
	bool thorough;  /* look at other workers' queues too */
	double backlog; /* on a device: predicted microseconds until it could start another kernel */
};

struct context;

struct policy_ops {
	/* Returns the policy's state, or null if out of memory. */
	void *(*create)(struct context *context, unsigned options);
	void (*destroy)(void *state);
	/* Takes a job that every member on its nodes can run, and wakes a worker that should. */
	void (*push)(void *state, struct job *job);
	struct job *(*pop)(void *state, const struct asker *asker);
	/* Whether a thorough pop could give the worker a job. It takes no lock, and follows worker/idle.c. */
	bool (*offers)(void *state, unsigned worker);
};

enum policy_options {
	/* Any CPU worker may take plain jobs straight from the ring, and keep a successor for itself. */
	POLICY_LOCAL = 1 << 0,
	POLICY_SORTED = 1 << 1,     /* by priority */
	POLICY_RANDOM = 1 << 2,     /* a worker is drawn for each job */
	POLICY_COPY_AWARE = 1 << 3, /* placement counts the time of copies */
	POLICY_READY_FIRST =
		1 << 4,        /* a device prefers jobs that can start at once, then copies that serve many */
	POLICY_REUSE = 1 << 5, /* a copy's time is shared among the submitted tasks that use the data */
};

struct policy {
	const char *name;
	const struct policy_ops *ops;
	unsigned options;
	const char *description;
};

/* A set of workers with a policy. */
struct context {
	const struct policy *policy;
	void *state;
};

/* What scheduling asks of the workers. */
struct sched_host {
	void (*wake_worker)(int worker);
	/* Wakes one worker of a node, unless one is already looking for work. */
	void (*wake_node)(unsigned node);
};
extern struct sched_host sched_host;

extern struct context contexts[STARPU_NMAX_SCHED_CTXS];
/* Jobs that only one worker may run. */
extern struct queue inboxes[STARPU_NMAXWORKERS];

/* Finds a policy by name; null gives the default. Returns null after a message if there is none such. */
const struct policy *policy_named(const char *name, const char *source);

/* Once the workers are known and before they start. Returns 0 or -ENOMEM. */
int sched_start(const struct policy *policy);
void sched_stop(void);

/* Whether a worker can run one implementation of a job, or any. */
bool sched_can_run_as(struct job *job, unsigned worker, unsigned implementation);
bool sched_can_run(struct job *job, unsigned worker);
/* Whether jobs for any CPU worker, with nothing else to them, are plain. */
extern bool sched_has_plain_jobs;
int sched_find_worker(struct job *job);

/* Checks that some worker can run a job about to be submitted, and marks it plain if it is. Else -ENODEV. */
static inline int sched_vet(struct job *job)
{
	if (unlikely(job->nodes != node_bit(STARPU_MAIN_RAM) || job->worker != NO_WORKER ||
		     (job->flags & JOB_RESTRICTED)))
		return sched_find_worker(job);
	job->flags |= sched_has_plain_jobs ? JOB_PLAIN : 0;
	return 0;
}

/* Gives a ready job to its worker or its policy. Returns false, and keeps nothing, if no worker is left. */
bool sched_dispatch(struct job *job);
/* Gives a job to one worker. */
void sched_assign(struct job *job, unsigned worker);
struct job *sched_pop(const struct asker *asker);
bool sched_offers(unsigned worker);

#endif
