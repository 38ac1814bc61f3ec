/* A growing array that moves to a temporary file once it is large, so that the kernel can page it out:
 * reading a trace of any size then needs a bounded amount of memory. */
#ifndef ORRERY_TRACE_TABLE_H
#define ORRERY_TRACE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts as zeros. Growing it moves `items`. */
struct table {
	void *items;
	size_t count;
	size_t capacity; /* in bytes */
	int fd;          /* of the temporary file, once there is one */
};

/* Adds `count` items of `size` bytes, all zero, and returns the first. NULL, with errno set, on failure. */
void *table_add(struct table *table, size_t count, size_t size);

void table_free(struct table *table);

/* Sorts items that begin with a uint64_t by it, keeping the order of equals. False if space ran out. */
bool table_sort(struct table *table, size_t size);

/* In a sorted table, the index of the first item whose key is at least `key`. */
size_t table_find(const struct table *table, size_t size, uint64_t key);

const char *table_temporary_folder(void);

/* A file with no name in that folder, or -1 with errno set. */
int table_temporary_file(void);

#endif
