/* Running one program on several ranks. Link with liborrery-mpi.
 *
 * Calls that return a status give 0, or a negative errno value after a message. Those that wait return
 * -EDEADLK in a callback, and in a codelet unless they wait for one send or receive. Callbacks run on the
 * thread that communicates, and must not block. */
#ifndef ORRERY_STARPU_MPI_H
#define ORRERY_STARPU_MPI_H

#include <starpu.h>

#ifdef STARPU_USE_MPI
#include <mpi.h>
#include <starpu_mpi_ft.h>
#include <stdarg.h>

ORRERY_BEGIN_DECLS

/* Starts MPI if asked to, the runtime with `conf` (which may be null), and communication among the ranks of
 * `comm`, all of which must call it. A program that starts MPI itself needs MPI_THREAD_SERIALIZED, or
 * MPI_THREAD_MULTIPLE if it calls MPI while transfers are unfinished. */
int starpu_mpi_init_conf(int *argc, char ***argv, int initialize_mpi, MPI_Comm comm,
			 struct starpu_conf *conf);
/* The same after starpu_init; the second form is for MPI_COMM_WORLD, and the third once MPI has started. */
int starpu_mpi_init_comm(int *argc, char ***argv, int initialize_mpi, MPI_Comm comm);
int starpu_mpi_init(int *argc, char ***argv, int initialize_mpi);
int starpu_mpi_initialize(void);
/* Waits for all tasks and transfers on every rank, then stops whatever the call above started. */
int starpu_mpi_shutdown(void);
int starpu_mpi_shutdown_comm(MPI_Comm comm);

/* Any communicator of ranks that started together can be used as it is. Registering it, on all its ranks and
 * in the same order, also keeps its tags apart from those of other communicators with the same members. */
int starpu_mpi_comm_register(MPI_Comm comm);
int starpu_mpi_comm_size(MPI_Comm comm, int *size);
int starpu_mpi_comm_rank(MPI_Comm comm, int *rank);
int starpu_mpi_world_size(void);
int starpu_mpi_world_rank(void);
/* For STARPU_MPI_TAG_UB, stores at `value` a pointer to an int64_t that holds the largest tag. `found` is 0
 * for any other key. */
#define STARPU_MPI_TAG_UB MPI_TAG_UB
int starpu_mpi_comm_get_attr(MPI_Comm comm, int key, void *value, int *found);

/* Waits until every rank of `comm` has called it, while tasks and transfers go on. */
int starpu_mpi_barrier(MPI_Comm comm);
/* Completes the reductions on `comm`, then waits for all of this rank's tasks and transfers. */
int starpu_mpi_wait_for_all(MPI_Comm comm);

/* Tags are not negative. Transfers between two ranks with one tag match in the order of the calls. */
typedef int64_t starpu_mpi_tag_t;
/* Reserves `count` consecutive tags and returns the first. The same calls give the same tags on every rank.
 */
int64_t starpu_mpi_tags_allocate(int64_t count);
void starpu_mpi_tags_free(int64_t first);

/* A send reads its handle, and a receive writes it, in their turn among the tasks. A source may be
 * MPI_ANY_SOURCE. Higher priorities go first. A synchronous send (issend) ends only after its receive has
 * been posted. These forms wait. */
int starpu_mpi_send(starpu_data_handle_t handle, int dest, starpu_mpi_tag_t tag, MPI_Comm comm);
int starpu_mpi_send_prio(starpu_data_handle_t handle, int dest, starpu_mpi_tag_t tag, int priority,
			 MPI_Comm comm);
int starpu_mpi_recv(starpu_data_handle_t handle, int source, starpu_mpi_tag_t tag, MPI_Comm comm,
		    MPI_Status *status);
int starpu_mpi_recv_prio(starpu_data_handle_t handle, int source, starpu_mpi_tag_t tag, int priority,
			 MPI_Comm comm, MPI_Status *status);

/* These give a request, which starpu_mpi_wait or a successful starpu_mpi_test frees and sets to null. */
typedef void *starpu_mpi_req;
int starpu_mpi_isend(starpu_data_handle_t handle, starpu_mpi_req *request, int dest, starpu_mpi_tag_t tag,
		     MPI_Comm comm);
int starpu_mpi_isend_prio(starpu_data_handle_t handle, starpu_mpi_req *request, int dest,
			  starpu_mpi_tag_t tag, int priority, MPI_Comm comm);
int starpu_mpi_issend(starpu_data_handle_t handle, starpu_mpi_req *request, int dest, starpu_mpi_tag_t tag,
		      MPI_Comm comm);
int starpu_mpi_issend_prio(starpu_data_handle_t handle, starpu_mpi_req *request, int dest,
			   starpu_mpi_tag_t tag, int priority, MPI_Comm comm);
int starpu_mpi_irecv(starpu_data_handle_t handle, starpu_mpi_req *request, int source, starpu_mpi_tag_t tag,
		     MPI_Comm comm);
int starpu_mpi_wait(starpu_mpi_req *request, MPI_Status *status);
int starpu_mpi_test(starpu_mpi_req *request, int *done, MPI_Status *status);

/* These call back when they end, unless `callback` is null. */
int starpu_mpi_isend_detached(starpu_data_handle_t handle, int dest, starpu_mpi_tag_t tag, MPI_Comm comm,
			      void (*callback)(void *), void *arg);
int starpu_mpi_isend_detached_prio(starpu_data_handle_t handle, int dest, starpu_mpi_tag_t tag, int priority,
				   MPI_Comm comm, void (*callback)(void *), void *arg);
int starpu_mpi_issend_detached(starpu_data_handle_t handle, int dest, starpu_mpi_tag_t tag, MPI_Comm comm,
			       void (*callback)(void *), void *arg);
int starpu_mpi_issend_detached_prio(starpu_data_handle_t handle, int dest, starpu_mpi_tag_t tag, int priority,
				    MPI_Comm comm, void (*callback)(void *), void *arg);
int starpu_mpi_irecv_detached(starpu_data_handle_t handle, int source, starpu_mpi_tag_t tag, MPI_Comm comm,
			      void (*callback)(void *), void *arg);
int starpu_mpi_irecv_detached_prio(starpu_data_handle_t handle, int source, starpu_mpi_tag_t tag,
				   int priority, MPI_Comm comm, void (*callback)(void *), void *arg);
int starpu_mpi_irecv_detached_sequential_consistency(starpu_data_handle_t handle, int source,
						     starpu_mpi_tag_t tag, MPI_Comm comm,
						     void (*callback)(void *), void *arg,
						     int sequential_consistency);

/* These notify the task tag `unlock` when they end; the array forms, when all their transfers have. */
int starpu_mpi_isend_detached_unlock_tag(starpu_data_handle_t handle, int dest, starpu_mpi_tag_t tag,
					 MPI_Comm comm, starpu_tag_t unlock);
int starpu_mpi_isend_detached_unlock_tag_prio(starpu_data_handle_t handle, int dest, starpu_mpi_tag_t tag,
					      int priority, MPI_Comm comm, starpu_tag_t unlock);
int starpu_mpi_irecv_detached_unlock_tag(starpu_data_handle_t handle, int source, starpu_mpi_tag_t tag,
					 MPI_Comm comm, starpu_tag_t unlock);
int starpu_mpi_isend_array_detached_unlock_tag(unsigned count, starpu_data_handle_t *handles, int *dests,
					       starpu_mpi_tag_t *tags, MPI_Comm *comms, starpu_tag_t unlock);
int starpu_mpi_isend_array_detached_unlock_tag_prio(unsigned count, starpu_data_handle_t *handles, int *dests,
						    starpu_mpi_tag_t *tags, int *priorities, MPI_Comm *comms,
						    starpu_tag_t unlock);
int starpu_mpi_irecv_array_detached_unlock_tag(unsigned count, starpu_data_handle_t *handles, int *sources,
					       starpu_mpi_tag_t *tags, MPI_Comm *comms, starpu_tag_t unlock);

/* A data type of the program's own travels through its pack_data and unpack_data methods, or without a copy
 * if sender and receiver have registered functions that make and free a committed MPI datatype for it. That
 * datatype describes the data from starpu_data_handle_to_pointer on. If making it fails, the methods serve.
 */
typedef int (*starpu_mpi_datatype_allocate_func_t)(starpu_data_handle_t handle, MPI_Datatype *datatype);
typedef int (*starpu_mpi_datatype_node_allocate_func_t)(starpu_data_handle_t handle, unsigned node,
							MPI_Datatype *datatype);
typedef void (*starpu_mpi_datatype_free_func_t)(MPI_Datatype *datatype);
int starpu_mpi_interface_datatype_register(enum starpu_data_interface_id id,
					   starpu_mpi_datatype_allocate_func_t make,
					   starpu_mpi_datatype_free_func_t release);
int starpu_mpi_interface_datatype_node_register(enum starpu_data_interface_id id,
						starpu_mpi_datatype_node_allocate_func_t make,
						starpu_mpi_datatype_free_func_t release);
int starpu_mpi_interface_datatype_unregister(enum starpu_data_interface_id id);
/* The same, for the type of a handle. */
int starpu_mpi_datatype_register(starpu_data_handle_t handle, starpu_mpi_datatype_allocate_func_t make,
				 starpu_mpi_datatype_free_func_t release);
int starpu_mpi_datatype_node_register(starpu_data_handle_t handle,
				      starpu_mpi_datatype_node_allocate_func_t make,
				      starpu_mpi_datatype_free_func_t release);
int starpu_mpi_datatype_unregister(starpu_data_handle_t handle);

/* As an owner: each rank has its own value, and a task that writes it runs on all of them. */
#define STARPU_MPI_PER_NODE (-2)
/* Gives a handle the tag of its transfers, and the rank that owns it. Ranks that use it must agree on both.
 */
void starpu_mpi_data_register_comm(starpu_data_handle_t handle, starpu_mpi_tag_t tag, int rank,
				   MPI_Comm comm);
void starpu_mpi_data_set_tag(starpu_data_handle_t handle, starpu_mpi_tag_t tag);
void starpu_mpi_data_set_rank_comm(starpu_data_handle_t handle, int rank, MPI_Comm comm);
#define starpu_mpi_data_register(handle, tag, rank)                                                          \
	starpu_mpi_data_register_comm(handle, tag, rank, MPI_COMM_WORLD)
#define starpu_mpi_data_set_rank(handle, rank) starpu_mpi_data_set_rank_comm(handle, rank, MPI_COMM_WORLD)
/* Both are -1 until they are set. */
int starpu_mpi_data_get_rank(starpu_data_handle_t handle);
starpu_mpi_tag_t starpu_mpi_data_get_tag(starpu_data_handle_t handle);
#define starpu_data_set_tag starpu_mpi_data_set_tag
#define starpu_data_set_rank starpu_mpi_data_set_rank
#define starpu_data_get_tag starpu_mpi_data_get_tag
#define starpu_data_get_rank starpu_mpi_data_get_rank

/* starpu_task_insert, called in the same order by every rank that runs the task, or owns or caches its data.
 * The task runs where STARPU_EXECUTE_ON_NODE or STARPU_EXECUTE_ON_DATA says, else at the owner of what it
 * writes, else where a selection policy says. Its inputs are sent there, and its results back to their
 * owners. A rank may pass null for a handle that it neither owns nor needs. */
int starpu_mpi_task_insert(MPI_Comm comm, struct starpu_codelet *cl, ...);
int starpu_mpi_insert_task(MPI_Comm comm, struct starpu_codelet *cl, ...);
/* The same in two halves, which take the same list. The first returns the task on the rank that must submit
 * it in between, and null elsewhere. */
struct starpu_task *starpu_mpi_task_build(MPI_Comm comm, struct starpu_codelet *cl, ...);
struct starpu_task *starpu_mpi_task_build_v(MPI_Comm comm, struct starpu_codelet *cl, va_list list);
int starpu_mpi_task_post_build(MPI_Comm comm, struct starpu_codelet *cl, ...);
int starpu_mpi_task_post_build_v(MPI_Comm comm, struct starpu_codelet *cl, va_list list);
/* The same around a task that the program has made. The first call fills `params`, and `uses` with one item a
 * buffer. */
struct starpu_mpi_task_exchange_params {
	int do_execute; /* whether this rank must submit the task */
	int xrank;      /* the rank that does */
	int priority;
};
int starpu_mpi_task_exchange_data_before_execution(MPI_Comm comm, struct starpu_task *task,
						   struct starpu_data_descr *uses,
						   struct starpu_mpi_task_exchange_params *params);
int starpu_mpi_task_exchange_data_after_execution(MPI_Comm comm, struct starpu_data_descr *uses,
						  unsigned count,
						  struct starpu_mpi_task_exchange_params params);

/* A selection policy returns the rank for a task that writes data of several owners, or of none. The default
 * moves the fewest bytes. Registering returns a number, for STARPU_NODE_SELECTION_POLICY or to make current.
 */
#define STARPU_MPI_NODE_SELECTION_CURRENT_POLICY (-1)
#define STARPU_MPI_NODE_SELECTION_MOST_R_DATA 0
typedef int (*starpu_mpi_select_node_policy_func_t)(int me, int ranks, struct starpu_data_descr *uses,
						    int count);
int starpu_mpi_node_selection_register_policy(starpu_mpi_select_node_policy_func_t policy);
int starpu_mpi_node_selection_unregister_policy(int policy);
int starpu_mpi_node_selection_get_current_policy(void);
int starpu_mpi_node_selection_set_current_policy(int policy);

/* A rank keeps what it has received until a task writes it. After changing data in any other way, or to free
 * the copies, flush it: on the owner and on those ranks, at the same point among their tasks. */
void starpu_mpi_cache_flush(MPI_Comm comm, starpu_data_handle_t handle);
void starpu_mpi_cache_flush_all_data(MPI_Comm comm);
int starpu_mpi_cache_is_enabled(void);
int starpu_mpi_cache_set(int enabled);
/* Whether the current value has been received here, or sent to `dest`. The _set forms then note that it has,
 * for programs that make the transfer themselves. */
int starpu_mpi_cached_receive(starpu_data_handle_t handle);
int starpu_mpi_cached_receive_set(starpu_data_handle_t handle);
void starpu_mpi_cached_receive_clear(starpu_data_handle_t handle);
int starpu_mpi_cached_send(starpu_data_handle_t handle, int dest);
int starpu_mpi_cached_send_set(starpu_data_handle_t handle, int dest);
void starpu_mpi_cached_send_clear(starpu_data_handle_t handle);

/* Gives `rank` a copy unless it has one. The owner and that rank must call it. The first form waits for the
 * transfer. The second calls back on `rank` once the value is there. */
int starpu_mpi_get_data_on_node(MPI_Comm comm, starpu_data_handle_t handle, int rank);
int starpu_mpi_get_data_on_node_detached(MPI_Comm comm, starpu_data_handle_t handle, int rank,
					 void (*callback)(void *), void *arg);
void starpu_mpi_get_data_on_all_nodes_detached(MPI_Comm comm, starpu_data_handle_t handle);
/* Moves the value to a new owner. Every rank that has the handle must call it. */
void starpu_mpi_data_migrate(MPI_Comm comm, starpu_data_handle_t handle, int rank);
/* starpu_data_cpy between handles of any owners. The callback runs on the owner of `to`. */
int starpu_mpi_data_cpy(starpu_data_handle_t to, starpu_data_handle_t from, MPI_Comm comm, int asynchronous,
			void (*callback)(void *), void *arg);
int starpu_mpi_data_cpy_priority(starpu_data_handle_t to, starpu_data_handle_t from, MPI_Comm comm,
				 int asynchronous, void (*callback)(void *), void *arg, int priority);

/* Sends each handle that is not null from `root` to its owner, or back. When a rank's part is done, the root
 * calls the first callback and other ranks the second. */
int starpu_mpi_scatter_detached(starpu_data_handle_t *handles, int count, int root, MPI_Comm comm,
				void (*root_callback)(void *), void *root_arg, void (*callback)(void *),
				void *arg);
/* Here the senders call the first callback, and the root the second. */
int starpu_mpi_gather_detached(starpu_data_handle_t *handles, int count, int root, MPI_Comm comm,
			       void (*callback)(void *), void *arg, void (*root_callback)(void *),
			       void *root_arg);

/* Combines at the owner what tasks with STARPU_REDUX or STARPU_MPI_REDUX have contributed on other ranks,
 * along a tree with `arity` children a rank. Any other use of the handle through this header does so too. */
int starpu_mpi_redux_data(MPI_Comm comm, starpu_data_handle_t handle);
int starpu_mpi_redux_data_prio(MPI_Comm comm, starpu_data_handle_t handle, int priority);
int starpu_mpi_redux_data_tree(MPI_Comm comm, starpu_data_handle_t handle, int arity);
int starpu_mpi_redux_data_prio_tree(MPI_Comm comm, starpu_data_handle_t handle, int priority, int arity);

/* The bytes sent so far to each rank that started with this one. */
void starpu_mpi_comm_stats_retrieve(size_t *bytes);

ORRERY_END_DECLS

#endif
#endif
