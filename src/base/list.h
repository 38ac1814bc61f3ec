/* An intrusive doubly linked list. A zeroed list is empty. */
#ifndef BASE_LIST_H
#define BASE_LIST_H

#include <stddef.h>

#define container_of(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

struct link {
	struct link *previous, *next;
};

struct list {
	struct link *first, *last;
};

static inline void list_insert_after(struct list *list, struct link *previous, struct link *link)
{
	struct link **forward = previous ? &previous->next : &list->first;
	*link = (struct link){previous, *forward};
	*(link->next ? &link->next->previous : &list->last) = link;
	*forward = link;
}

static inline void list_append(struct list *list, struct link *link)
{
	list_insert_after(list, list->last, link);
}

static inline void list_prepend(struct list *list, struct link *link)
{
	list_insert_after(list, NULL, link);
}

static inline void list_remove(struct list *list, struct link *link)
{
	*(link->previous ? &link->previous->next : &list->first) = link->next;
	*(link->next ? &link->next->previous : &list->last) = link->previous;
}

#endif
