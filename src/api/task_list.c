/* Doubly linked lists of tasks, for scheduling policies. */
#include <stddef.h>

#include <starpu_task.h>
#include <starpu_task_list.h>

void starpu_task_list_init(struct starpu_task_list *list)
{
	*list = (struct starpu_task_list){0};
}

int starpu_task_list_empty(const struct starpu_task_list *list)
{
	return !list->head;
}

int starpu_task_list_ismember(const struct starpu_task_list *list, const struct starpu_task *task)
{
	const struct starpu_task *member = list->head;
	while (member && member != task)
		member = member->next;
	return member != NULL;
}

static void insert(struct starpu_task_list *list, struct starpu_task *prev, struct starpu_task *task,
		   struct starpu_task *next)
{
	task->prev = prev;
	task->next = next;
	*(prev ? &prev->next : &list->head) = task;
	*(next ? &next->prev : &list->tail) = task;
}

void starpu_task_list_push_front(struct starpu_task_list *list, struct starpu_task *task)
{
	insert(list, NULL, task, list->head);
}

void starpu_task_list_push_back(struct starpu_task_list *list, struct starpu_task *task)
{
	insert(list, list->tail, task, NULL);
}

struct starpu_task *starpu_task_list_front(const struct starpu_task_list *list)
{
	return list->head;
}

struct starpu_task *starpu_task_list_back(const struct starpu_task_list *list)
{
	return list->tail;
}

void starpu_task_list_erase(struct starpu_task_list *list, struct starpu_task *task)
{
	*(task->prev ? &task->prev->next : &list->head) = task->next;
	*(task->next ? &task->next->prev : &list->tail) = task->prev;
	task->prev = NULL;
	task->next = NULL;
}

static struct starpu_task *take(struct starpu_task_list *list, struct starpu_task *task)
{
	if (task)
		starpu_task_list_erase(list, task);
	return task;
}

struct starpu_task *starpu_task_list_pop_front(struct starpu_task_list *list)
{
	return take(list, list->head);
}

struct starpu_task *starpu_task_list_pop_back(struct starpu_task_list *list)
{
	return take(list, list->tail);
}

void starpu_task_list_move(struct starpu_task_list *to, struct starpu_task_list *from)
{
	*to = *from;
	starpu_task_list_init(from);
}

struct starpu_task *starpu_task_list_begin(const struct starpu_task_list *list)
{
	return list->head;
}

struct starpu_task *starpu_task_list_next(const struct starpu_task *task)
{
	return task->next;
}

struct starpu_task *starpu_task_list_end(const struct starpu_task_list *list)
{
	(void)list;
	return NULL;
}
