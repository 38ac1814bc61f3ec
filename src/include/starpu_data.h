/* Handles: access modes, access from the host, and hints on where data should be. */
#ifndef ORRERY_STARPU_DATA_H
#define ORRERY_STARPU_DATA_H

#include <starpu_config.h>
#include <stddef.h>
#include <stdint.h>

ORRERY_BEGIN_DECLS

#define STARPU_MAIN_RAM 0

struct _starpu_data_state;
struct starpu_codelet;
struct starpu_data_interface_ops;
typedef struct _starpu_data_state *starpu_data_handle_t;

enum starpu_data_access_mode {
	STARPU_R = 1 << 0,
	STARPU_W = 1 << 1,
	STARPU_RW = STARPU_R | STARPU_W,
	STARPU_SCRATCH = 1 << 2, /* a private buffer of the handle's shape, with no value */
	STARPU_REDUX = 1 << 3,   /* a private contribution, combined by the reduction methods */
	STARPU_COMMUTE =
		1 << 4,        /* with W or RW: neighbouring such accesses run in any order, one at a time */
	STARPU_SSEND = 1 << 5, /* MPI: send synchronously */
	STARPU_LOCALITY = 1 << 6,    /* a hint; placement always weighs where data is */
	STARPU_MPI_REDUX = 1 << 7,   /* MPI: one contribution for each rank */
	STARPU_NOPLAN = 1 << 8,      /* do not switch partition plans for this access */
	STARPU_NOFOOTPRINT = 1 << 9, /* leave the handle's size out of the performance model's key */
	STARPU_NONE = 1 << 10,       /* starpu_task_insert skips this handle */
	STARPU_ACCESS_MODE_MAX = 1 << 11
};

enum starpu_is_prefetch {
	STARPU_FETCH,
	STARPU_TASK_PREFETCH,
	STARPU_PREFETCH,
	STARPU_IDLEFETCH,
	STARPU_NFETCH
};

/* Waits for the handle's tasks, writes its value back to its home, and frees it. Not for codelets or
 * callbacks. */
void starpu_data_unregister(starpu_data_handle_t handle);
/* The same, without writing back. */
void starpu_data_unregister_no_coherency(starpu_data_handle_t handle);
/* Frees the handle once the tasks submitted so far are done with it. Returns at once; callable anywhere. */
void starpu_data_unregister_submit(starpu_data_handle_t handle);

/* Discards the value: the next access must be write-only. The _submit forms do not wait. Invalidating also
 * frees the copies that the runtime allocated. */
void starpu_data_invalidate(starpu_data_handle_t handle);
void starpu_data_invalidate_submit(starpu_data_handle_t handle);
void starpu_data_deinitialize(starpu_data_handle_t handle);
void starpu_data_deinitialize_submit(starpu_data_handle_t handle);

/* As a node: take the handle's place in the order of accesses, but fetch nothing. */
#define STARPU_ACQUIRE_NO_NODE (-1)
#define STARPU_ACQUIRE_NO_NODE_LOCK_ALL (-2)

/* Waits for earlier accesses and gives the program the data, in main RAM or on a node, until it is released.
 * Returns 0, -EDEADLK in a codelet or callback, or the error that destroyed the value (then nothing is held).
 */
int starpu_data_acquire(starpu_data_handle_t handle, enum starpu_data_access_mode mode);
int starpu_data_acquire_on_node(starpu_data_handle_t handle, int node, enum starpu_data_access_mode mode);
/* Acquires only if no earlier access is in the way; else returns -EAGAIN. */
int starpu_data_acquire_try(starpu_data_handle_t handle, enum starpu_data_access_mode mode);
int starpu_data_acquire_on_node_try(starpu_data_handle_t handle, int node, enum starpu_data_access_mode mode);
/* Returns at once, and calls back with the data held. Callable anywhere. */
int starpu_data_acquire_cb(starpu_data_handle_t handle, enum starpu_data_access_mode mode,
			   void (*callback)(void *), void *arg);
int starpu_data_acquire_on_node_cb(starpu_data_handle_t handle, int node, enum starpu_data_access_mode mode,
				   void (*callback)(void *), void *arg);
int starpu_data_acquire_cb_sequential_consistency(starpu_data_handle_t handle,
						  enum starpu_data_access_mode mode, void (*callback)(void *),
						  void *arg, int sequential_consistency);
int starpu_data_acquire_on_node_cb_sequential_consistency(starpu_data_handle_t handle, int node,
							  enum starpu_data_access_mode mode,
							  void (*callback)(void *), void *arg,
							  int sequential_consistency);
/* Ends one acquire. Callable from any thread. */
void starpu_data_release(starpu_data_handle_t handle);
void starpu_data_release_on_node(starpu_data_handle_t handle, int node);

/* Copies the value that the tasks submitted so far produce to a node, and waits for that unless async. */
int starpu_data_fetch_on_node(starpu_data_handle_t handle, unsigned node, unsigned async);
int starpu_data_prefetch_on_node(starpu_data_handle_t handle, unsigned node, unsigned async);
int starpu_data_prefetch_on_node_prio(starpu_data_handle_t handle, unsigned node, unsigned async,
				      int priority);
int starpu_data_idle_prefetch_on_node(starpu_data_handle_t handle, unsigned node, unsigned async);
/* After the tasks submitted so far, writes the value home and makes its copies the first to be evicted. */
void starpu_data_wont_use(starpu_data_handle_t handle);
/* Frees the copy on a node, saving its value first. Returns 0, or -1 if it is in use or is the home. */
int starpu_data_evict_from_node(starpu_data_handle_t handle, unsigned node);
int starpu_data_can_evict(starpu_data_handle_t handle, unsigned node, enum starpu_is_prefetch is_prefetch);

/* The state of the copy on a node. Any pointer may be null. A copy on its way is requested, not yet valid. */
void starpu_data_query_status(starpu_data_handle_t handle, int node, int *is_allocated, int *is_valid,
			      int *is_requested);
unsigned starpu_data_is_on_node(starpu_data_handle_t handle, unsigned node);
unsigned starpu_data_test_if_allocated_on_node(starpu_data_handle_t handle, unsigned node);

/* With consistency off, accesses run in any order, but conflicting ones never overlap. */
void starpu_data_set_sequential_consistency_flag(starpu_data_handle_t handle, unsigned flag);
unsigned starpu_data_get_sequential_consistency_flag(starpu_data_handle_t handle);
void starpu_data_set_default_sequential_consistency_flag(unsigned flag);
unsigned starpu_data_get_default_sequential_consistency_flag(void);

/* What STARPU_REDUX needs: `initialise` sets its one buffer to the identity, and `combine` folds its second
 * buffer into its first. Reading a handle that has no value also runs `initialise`. Children inherit both. */
void starpu_data_set_reduction_methods(starpu_data_handle_t handle, struct starpu_codelet *combine,
				       struct starpu_codelet *initialise);
void starpu_data_set_reduction_methods_with_args(starpu_data_handle_t handle, struct starpu_codelet *combine,
						 void *combine_arg, struct starpu_codelet *initialise,
						 void *initialise_arg);

/* After each write, copies the value to the nodes whose bits are set. Children inherit the mask. */
void starpu_data_set_wt_mask(starpu_data_handle_t handle, uint32_t mask);
/* Whether the handle may be evicted to a disk, as it may by default. */
void starpu_data_set_ooc_flag(starpu_data_handle_t handle, unsigned flag);
unsigned starpu_data_get_ooc_flag(starpu_data_handle_t handle);

/* Submits a task that copies the value of `from` to `to`, which has the same type and shape, and then calls
 * back if `callback` is not null. Waits for it unless `asynchronous`. Returns as starpu_task_submit does. */
int starpu_data_cpy(starpu_data_handle_t to, starpu_data_handle_t from, int asynchronous,
		    void (*callback)(void *), void *arg);
int starpu_data_cpy_priority(starpu_data_handle_t to, starpu_data_handle_t from, int asynchronous,
			     void (*callback)(void *), void *arg, int priority);

/* Labels for messages and traces. The name is copied. Up to five coordinates, of type int, are kept. */
void starpu_data_set_name(starpu_data_handle_t handle, const char *name);
void starpu_data_set_coordinates(starpu_data_handle_t handle, unsigned dimensions, ...);
void starpu_data_set_coordinates_array(starpu_data_handle_t handle, unsigned dimensions, int dims[]);
unsigned starpu_data_get_coordinates_array(starpu_data_handle_t handle, unsigned dimensions, int dims[]);
void starpu_data_set_user_data(starpu_data_handle_t handle, void *user_data);
void *starpu_data_get_user_data(starpu_data_handle_t handle);
struct starpu_data_interface_ops *starpu_data_get_interface_ops(starpu_data_handle_t handle);

/* Every COMMUTE task takes all its handles or none, so all handles behave as if under one arbiter. */
typedef struct starpu_arbiter *starpu_arbiter_t;
starpu_arbiter_t starpu_arbiter_create(void);
void starpu_data_assign_arbiter(starpu_data_handle_t handle, starpu_arbiter_t arbiter);
void starpu_arbiter_destroy(starpu_arbiter_t arbiter);

ORRERY_END_DECLS

#endif
