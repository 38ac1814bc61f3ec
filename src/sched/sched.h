/* Scheduling: which workers may run a ready job, and the policy that chooses among them. */
#ifndef SCHED_SCHED_H
#define SCHED_SCHED_H

#include "sched/queue.h"

/* On a device, jobs with less data than this, and of fewer microseconds, are held up by their launches, which
 * no order helps. */
enum { SMALL_DATA = 16 << 10, SHORT_JOB = 20 };

/* How many microseconds ahead the only device is fed: far enough to hide its copies. */
enum { DEPTH_ALONE = 8000 };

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
	POLICY_PARALLEL = 1 << 6, /* a parallel codelet gets a share of the free CPU workers */
	POLICY_TEAM = 1 << 7,     /* every job gets all the context's CPU workers */
};

struct policy {
	const char *name;
	const struct policy_ops *ops;
	unsigned options;
	const char *description;
};

/* What scheduling asks of the workers. */
struct sched_host {
	void (*wake_worker)(int worker);
	/* Wakes one worker of a node, unless one is already looking for work. */
	void (*wake_node)(unsigned node);
	/* Wakes a worker, and returns whether it was asleep. */
	bool (*wake_sleeper)(unsigned worker);
};
extern struct sched_host sched_host;

/* Read for every task, and rarely written. */
struct sched_modes {
	/* There has been a context that is not direct (see sched/context.h), or a combined worker. */
	OWN_LINES atomic_bool elaborate;
	atomic_bool cpus_held; /* beside a device: every CPU worker is in a long task */
	uint16_t plain_flag;   /* JOB_PLAIN, if jobs for any CPU worker with nothing else to them are plain */
};
extern struct sched_modes sched_modes;

/* Jobs that only one worker may run. */
extern struct queue inboxes[STARPU_NMAXWORKERS];

/* Closes every context, once the workers have stopped. */
void sched_stop(void);

/* Whether a worker can run one implementation of a job, or any. */
bool sched_can_run_as(struct job *job, unsigned worker, unsigned implementation);
bool sched_can_run(struct job *job, unsigned worker);
uint32_t nodes_without_failed(uint32_t set);

static inline bool sched_is_for_any_cpu(const struct job *job)
{
	return job->nodes == node_bit(STARPU_MAIN_RAM) && job->worker == NO_WORKER &&
	       !(job->flags & JOB_RESTRICTED);
}

int sched_vet_slowly(struct job *job);

/* Checks that some worker can run a job, else returns -ENODEV. On success the job has its context, is marked
 * plain if it is, and must be submitted. */
static inline int sched_vet(struct job *job)
{
	if (unlikely(!sched_is_for_any_cpu(job) || load_relaxed(&sched_modes.elaborate)))
		return sched_vet_slowly(job);
	job->flags |= sched_modes.plain_flag;
	return 0;
}

/* Whether the policy of every job lets a device start first what needs no copy. */
bool sched_prefers_resident(void);

/* Policies deal in whole nodes. So this drops the nodes where no member can run a restricted job and, if on
 * some node only part of the workers can, returns one to give it to: they take turns. Else NO_WORKER. */
int sched_narrow(struct job *job);
/* Gives a ready job to its worker or its policy. Returns false, and keeps nothing, if no worker is left. */
bool sched_dispatch(struct job *job);
/* Gives a job to one worker. */
void sched_assign(struct job *job, unsigned worker);
struct job *sched_pop(const struct asker *asker);
bool sched_offers(unsigned worker);
/* The same, without the direct context, whose jobs a soloist keeps to itself. */
struct job *sched_pop_own(const struct asker *asker);
bool sched_offers_own(unsigned worker);

#endif
