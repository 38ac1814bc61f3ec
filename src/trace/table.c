/* Arrays backed by temporary files, and a radix sort that needs no other memory. */
#include "trace/table.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HEAP_BYTES = 2 << 20, DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

const char *table_temporary_folder(void)
{
	/* /tmp is often memory itself. */
	const char *folder = getenv("TMPDIR");
	return folder && *folder ? folder : "/var/tmp";
}

int table_temporary_file(void)
{
	char path[PATH_MAX];
	snprintf(path, sizeof path, "%s/orrery-XXXXXX", table_temporary_folder());
	int fd = mkostemp(path, O_CLOEXEC);
	if (fd >= 0)
		unlink(path);
	return fd;
}

static bool in_file(const struct table *table)
{
	return table->capacity > HEAP_BYTES;
}

static void *map(int fd, size_t old_bytes, size_t bytes)
{
	/* A store to a hole on a full disk would raise SIGBUS. */
	errno = posix_fallocate(fd, (off_t)old_bytes, (off_t)(bytes - old_bytes));
	void *items = errno ? MAP_FAILED : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	return items == MAP_FAILED ? NULL : items;
}

static void *move_to_file(struct table *table, size_t bytes)
{
	table->fd = table_temporary_file();
	if (table->fd < 0)
		return NULL;
	void *items = map(table->fd, 0, bytes);
	if (!items) {
		close(table->fd);
		return NULL;
	}
	if (table->items)
		memcpy(items, table->items, table->capacity);
	free(table->items);
	return items;
}

static bool grow(struct table *table, size_t bytes)
{
	void *items = NULL;
	if (bytes <= HEAP_BYTES) {
		items = realloc(table->items, bytes);
	} else if (!in_file(table)) {
		items = move_to_file(table, bytes);
	} else {
		items = map(table->fd, table->capacity, bytes);
		if (items)
			munmap(table->items, table->capacity);
	}
	if (!items)
		return false;
	table->items = items;
	table->capacity = bytes;
	return true;
}

void *table_add(struct table *table, size_t count, size_t size)
{
	size_t needed = (table->count + count) * size;
	size_t doubled = 2 * table->capacity + 64;
	if ((needed > table->capacity || !table->items) && !grow(table, needed > doubled ? needed : doubled))
		return NULL;
	void *first = (char *)table->items + table->count * size;
	table->count += count;
	return memset(first, 0, count * size);
}

void table_free(struct table *table)
{
	if (in_file(table)) {
		munmap(table->items, table->capacity);
		close(table->fd);
	} else {
		free(table->items);
	}
	*table = (struct table){0};
}

static uint64_t key_at(const struct table *table, size_t size, size_t index)
{
	uint64_t key = 0;
	memcpy(&key, (const char *)table->items + index * size, sizeof key);
	return key;
}

static void scatter(const struct table *from, struct table *to, size_t size, unsigned shift)
{
	size_t next[DIGITS + 1] = {0};
	for (size_t i = 0; i < from->count; i++)
		next[(key_at(from, size, i) >> shift) % DIGITS + 1]++;
	for (size_t digit = 1; digit < DIGITS; digit++)
		next[digit] += next[digit - 1];
	for (size_t i = 0; i < from->count; i++) {
		size_t place = next[(key_at(from, size, i) >> shift) % DIGITS]++;
		memcpy((char *)to->items + place * size, (const char *)from->items + i * size, size);
	}
}

bool table_sort(struct table *table, size_t size)
{
	uint64_t varying = 0;
	bool sorted = true;
	for (size_t i = 1; i < table->count; i++) {
		varying |= key_at(table, size, i) ^ key_at(table, size, 0);
		sorted &= key_at(table, size, i) >= key_at(table, size, i - 1);
	}
	if (sorted)
		return true;
	struct table spare = {0};
	if (!table_add(&spare, table->count, size))
		return false;
	while (varying) {
		unsigned shift = (unsigned)__builtin_ctzll(varying);
		scatter(table, &spare, size, shift);
		varying &= ~((uint64_t)(DIGITS - 1) << shift);
		struct table swap = *table;
		*table = spare;
		spare = swap;
	}
	table_free(&spare);
	return true;
}

size_t table_find(const struct table *table, size_t size, uint64_t key)
{
	size_t low = 0;
	size_t high = table->count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (key_at(table, size, middle) < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
