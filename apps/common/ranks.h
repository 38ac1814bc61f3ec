/* Running one program alone or on the ranks that mpirun starts. Alone, it never starts MPI, and each of these
 * calls does the plain thing or nothing. Every rank must make the same calls in the same order. */
#ifndef APP_RANKS_H
#define APP_RANKS_H

#include <starpu.h>
#include <stdbool.h>

extern int app_rank, app_ranks;
/* Whether the runtime has been started with MPI. */
extern bool app_uses_mpi;

/* Finds out the two numbers above, and silences the standard output of all ranks but the first. */
void app_join_ranks(void);
/* starpu_init and starpu_shutdown. */
int app_start_runtime(void);
void app_stop_runtime(void);

/* The workers of all ranks, or only those that are CPUs. */
unsigned app_workers(bool only_cpus);

#ifdef HAVE_MPI
#include <starpu_mpi.h>
#define app_task_insert(...)                                                                                 \
	(app_uses_mpi ? starpu_mpi_task_insert(MPI_COMM_WORLD, __VA_ARGS__) : starpu_task_insert(__VA_ARGS__))
#else
#define app_task_insert starpu_task_insert
#endif

/* As an owner: each rank has a value of its own. */
enum { APP_EVERY_RANK = -2 };
/* Gives the handle an owner, and a tag of its own. */
void app_spread(starpu_data_handle_t handle, int owner);
/* Gives every rank a copy. */
void app_broadcast(starpu_data_handle_t handle);
/* Frees the copies of other ranks than the owner. */
void app_flush(starpu_data_handle_t handle);
/* Waits for the tasks and transfers of all ranks. */
void app_wait_for_all(void);

/* Replaces each number with its sum over the ranks. */
void app_sum(double *numbers, int count);
/* The largest of the ranks' numbers. */
double app_largest(double number);

#endif
