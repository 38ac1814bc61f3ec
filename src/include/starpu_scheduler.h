/* Priorities, and what a worker can run. */
#ifndef ORRERY_STARPU_SCHEDULER_H
#define ORRERY_STARPU_SCHEDULER_H

#include <starpu_task.h>

ORRERY_BEGIN_DECLS

struct starpu_sched_policy;

/* Any int is a priority, and higher runs first. These bounds only tell programs which range to use. */
int starpu_sched_get_min_priority(void);
int starpu_sched_get_max_priority(void);
int starpu_sched_set_min_priority(int priority);
int starpu_sched_set_max_priority(int priority);
#define STARPU_MIN_PRIO (starpu_sched_get_min_priority())
#define STARPU_MAX_PRIO (starpu_sched_get_max_priority())

/* Whether the worker can run one implementation of the task; or any, storing the first. */
int starpu_worker_can_execute_task(unsigned workerid, struct starpu_task *task, unsigned implementation);
int starpu_worker_can_execute_task_first_impl(unsigned workerid, struct starpu_task *task,
					      unsigned *implementation);

ORRERY_END_DECLS

#endif
