#include "mpi/channel.h"

#include "base/hash.h"

enum { FIRST_SIZE = 1 << 10 };

static struct {
	struct queued **buckets;
	size_t size; /* a power of two */
	size_t count;
} table;

void channels_open(void)
{
	table.buckets = or_fail(calloc(FIRST_SIZE, sizeof(struct queued *)));
	table.size = FIRST_SIZE;
	table.count = 0;
}

void channels_close(void)
{
	free((void *)table.buckets);
}

static struct queued **find(enum channel_kind kind, struct address address)
{
	uint64_t hash =
		hash_mix((uint64_t)address.tag,
			 ((uint64_t)address.context << 32 | (uint32_t)address.peer << 2 | kind) * UINT32_MAX);
	struct queued **link = &table.buckets[hash & (table.size - 1)];
	for (struct queued *first = NULL; (first = *link); link = &first->collision)
		if (first->address.tag == address.tag && first->kind == kind &&
		    first->address.peer == address.peer && first->address.context == address.context)
			break;
	return link;
}

static void grow(void)
{
	struct queued **old = table.buckets;
	size_t old_size = table.size;
	table.size *= 2;
	table.buckets = or_fail(calloc(table.size, sizeof(struct queued *)));
	for (size_t i = 0; i < old_size; i++)
		for (struct queued *first = old[i], *next; first; first = next) {
			next = first->collision;
			first->collision = NULL;
			*find(first->kind, first->address) = first;
		}
	free((void *)old);
}

bool channel_push(struct queued *item)
{
	struct queued **link = find(item->kind, item->address);
	struct queued *first = *link;
	item->next = item->collision = NULL;
	if (first) {
		first->last->next = item;
		first->last = item;
		return false;
	}
	*link = item->last = item;
	if (++table.count > table.size / 2)
		grow();
	return true;
}

struct queued *channel_pop(enum channel_kind kind, struct address address)
{
	struct queued **link = find(kind, address);
	struct queued *first = *link;
	if (first && first->next) {
		first->next->last = first->last;
		first->next->collision = first->collision;
		*link = first->next;
	} else if (first) {
		*link = first->collision;
		table.count--;
	}
	return first;
}

void channels_visit(enum channel_kind kind, void (*visit)(struct queued *item, void *arg), void *arg)
{
	for (size_t i = 0; i < table.size; i++)
		for (struct queued *first = table.buckets[i], *other; first; first = other) {
			other = first->collision;
			for (struct queued *item = first->kind == kind ? first : NULL, *next; item;
			     item = next) {
				next = item->next;
				visit(item, arg);
			}
		}
}
