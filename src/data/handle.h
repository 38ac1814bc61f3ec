/* A handle: one piece of data, its replicas, and the state that orders accesses to it. */
#ifndef DATA_HANDLE_H
#define DATA_HANDLE_H

#include "base/pool.h"
#include "data/node.h"
#include <starpu_data_interfaces.h>

typedef struct _starpu_data_state handle_t;

enum { HANDLE_MAGIC = 0x4f727279, MOST_COORDINATES = 5 };

/* The copy on one node. Under the data lock. */
struct replica {
	void *interface;
	handle_t *handle;
	struct link order, homeward; /* in the node's lists */
	struct fence ready;          /* a valid replica holds its value once this has passed */
	struct replica *backing;     /* the parent's replica, if this is a view of it away from home */
	uint32_t views;              /* views of it, and plans anchored on it: they keep it allocated */
	uint32_t pins;               /* users that need it to stay */
	uint32_t homeward_write;     /* the handle's `last_write` when it was set to go home */
	uint16_t served;             /* tasks since it was copied in, up to UINT16_MAX */
	uint8_t node;
	bool allocated, valid;
	bool owned; /* the runtime allocated it, and may evict it */
	bool going_home;
	bool displaced; /* it was evicted while tasks were still to use it */
};

/* Bits of `quirks`. A submission that meets any of them leaves the fast path. */
enum {
	HANDLE_UNORDERED = 1 << 0, /* sequential consistency is off */
	HANDLE_GUARDED =
		1 << 1, /* it has had an access without a ticket, so every access must exclude others */
	HANDLE_ARRANGED = 1 << 2, /* it has an arrangement: see graph/arrange.h */
};

/* The start of what liborrery-mpi keeps about a handle. */
struct handle_hooks {
	/* The program is asking to unregister it; this may still submit jobs. */
	void (*unregistering)(handle_t *handle);
	void (*destroy)(handle_t *handle);
};

/* Submitters write only `submission`, and workers only `progress`. Lines that neither writes often lie around
 * the two, so that they never share a pair of lines. graph/ticket.c and graph/exclusion.c explain them. */
struct _starpu_data_state {
	struct starpu_data_interface_ops *ops;
	size_t size;
	struct link registered;
	char *name;
	struct arrangement *_Atomic arrangement;
	struct handle_hooks *spread; /* null unless it has an owner or a tag */
	_Atomic uint32_t footprint;  /* 0 until a model has asked for it */
	int home;
	bool is_void;
	atomic_bool in_core; /* it is never evicted to a disk */
	bool cloned; /* its type fills only main RAM's interface, as the dense ones do, and the others are
			copies */

	/* Under the submission lock; others only peek at the atomic ones. */
	_Alignas(POOL_GRAIN) struct submission {
		uint32_t magic;
		uint32_t number; /* for traces, from 1 */
		_Atomic uint32_t issued, last_write;
		uint32_t run_start;
		uint8_t run_kind;
		uint8_t quirks;
		uint32_t seen_at;
		uint64_t seen_by;
		uint32_t counted; /* accesses issued with ACCESS_COUNTED */
	} submission;

	/* Under the data lock. */
	_Alignas(POOL_GRAIN) struct replica host;
	struct replica *_Atomic *_Atomic others; /* by node; null until a replica leaves main RAM */
	struct fence *uses;                      /* the unfinished device operations on any replica */
	uint16_t use_count, use_capacity;
	bool has_value;
	bool sent_home;             /* its last write-back was a guess that the host has not yet used */
	bool stays_away;            /* such a guess was wasted */
	int lost;                   /* 0, or the error that destroyed its value */
	unsigned writers;           /* that hold a replica pinned */
	handle_t **_Atomic shadows; /* private buffers of the same shape: by slot, SCRATCH and then REDUX */
	uint32_t unseen_from;       /* a void handle's: the nodes that do not see its shared memory */
	/* For the scheduler's own use. */
	float demand;
	uint32_t bound_for; /* the nodes where placed tasks will bring the value */

	_Alignas(POOL_GRAIN) struct progress {
		_Atomic uint64_t word;
		/* The interface in main RAM while that copy is valid, complete and here to stay, and a write
		 * to it would have nothing to invalidate. CPU workers then skip coherence altogether. Else
		 * null. */
		void *_Atomic direct;
		/* The program's own memory holds the value, and other nodes may too. CPU workers that only
		 * read then skip coherence. */
		atomic_bool readable;
		_Atomic uint8_t
			last_writer; /* the node of its last write, while the value is there; else 0 */
		struct spinlock lock;
		struct heap waiters;
	} progress;

	_Alignas(POOL_GRAIN) unsigned char small_interface[POOL_GRAIN];

	struct exclusion {
		int holders; /* readers, or -1 for a writer */
		atomic_uint ticketless;
		struct heap blocked;
		uint32_t returned;        /* counted accesses that have ended */
		uint32_t anonymous;       /* accesses ever issued that hold nothing */
		uint32_t anonymous_write; /* the ticket that follows the last of them that writes */
		bool converting, cleared;
	} exclusion;
	struct heap_node *acquired; /* the program's acquires, under progress.lock */
	void *user_data;
	atomic_uint recorded; /* accesses in recorded graphs */
	int coordinates[MOST_COORDINATES];
	uint8_t coordinate_count;
};

/* The lock of all coherence state. A thread may take it again, as the methods of data interfaces do. */
void data_lock(void);
void data_unlock(void);
bool data_lock_is_held(void);

/* Returns null if out of memory. */
handle_t *handle_create(int home, void *interface, struct starpu_data_interface_ops *ops);
/* The same in two halves, between which the caller fills in the interfaces. */
handle_t *handle_begin(int home, struct starpu_data_interface_ops *ops);
void handle_complete(handle_t *handle);
/* A handle of the same shape with no home and no value. */
handle_t *handle_create_like(handle_t *handle);
/* Frees it and its replicas. No access or device operation may be outstanding. */
void handle_destroy(handle_t *handle);
/* Ends the process if a recorded graph uses it. */
void handle_require_unrecorded(const handle_t *handle, const char *call);

static inline bool handle_is_registered(const handle_t *handle)
{
	return handle && handle->submission.magic == HANDLE_MAGIC;
}

/* The count of accesses that have ended. */
static inline uint32_t handle_done(const handle_t *handle)
{
	return (uint32_t)(load_acquire(&handle->progress.word) >> 32);
}

/* Accesses submitted and not yet ended; only a hint outside the submission lock. */
static inline uint32_t handle_outstanding(const handle_t *handle)
{
	uint32_t done = handle_done(handle);
	return load_relaxed(&handle->submission.issued) - done;
}

/* The replica on a node, or null if none has been made. */
static inline struct replica *replica_on(handle_t *handle, unsigned node)
{
	if (node == STARPU_MAIN_RAM)
		return &handle->host;
	struct replica *_Atomic *others = load_acquire(&handle->others);
	return others ? load_acquire(&others[node]) : NULL;
}

/* The same, making an unallocated one if need be. Returns null if out of memory. */
struct replica *replica_make(handle_t *handle, unsigned node);

/* Writes a handle's name, coordinates or address, for a message. */
const char *handle_describe(const handle_t *handle, char text[static NAME_SIZE]);
/* Calls a function on each registered handle, none of which can be freed meanwhile. */
void handles_visit(void (*visit)(handle_t *handle, void *arg), void *arg);
/* The oldest handle still registered, or null. */
handle_t *handles_first(void);

#endif
