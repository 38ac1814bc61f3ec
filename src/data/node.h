/* Memory nodes: main RAM and each device's memory, with their limits and allocators. */
#ifndef DATA_NODE_H
#define DATA_NODE_H

#include "data/arena.h"
#include "drivers/driver.h"

enum { NO_NODE = -1 };

struct node {
	OWN_LINES struct device *device; /* null for main RAM */
	size_t limit;                    /* SIZE_MAX if there is none */
	size_t ceiling;                  /* allocations past it fail: the limit, or else the process's cap */
	int default_flags;               /* for starpu_malloc_on_node */
	struct arena *arena;             /* a device's */
	atomic_size_t used;

	/* Under the data lock. */
	struct list evictable; /* the replicas that the runtime allocated, the first to be evicted first */
	struct list homeward;  /* replicas to be copied home once they are complete */
	atomic_bool has_homeward;
	unsigned pins;
	bool refused;               /* a disk's: it has had no room for something that was being evicted */
	size_t bytes_in, bytes_out; /* copied since the start */
};

extern struct node nodes[STARPU_MAXNODES];
/* It grows when a disk is registered. The nodes with workers come first: machine.node_count of them. */
extern atomic_uint node_count;

/* Starts with main RAM alone. `cap` is the memory that the process may use, or 0. */
void nodes_open(size_t cap);
/* Takes over an open device. Returns its node, or a negative errno value after closing it. */
int node_add(struct device *device, size_t limit);
void nodes_close(void);
/* Gives back the memory that the nodes keep for reuse. */
void nodes_trim(void);
/* Waits until no copy that has been started touches main RAM. */
void nodes_wait_for_copies(void);

static inline bool node_is_disk(unsigned node)
{
	return nodes[node].device && nodes[node].device->driver->node_kind == STARPU_DISK_RAM;
}

static inline bool node_failed(unsigned node)
{
	return nodes[node].device && device_failed(nodes[node].device);
}

/* The peak rate of the node's hardware over that of one CPU core. */
static inline double node_speed(unsigned node)
{
	return nodes[node].device ? nodes[node].device->speed : 1;
}

/* Returns 0 if the node's limit or the hardware leaves no room. Takes STARPU_MALLOC_* flags. */
uintptr_t node_allocate(unsigned id, size_t size, int flags);
void node_release(unsigned id, uintptr_t base, size_t size, int flags);

/* How host memory is allocated; see <starpu_stdlib.h>. */
struct host_allocator {
	size_t alignment;
	int (*allocate)(unsigned node, void **pointer, size_t size, int flags);
	int (*release)(unsigned node, void *pointer, size_t size, int flags);
};
extern struct host_allocator host_allocator;

/* Converts a setting in MiB to a limit; 0 or -1 gives the fallback. */
static inline size_t limit_from_mib(long mib, size_t fallback)
{
	return mib > 0 && (size_t)mib << 20 < fallback ? (size_t)mib << 20 : fallback;
}

#endif
