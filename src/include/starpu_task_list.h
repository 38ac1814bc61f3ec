/* Lists of tasks, for scheduling policies. They link through the task's own `prev` and `next`, so a task is
 * in one list at a time. They take no locks. */
#ifndef ORRERY_STARPU_TASK_LIST_H
#define ORRERY_STARPU_TASK_LIST_H

#include <starpu_config.h>

ORRERY_BEGIN_DECLS

struct starpu_task;

/* A zeroed struct is the empty list. */
struct starpu_task_list {
	struct starpu_task *head;
	struct starpu_task *tail;
};

/* Makes the list empty. */
void starpu_task_list_init(struct starpu_task_list *list);
/* Whether the list has no task; whether it has this one. */
int starpu_task_list_empty(const struct starpu_task_list *list);
int starpu_task_list_ismember(const struct starpu_task_list *list, const struct starpu_task *task);

/* Add a task at one end. */
void starpu_task_list_push_front(struct starpu_task_list *list, struct starpu_task *task);
void starpu_task_list_push_back(struct starpu_task_list *list, struct starpu_task *task);
/* The task at one end, or NULL. The `pop` forms remove it. */
struct starpu_task *starpu_task_list_front(const struct starpu_task_list *list);
struct starpu_task *starpu_task_list_back(const struct starpu_task_list *list);
struct starpu_task *starpu_task_list_pop_front(struct starpu_task_list *list);
struct starpu_task *starpu_task_list_pop_back(struct starpu_task_list *list);
/* Removes a task that is in the list. */
void starpu_task_list_erase(struct starpu_task_list *list, struct starpu_task *task);
/* Makes `to` hold the tasks of `from`, and empties `from`. */
void starpu_task_list_move(struct starpu_task_list *to, struct starpu_task_list *from);

/* Iteration: start at `begin`, and take `next` until it gives `end`. */
struct starpu_task *starpu_task_list_begin(const struct starpu_task_list *list);
struct starpu_task *starpu_task_list_next(const struct starpu_task *task);
struct starpu_task *starpu_task_list_end(const struct starpu_task_list *list);

ORRERY_END_DECLS

#endif
