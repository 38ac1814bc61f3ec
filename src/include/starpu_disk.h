/* Disks as memory nodes. When main memory reaches STARPU_LIMIT_CPU_MEM, data that the runtime allocated moves
 * to a disk, and returns when a task needs it. */
#ifndef ORRERY_STARPU_DISK_H
#define ORRERY_STARPU_DISK_H

#include <starpu_config.h>
#include <sys/types.h>

ORRERY_BEGIN_DECLS

/* A way to store data. `read` and `write` run on a thread of the runtime, beside calls to the others. */
struct starpu_disk_ops {
	/* Connects to a store, and returns the `base` that the others are given, or NULL with errno set. */
	void *(*plug)(void *parameter, starpu_ssize_t size);
	void (*unplug)(void *base);
	/* Never called: speeds are learnt from real copies. */
	int (*bandwidth)(unsigned node, void *base);
	/* Reserves room and returns an object for it, or NULL if there is none. */
	void *(*alloc)(void *base, size_t size);
	/* Gives that room back. `size` is 0: the object must know its own. */
	void (*free)(void *base, void *object, size_t size);
	/* Optional: an object for data that is already stored under `name`. */
	void *(*open)(void *base, void *name, size_t size);
	void (*close)(void *base, void *object, size_t size);
	/* Both move all `size` bytes, or return a negative number with errno set. */
	int (*read)(void *base, void *object, void *buffer, off_t offset, size_t size);
	int (*write)(void *base, void *object, const void *buffer, off_t offset, size_t size);
};

/* Files in the folder whose path is the parameter. Evicted data goes to one file that has no name, so that
 * nothing is left behind however the process ends. */
extern struct starpu_disk_ops starpu_disk_unistd_ops;

/* The least size of a disk, in bytes. */
#define STARPU_DISK_SIZE_MIN (16 * 1024 * 1024)

/* Adds a disk of `size` bytes, or with no limit if that is negative, until shutdown. Returns its node, or a
 * negative errno value. */
int starpu_disk_register(struct starpu_disk_ops *ops, void *parameter, starpu_ssize_t size);
/* The node of the disk that STARPU_DISK_SWAP names, or -1. */
extern int starpu_disk_swap_node;

/* Opens a file of at least `size` bytes in the disk's folder, or returns NULL. The result can be registered
 * as the pointer of a handle whose home is that node. */
void *starpu_disk_open(unsigned node, void *name, size_t size);
/* Closes it, once the handle is unregistered. */
void starpu_disk_close(unsigned node, void *object, size_t size);

ORRERY_END_DECLS

#endif
