/* Explicit dependencies, between tasks and between tags. They hold again each time a task is resubmitted.
 * A dependency that closes a cycle of tasks, none of which has run or regenerates, is an error. */
#ifndef ORRERY_STARPU_TASK_DEP_H
#define ORRERY_STARPU_TASK_DEP_H

#include <starpu_task.h>

ORRERY_BEGIN_DECLS

/* The task, not yet submitted, starts after the others, which must not have been freed. */
void starpu_task_declare_deps_array(struct starpu_task *task, unsigned count, struct starpu_task *others[]);
void starpu_task_declare_deps(struct starpu_task *task, unsigned count, ...);
/* The task, not yet over, ends after the others. */
void starpu_task_declare_end_deps_array(struct starpu_task *task, unsigned count,
					struct starpu_task *others[]);
void starpu_task_declare_end_deps(struct starpu_task *task, unsigned count, ...);
/* The task ends only after count calls of starpu_task_end_dep_release. */
void starpu_task_end_dep_add(struct starpu_task *task, int count);
void starpu_task_end_dep_release(struct starpu_task *task);

/* The task that uses a tag starts after other tags are done. Cast variable arguments to starpu_tag_t. */
void starpu_tag_declare_deps(starpu_tag_t id, unsigned count, ...);
void starpu_tag_declare_deps_array(starpu_tag_t id, unsigned count, starpu_tag_t *others);
/* Waits until tags are done. Returns 0, or -EDEADLK in a codelet or callback. */
int starpu_tag_wait(starpu_tag_t id);
int starpu_tag_wait_array(unsigned count, starpu_tag_t *ids);
/* Marks a tag done; restart makes it not done again. */
void starpu_tag_notify_from_apps(starpu_tag_t id);
void starpu_tag_restart(starpu_tag_t id);
void starpu_tag_notify_restart_from_apps(starpu_tag_t id);
void starpu_tag_remove(starpu_tag_t id);
/* Submits an empty task with a tag, that depends on other tags and then calls back. */
void starpu_create_sync_task(starpu_tag_t id, unsigned count, starpu_tag_t *others, void (*callback)(void *),
			     void *arg);

ORRERY_END_DECLS

#endif
