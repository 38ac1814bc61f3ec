/* The worker threads: what the files of this folder share. */
#ifndef WORKER_WORKER_H
#define WORKER_WORKER_H

#include "graph/ring.h"
#include "graph/submit.h"
#include "sched/sched.h"

/* A job that a device worker has taken, and whose data is on its way. */
struct staged {
	struct job *job;
	struct lane *lane;
	struct fence wait;
};

enum { MOST_STAGED = 3 };

struct worker {
	OWN_LINES atomic_uint asleep;
	/* The rest is the worker's own. */
	OWN_LINES unsigned id, node;
	bool searching;
	bool started;
	pthread_t thread;
	const char *failure; /* what the running codelet has reported, or null */
	bool spoilt;         /* and it may have changed its data first */
	char failure_text[CAUSE_SIZE];

	struct job *next; /* a job to run at once */
	bool may_keep;    /* a job that becomes ready now may be `next` */

	/* On a CPU. */
	int64_t grain;    /* the recent length of a task, in nanoseconds */
	int64_t tininess; /* by how much recent tasks fell short of being worth a second worker */
	unsigned untimed, timed;
	int uncounted; /* tasks since the last census */
	struct tally_mark {
		int64_t time; /* 0 after a sleep */
		uint64_t ended;
	} census;

	/* On a device. */
	struct device *device;
	struct lane *lanes;
	bool hasty;               /* the last job took about as long as launching it */
	bool spreading;           /* the last job could use any of its lanes */
	bool overtook;            /* it was not asynchronous, and went before the staged jobs */
	struct fence last_waited; /* the end of the last job, if that was not asynchronous */
	double untimed_length;    /* of the jobs since the last that was timed */
	const struct job *chain;  /* the job being released, if a successor may be `next` */
	unsigned chain_length;
	unsigned unpolled, staged_count;
	struct staged staged[MOST_STAGED];
};

extern struct worker *workers;

static inline struct worker *worker_self(void)
{
	return this_worker == NO_WORKER ? NULL : &workers[this_worker];
}

/* idle.c */

/* Read for every task, and rarely written. */
struct regime {
	OWN_LINES atomic_uint paused;
	atomic_bool stopping;
	/* While tasks are too short to share, the one CPU worker that runs them; else NO_WORKER. */
	atomic_int soloist;
};
extern struct regime regime;

void wake_worker(int worker);
/* Returns whether the worker was asleep. */
bool wake_sleeper(unsigned worker);
void wake_node(unsigned node);
void wake_all(void);
/* Ends the soloist's turn, if it is still that worker's, and brings others in. */
void end_solo(int soloist);
/* Whether there is a job that the worker should take now. */
bool has_work(const struct worker *worker);
bool all_asleep(void);
/* The workers that are asleep or searching. */
unsigned idle_count(void);
unsigned idle_count_on(unsigned node);
/* Spins briefly, then sleeps until there may be work. */
void idle_wait(struct worker *self);
/* Sleeps until woken or for `timeout` nanoseconds, unless `busy` says that there is something to do. */
void idle_sleep(struct worker *self, int64_t timeout, bool (*busy)(const struct worker *));
/* The worker has a job, so another must take over the search. */
void idle_end_search(struct worker *self);

/* The worker is ending. */
void idle_retire(struct worker *self);

/* execute.c */

/* For struct graph_host. */
void worker_ready(struct job *job);
void worker_before_callback(void);
/* Runs a task's prologue for this worker. Returns false if the job has then gone elsewhere. */
bool job_begin(struct worker *self, struct job *job);
/* Calls the codelet of a prepared job. Returns false if it reported a failure, and the job has gone
 * elsewhere. */
bool job_execute(struct worker *self, struct job *job);
/* The same, given its buffers. */
bool job_execute_on(struct worker *self, struct job *job, void **buffers);
/* Deals with an error from data_prepare: the job goes elsewhere, or fails. */
void job_reject(struct worker *self, struct job *job, const struct claim *claim, int status);
/* Gives back a job that the worker will not run now. */
void job_put_back(struct job *job);

/* cpu.c, device.c */

void cpu_work(struct worker *self);
void device_work(struct worker *self);
/* One round of a device worker's loop, which never blocks. Returns whether it did anything. */
bool device_step(struct worker *self);
/* Whether the device worker has operations or waiters to poll. */
bool device_is_busy(const struct worker *self);
/* Polls a lane and resumes its waiters, on any of the runtime's threads. Returns whether anything happened.
 */
bool lane_tend(struct lane *lane);

/* chain.c */

/* Releases a job that a device worker has just enqueued, and may keep one successor as `next`. */
void chain_release(struct worker *self, struct job *job, double length);
/* Offers the worker such a successor. Returns whether it has kept it. */
bool chain_continues(struct worker *self, struct job *job);

/* watch.c */

int watch_start(void);
void watch_stop(void);
/* Something has begun that needs watching. */
void watch_alert(void);

#endif
