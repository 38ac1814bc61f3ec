/* A job is one submission on its way through the runtime: a task, or a step on the program's behalf.
 *
 *   job_submit    takes its tickets; a plain job then goes into a ring, and any other on to job_advance
 *   job_advance   waits for its tickets, then its explicit dependencies, then for exclusion
 *   job_ready     hands it to the scheduler, or runs it on the spot if it needs no worker
 *   job_release   lets later accesses go; a device does this as soon as the work is enqueued
 *   job_finish    runs its callbacks, counts it and frees it
 *
 * Exactly one thread, or one queue, owns a job at any time. */
#ifndef GRAPH_JOB_H
#define GRAPH_JOB_H

#include "data/coherence.h"
#include <starpu_task.h>

enum job_flags {
	JOB_PLAIN =
		1 << 0, /* it is for any worker of its first node, and nothing needs to see it become ready */
	JOB_GATED = 1 << 1,      /* it has yet to pass explicit dependencies */
	JOB_EXCLUDES = 1 << 2,   /* some access has ACCESS_EXCLUDES */
	JOB_INDIRECT = 1 << 3,   /* some access is private, or on another node than its worker's */
	JOB_RESTRICTED = 1 << 4, /* can_execute or a set of worker ids has a say in where it runs */
	JOB_CHOOSES = 1 << 5,    /* its function is not simply the first of the list */
	JOB_STEP = 1 << 6,       /* it is a struct step, not a task */
	JOB_ORDERED = 1 << 7,    /* it takes tickets even where consistency is off */
	JOB_LAST = 1 << 8,       /* it also waits for all accesses without tickets */
	JOB_RELEASED = 1 << 9,
	JOB_PLACED = 1 << 10,     /* the program's own cost function placed it, so no other node steals it */
	JOB_POPPED = 1 << 11,     /* a worker has run its prologue */
	JOB_TICKETLESS = 1 << 12, /* some access has ACCESS_TICKETLESS */
	JOB_OWED = 1 << 13,       /* older jobs wait for it, though its number is new */
	JOB_ANNOTATED = 1 << 14,  /* ThreadSanitizer must be told of it: see graph/race.h */
	JOB_MOVABLE = 1 << 15,    /* it is queued for CPUs only because a faster device was busy */
};

/* What job_resume does with a job that was parked on a fence or at a gate. */
enum job_stage { STAGE_WAITING, STAGE_READY, STAGE_ENQUEUED, STAGE_ENDING };

struct model_entry;

struct job {
	struct heap_node link;
	struct starpu_codelet *cl;
	struct starpu_task *task; /* null until a program can see it */
	uint64_t number;          /* in order of submission, from 1 */
	int32_t priority;
	uint32_t nodes; /* the memory nodes whose workers may run it; none if it needs no worker */
	uint32_t count; /* of accesses */
	uint16_t flags;
	uint8_t stage;
	uint8_t context;

	uint32_t cursor; /* accesses before it have met their tickets */
	uint32_t arg_size;
	struct model_entry *entry;
	float predicted; /* microseconds, or 0 */
	struct place place;
	int16_t worker; /* the only one that may run it, or NO_WORKER */
	uint8_t implementation;
	_Alignas(16) struct access accesses[]; /* followed by arg_size bytes of argument */
};

/* What the graph asks of the layers above it. */
struct graph_host {
	/* Takes a task that a worker can now run. */
	void (*ready)(struct job *job);
	/* The program is about to be called back on this thread. */
	void (*before_callback)(void);
	/* Jobs have entered a node's ring. */
	void (*offered)(unsigned node);
	/* Something was parked for this worker, or for NO_WORKER, to poll. */
	void (*attend)(int worker);
	/* Whether nothing can end until the program does something. */
	bool (*stalled)(void);
	/* A task of a context other than 0 is over. */
	void (*context_job_ended)(unsigned context);
};
extern struct graph_host graph_host;

/* The job whose codelet or callback runs on this thread. */
extern THREAD_LOCAL struct job *this_job;

extern THREAD_LOCAL unsigned callback_depth;

/* Whether the thread is the program's own, and outside any callback, so that it may wait for tasks. */
static inline bool job_may_block(void)
{
	return this_worker == NO_WORKER && !callback_depth;
}

/* Calls the program back, with a job, or null, as the current one. */
void job_call(struct job *job, void (*callback)(void *), void *arg);

static inline size_t job_size(size_t count, size_t arg_size)
{
	return sizeof(struct job) + count * sizeof(struct access) + arg_size;
}

static inline void *job_inline_arg(struct job *job)
{
	return job->accesses + job->count;
}

/* What its codelet receives. */
static inline void *job_argument(struct job *job)
{
	return job->task ? job->task->cl_arg : job->arg_size ? job_inline_arg(job) : NULL;
}

static inline struct job *job_of(struct heap_node *link)
{
	return (struct job *)link;
}

/* The caller fills in the accesses and the argument. Returns null if out of memory. */
static inline struct job *job_create(struct starpu_codelet *cl, uint32_t count, uint32_t arg_size)
{
	struct job *job = pool_allocate(job_size(count, arg_size));
	if (job)
		*job = (struct job){.cl = cl, .count = count, .arg_size = arg_size, .worker = NO_WORKER};
	return job;
}

static inline void job_free(struct job *job)
{
	pool_free(job, job_size(job->count, job->arg_size));
}

/* Orders jobs by falling priority, then by age. No key is UINT64_MAX. */
static inline uint64_t job_key(int32_t priority, uint64_t number)
{
	return (uint64_t)((int64_t)INT32_MAX - priority) << 32 | (number & INT32_MAX);
}

static inline struct claim job_claim(struct job *job, struct lane *lane)
{
	return (struct claim){
		.accesses = job->accesses, .count = job->count, .place = &job->place, .lane = lane};
}

/* Returns whether the job is ready. If not it is parked, and whoever frees it calls job_ready. */
bool job_advance(struct job *job);
void job_ready(struct job *job);
void job_release(struct job *job);
void job_finish(struct job *job);

/* Parks a job until a fence has passed, or for a moment if the fence is null. job_resume follows. */
void job_defer(struct job *job, struct fence fence);
/* Resumes a list linked by `sibling`. `lane` is where they were parked, or null. */
void job_resume(struct heap_node *first, struct lane *lane);
/* The jobs that were parked for a moment. */
bool job_has_deferred(void);
void job_retry_deferred(void);

/* The task's name, else its codelet's, else its model's, else null. */
const char *task_name(const struct starpu_task *task, const struct starpu_codelet *cl);
/* Writes the job's number and name, for a message. */
const char *job_describe(const struct job *job, char text[static NAME_SIZE]);

#endif
