/* Measurements that a program reads while it runs: of each task, worker and link. Dates count from
 * starpu_init, like starpu_timing_now. Work on a device is timed by the device. */
#ifndef ORRERY_STARPU_PROFILING_H
#define ORRERY_STARPU_PROFILING_H

#include <errno.h>
#include <starpu_config.h>
#include <stdint.h>
#include <time.h>

ORRERY_BEGIN_DECLS

struct starpu_codelet;

#define STARPU_PROFILING_DISABLE 0
#define STARPU_PROFILING_ENABLE 1

/* A task submitted while profiling is on has one in `profiling_info`, until it is destroyed or submitted
 * again. It is complete when the task's callback starts. */
struct starpu_profiling_task_info {
	struct timespec submit_time;
	struct timespec push_end_time; /* when the program's own policy had queued it; else as submit_time */
	struct timespec start_time;    /* of its codelet */
	struct timespec end_time;
	int workerid;
};

struct starpu_profiling_worker_info {
	struct timespec start_time; /* of the interval that the rest covers */
	struct timespec total_time;
	struct timespec executing_time; /* with at least one codelet running */
	struct timespec sleeping_time;  /* with nothing to do */
	int executed_tasks;
	double flops; /* the sum of the tasks' own `flops` */
};

struct starpu_profiling_bus_info {
	struct timespec start_time;
	struct timespec total_time;
	long long transferred_bytes;
	int transfer_count;
};

/* Turns profiling on or off, from any thread. Turning it on resets every count. Returns the previous status,
 * or -EINVAL. */
int starpu_profiling_status_set(int status);
int starpu_profiling_status_get(void);
/* Resets every count, and turns profiling on if STARPU_PROFILING asks for it. */
void starpu_profiling_init(void);
/* Before starpu_init: the rank that the trace carries and is named by, in place of the launcher's. */
void starpu_profiling_set_id(int id);

/* Stores what a worker has done since the last call, unless `info` is null, and resets its counts. Returns 0,
 * or -EINVAL if there is no such worker. */
int starpu_profiling_worker_get_info(int workerid, struct starpu_profiling_worker_info *info);

/* A bus leads from one memory node to another; each ordered pair has one. These return -1 if there is none.
 */
int starpu_bus_get_count(void);
int starpu_bus_get_id(int source, int destination);
int starpu_bus_get_src(int bus);
int starpu_bus_get_dst(int bus);
/* As for a worker. Copies are counted whether profiling is on or not. */
int starpu_bus_get_profiling_info(int bus, struct starpu_profiling_bus_info *info);

/* Print the counts if STARPU_BUS_STATS, or STARPU_WORKER_STATS, asks for them. starpu_shutdown calls both. */
void starpu_profiling_bus_helper_display_summary(void);
void starpu_profiling_worker_helper_display_summary(void);
/* Prints on standard error how many of the codelet's tasks each worker ran while profiling was on. */
void starpu_codelet_display_stats(const struct starpu_codelet *codelet);
/* Prints on standard error what each node holds, and the nodes on which each registered handle is valid. */
void starpu_data_display_memory_stats(void);

/* Microseconds from `start` to `end`, and in `time`. */
double starpu_timing_timespec_delay_us(const struct timespec *start, const struct timespec *end);
double starpu_timing_timespec_to_us(const struct timespec *time);

ORRERY_END_DECLS

#endif
