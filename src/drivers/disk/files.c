/* The store behind starpu_disk_unistd_ops: a folder, with one unnamed file that holds all evicted data.
 *
 * Room is reserved from the file system when it is allocated. A full disk thus refuses an eviction before it
 * starts, and never fails a write of data that has no other copy. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <starpu_disk.h>

/* Part of the swap file, or the whole of a file that the program opened. */
struct extent {
	int file;
	off_t start, length;
	struct extent *next; /* among the holes */
};

struct store {
	int folder, swap;
	pthread_mutex_t lock; /* guards the rest */
	off_t end;
	struct extent *holes;
};

enum { BLOCK = 4096 };

static int open_swap(const char *folder)
{
	char *path = NULL;
	if (asprintf(&path, "%s/orrery-swap-XXXXXX", folder) < 0)
		return -1;
	int file = mkostemp(path, O_CLOEXEC);
	if (file >= 0)
		unlink(path);
	free(path);
	return file;
}

static void *plug(void *path, starpu_ssize_t size)
{
	(void)size;
	int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0)
		return NULL;
	struct store *store = malloc(sizeof *store);
	int swap = store ? open_swap(path) : -1;
	if (swap < 0) {
		free(store);
		close(folder);
		return NULL;
	}
	*store = (struct store){.folder = folder, .swap = swap, .lock = PTHREAD_MUTEX_INITIALIZER};
	return store;
}

static void unplug(void *base)
{
	struct store *store = base;
	while (store->holes) {
		struct extent *hole = store->holes;
		store->holes = hole->next;
		free(hole);
	}
	close(store->swap);
	close(store->folder);
	free(store);
}

/* Holes take no room on the disk. Using them again only keeps the file's offsets from growing without end. */
static struct extent *find_extent(struct store *store, off_t length)
{
	struct extent **link = &store->holes;
	while (*link && (*link)->length < length)
		link = &(*link)->next;
	struct extent *extent = *link;
	if (extent) {
		*link = extent->next;
	} else if ((extent = malloc(sizeof *extent))) {
		*extent = (struct extent){.file = store->swap, .start = store->end, .length = length};
		store->end += length;
	}
	return extent;
}

static void release(void *base, void *object, size_t size)
{
	(void)size;
	struct store *store = base;
	struct extent *extent = object;
	fallocate(extent->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, extent->start, extent->length);
	pthread_mutex_lock(&store->lock);
	extent->next = store->holes;
	store->holes = extent;
	pthread_mutex_unlock(&store->lock);
}

static void *allocate(void *base, size_t size)
{
	struct store *store = base;
	off_t length = (off_t)((size + BLOCK - 1) / BLOCK * BLOCK);
	pthread_mutex_lock(&store->lock);
	struct extent *extent = find_extent(store, length);
	pthread_mutex_unlock(&store->lock);
	if (!extent || posix_fallocate(extent->file, extent->start, length) == 0)
		return extent;
	release(store, extent, size);
	return NULL;
}

static void *open_file(void *base, void *name, size_t size)
{
	const struct store *store = base;
	int file = openat(store->folder, name, O_RDWR | O_CLOEXEC);
	if (file < 0)
		return NULL;
	struct stat status;
	struct extent *extent = NULL;
	if (fstat(file, &status) == 0 && (size_t)status.st_size >= size)
		extent = malloc(sizeof *extent);
	else
		errno = ENODATA;
	if (extent)
		*extent = (struct extent){.file = file, .length = status.st_size};
	else
		close(file);
	return extent;
}

static void close_file(void *base, void *object, size_t size)
{
	(void)base;
	(void)size;
	close(((struct extent *)object)->file);
	free(object);
}

static int transfer(const struct extent *extent, char *buffer, off_t offset, size_t size, bool writing)
{
	for (size_t done = 0; done < size;) {
		off_t at = extent->start + offset + (off_t)done;
		ssize_t moved = writing ? pwrite(extent->file, buffer + done, size - done, at)
					: pread(extent->file, buffer + done, size - done, at);
		if (moved == 0)
			errno = ENODATA;
		if (moved > 0)
			done += (size_t)moved;
		else if (errno != EINTR)
			return -1;
	}
	return 0;
}

static int read_extent(void *base, void *object, void *buffer, off_t offset, size_t size)
{
	(void)base;
	return transfer(object, buffer, offset, size, false);
}

static int write_extent(void *base, void *object, const void *buffer, off_t offset, size_t size)
{
	(void)base;
	return transfer(object, (char *)buffer, offset, size, true);
}

struct starpu_disk_ops starpu_disk_unistd_ops = {
	.plug = plug,
	.unplug = unplug,
	.alloc = allocate,
	.free = release,
	.open = open_file,
	.close = close_file,
	.read = read_extent,
	.write = write_extent,
};
