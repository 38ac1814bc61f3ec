#include "apps/common/ranks.h"

#include "apps/common/options.h"

#include <stdio.h>
#include <stdlib.h>

int app_rank, app_ranks = 1;
bool app_uses_mpi;

/* Open MPI's launcher sets the first, Hydra the second, and Slurm's srun the second or the third. */
static bool was_launched(void)
{
	return getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMI_SIZE") || getenv("PMIX_RANK");
}

static double worker_counts[2];

unsigned app_workers(bool only_cpus)
{
	if (app_uses_mpi)
		return (unsigned)worker_counts[only_cpus];
	return only_cpus ? starpu_cpu_worker_get_count() : starpu_worker_get_count();
}

#ifdef HAVE_MPI

void app_join_ranks(void)
{
	if (app_uses_mpi || !was_launched())
		return;
	int level = MPI_THREAD_SINGLE;
	MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
	if (level != MPI_THREAD_MULTIPLE)
		app_fatal("this MPI does not offer MPI_THREAD_MULTIPLE");
	MPI_Comm_rank(MPI_COMM_WORLD, &app_rank);
	MPI_Comm_size(MPI_COMM_WORLD, &app_ranks);
	app_uses_mpi = true;
	if (app_rank != 0 && !freopen("/dev/null", "w", stdout))
		app_fatal("cannot open /dev/null");
}

int app_start_runtime(void)
{
	app_join_ranks();
	if (!app_uses_mpi)
		return starpu_init(NULL);
	int status = starpu_mpi_init_conf(NULL, NULL, 0, MPI_COMM_WORLD, NULL);
	if (status == 0) {
		worker_counts[false] = starpu_worker_get_count();
		worker_counts[true] = starpu_cpu_worker_get_count();
		app_sum(worker_counts, 2);
	}
	return status;
}

void app_stop_runtime(void)
{
	if (!app_uses_mpi) {
		starpu_shutdown();
		return;
	}
	starpu_mpi_shutdown();
	MPI_Finalize();
}

void app_spread(starpu_data_handle_t handle, int owner)
{
	static starpu_mpi_tag_t next_tag;
	if (app_uses_mpi)
		starpu_mpi_data_register(handle, next_tag++,
					 owner == APP_EVERY_RANK ? STARPU_MPI_PER_NODE : owner);
}

void app_broadcast(starpu_data_handle_t handle)
{
	if (app_uses_mpi)
		starpu_mpi_get_data_on_all_nodes_detached(MPI_COMM_WORLD, handle);
}

void app_flush(starpu_data_handle_t handle)
{
	if (app_uses_mpi)
		starpu_mpi_cache_flush(MPI_COMM_WORLD, handle);
}

void app_wait_for_all(void)
{
	if (!app_uses_mpi) {
		starpu_task_wait_for_all();
		return;
	}
	starpu_mpi_wait_for_all(MPI_COMM_WORLD);
	starpu_mpi_barrier(MPI_COMM_WORLD);
}

void app_sum(double *numbers, int count)
{
	if (app_uses_mpi)
		MPI_Allreduce(MPI_IN_PLACE, numbers, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

double app_largest(double number)
{
	if (app_uses_mpi)
		MPI_Allreduce(MPI_IN_PLACE, &number, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
	return number;
}

#else

void app_join_ranks(void)
{
	if (was_launched())
		app_warn("this build has no MPI, so each process does all the work");
}

int app_start_runtime(void)
{
	return starpu_init(NULL);
}

void app_stop_runtime(void)
{
	starpu_shutdown();
}

void app_spread(starpu_data_handle_t handle, int owner)
{
	(void)handle;
	(void)owner;
}

void app_broadcast(starpu_data_handle_t handle)
{
	(void)handle;
}

void app_flush(starpu_data_handle_t handle)
{
	(void)handle;
}

void app_wait_for_all(void)
{
	starpu_task_wait_for_all();
}

/* NOLINTNEXTLINE(readability-non-const-parameter): with MPI it writes them. */
void app_sum(double *numbers, int count)
{
	(void)numbers;
	(void)count;
}

double app_largest(double number)
{
	return number;
}

#endif
