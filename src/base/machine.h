/* The workers of this run, as every layer sees them. It changes only while the runtime starts or stops. */
#ifndef BASE_MACHINE_H
#define BASE_MACHINE_H

#include "base/sync.h"
#include <starpu_perfmodel.h>

enum { NAME_SIZE = 128, NO_WORKER = -1 };

struct worker_info {
	enum starpu_worker_archtype kind;
	unsigned node;
	int devid;
	int cpu; /* the logical CPU that it is bound to, or -1 */
	struct starpu_perfmodel_device device;
	struct starpu_perfmodel_arch arch;
};

/* The workers of one memory node have consecutive ids. */
struct worker_range {
	unsigned first, count;
};

/* CPU workers that a task can be pinned to together. The first leads. */
struct combined_worker {
	unsigned size;
	int *ids;
};

struct machine {
	atomic_bool running;
	unsigned core_count; /* that the process may use */
	unsigned worker_count;
	unsigned node_count;                   /* main RAM and the devices; disks come after them */
	uint32_t nodes_for[1 << STARPU_NARCH]; /* for each set of kinds, the nodes that have such workers */
	char cpu_name[NAME_SIZE];
	struct worker_range on_node[STARPU_MAXNODES];
	struct worker_info workers[STARPU_NMAXWORKERS];
	atomic_uint combined_count; /* these alone are added while it runs; their ids follow the workers' */
	struct combined_worker combined[STARPU_NMAX_COMBINEDWORKERS];
};

extern struct machine machine;
/* The calling worker's id, or NO_WORKER. */
extern THREAD_LOCAL int this_worker;

/* Null if the id is not that of a combined worker. */
static inline const struct combined_worker *machine_combined_worker(unsigned id)
{
	return id - machine.worker_count < machine.combined_count
		       ? &machine.combined[id - machine.worker_count]
		       : NULL;
}

static inline uint32_t kind_mask(enum starpu_worker_archtype kind)
{
	return (uint32_t)STARPU_WORKER_TO_MASK(kind);
}

/* The set of nodes, one bit each, whose workers match a `where` mask. */
static inline uint32_t machine_nodes_where(uint32_t where)
{
	return machine.nodes_for[(where >> 1) % (1 << STARPU_NARCH)];
}

static inline uint32_t node_bit(unsigned node)
{
	return UINT32_C(1) << node;
}

/* Removes the lowest member from a set that is not empty, and returns it. */
static inline unsigned take_bit(uint32_t *set)
{
	unsigned node = (unsigned)__builtin_ctz(*set);
	*set &= *set - 1;
	return node;
}

const char *kind_name(enum starpu_worker_archtype kind);
/* Adds workers on a node. Returns 0, or -EINVAL after a message if there would be too many. */
int machine_add_workers(enum starpu_worker_archtype kind, unsigned node, int devid, unsigned count);

#endif
