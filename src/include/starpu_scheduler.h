/* Priorities, and writing a scheduling policy. */
#ifndef ORRERY_STARPU_SCHEDULER_H
#define ORRERY_STARPU_SCHEDULER_H

#include <starpu_task.h>
#include <starpu_thread.h>

ORRERY_BEGIN_DECLS

/* Any int is a priority, and higher runs first. These bounds, which are those of the calling thread's
 * context, only tell programs which range to use. */
int starpu_sched_get_min_priority(void);
int starpu_sched_get_max_priority(void);
int starpu_sched_set_min_priority(int priority);
int starpu_sched_set_max_priority(int priority);
#define STARPU_MIN_PRIO (starpu_sched_get_min_priority())
#define STARPU_MAX_PRIO (starpu_sched_get_max_priority())

/* A policy of the program's own. Only push_task is required. Methods run on any thread, several at once.
 *
 * A worker that gets no task sleeps. While the policy holds tasks, its workers ask again after each push,
 * successful pop, post_exec_hook, do_schedule and change of members, so it need not wake them then. To
 * release a task at any other time, it calls starpu_wake_worker_relax_light or a sibling. */
struct starpu_sched_policy {
	void (*init_sched)(unsigned context);
	void (*deinit_sched)(unsigned context);
	int (*push_task)(struct starpu_task *task);             /* takes a ready task, and returns 0 */
	double (*simulate_push_task)(struct starpu_task *task); /* never called */
	/* Tells of a ready task that the program pinned to a worker. */
	void (*push_task_notify)(struct starpu_task *task, int workerid, int perf_workerid, unsigned context);
	/* Runs on the worker, under its mutex. A task that this worker cannot run goes to one that can. */
	struct starpu_task *(*pop_task)(unsigned context);
	void (*submit_hook)(struct starpu_task *task);
	/* These two run on the worker, just before and after the codelet's function. */
	void (*pre_exec_hook)(struct starpu_task *task, unsigned context);
	void (*post_exec_hook)(struct starpu_task *task, unsigned context);
	void (*do_schedule)(unsigned context); /* the program is about to wait */
	void (*add_workers)(unsigned context, int *workerids, unsigned count);
	void (*remove_workers)(unsigned context, int *workerids, unsigned count);
	int prefetches;
	const char *policy_name;
	const char *policy_description;
	enum starpu_worker_collection_type worker_type;
};

/* The library that STARPU_SCHED_LIB names defines this, to offer policies to STARPU_SCHED by name. */
struct starpu_sched_policy *starpu_get_sched_lib_policy(const char *name);

/* Calls the do_schedule method of every context's policy. */
void starpu_do_schedule(void);

/* Whether the worker can run one implementation of the task; or any, storing the first, or a bit for each. */
int starpu_worker_can_execute_task(unsigned workerid, struct starpu_task *task, unsigned implementation);
int starpu_worker_can_execute_task_first_impl(unsigned workerid, struct starpu_task *task,
					      unsigned *implementation);
int starpu_worker_can_execute_task_impl(unsigned workerid, struct starpu_task *task, unsigned *mask);

/* Hands a task that the policy holds to one member, which runs such tasks by priority, whatever `back` says.
 * Returns 0, or -EINVAL after a message if that worker cannot run it. */
int starpu_push_local_task(int workerid, struct starpu_task *task, int back);
/* The policy has queued the task. Notes the time if the task is profiled, and returns 0. */
int starpu_push_task_end(struct starpu_task *task);
/* The number of a task that has been submitted and is not over, else 0. */
unsigned long starpu_task_get_job_id(struct starpu_task *task);

/* Whether STARPU_PREFETCH lets policies copy data early. */
int starpu_get_prefetch_flag(void);
/* Starts copying what a task that the policy holds will read, to a node or to a worker's. Returns 0. */
int starpu_prefetch_task_input_on_node(struct starpu_task *task, unsigned node);
int starpu_prefetch_task_input_for(struct starpu_task *task, unsigned workerid);
#define starpu_idle_prefetch_task_input_on_node starpu_prefetch_task_input_on_node
#define starpu_idle_prefetch_task_input_for starpu_prefetch_task_input_for

/* Makes the worker ask its policies again. Returns whether it was asleep. The four are the same. */
int starpu_wake_worker_relax_light(int workerid);
int starpu_wake_worker_relax(int workerid);
int starpu_wake_worker_no_relax(int workerid);
int starpu_wake_worker_locked(int workerid);

/* Each worker has a recursive mutex, which it holds in pop_task except between relax_on and relax_off. A
 * worker also lets go of its own while it locks another's, so that two can steal from each other. */
void starpu_worker_lock(int workerid);
int starpu_worker_trylock(int workerid); /* 0 if it got the lock */
void starpu_worker_unlock(int workerid);
void starpu_worker_lock_self(void);
void starpu_worker_unlock_self(void);
void starpu_worker_relax_on(void);
void starpu_worker_relax_off(void);
/* That mutex, and a condition that a method may signal. Workers do not sleep on it. */
void starpu_worker_get_sched_condition(int workerid, starpu_pthread_mutex_t **mutex,
				       starpu_pthread_cond_t **condition);

ORRERY_END_DECLS

#endif
