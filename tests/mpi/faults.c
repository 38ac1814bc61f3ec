/* A program with the mistake that its argument names, for faults.sh. With "share" it makes none, and prints
 * the CPUs that each rank has been given. */
#include <sched.h>
#include <signal.h>
#include <starpu_mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static void print_share(void)
{
	cpu_set_t cpus;
	sched_getaffinity(0, sizeof cpus, &cpus);
	for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &cpus))
			printf("cpu %zu\n", cpu);
	printf("workers %u\n", starpu_cpu_worker_get_count());
}

int main(int argc, char **argv)
{
	enum { LENGTH = 4096 };
	static int numbers[LENGTH];
	if (argc != 2 || starpu_mpi_init_conf(NULL, NULL, 1, MPI_COMM_WORLD, NULL) != 0)
		return 2;
	const char *fault = argv[1];
	bool second = starpu_mpi_world_rank() == 1;
	if (strcmp(fault, "share") == 0) {
		print_share();
		return starpu_mpi_shutdown();
	}

	starpu_data_handle_t handle = NULL;
	bool homeless = second || strcmp(fault, "no-value") == 0;
	starpu_vector_data_register(&handle, homeless ? -1 : STARPU_MAIN_RAM,
				    homeless ? 0 : (uintptr_t)numbers,
				    second && strcmp(fault, "size") == 0 ? LENGTH - 1 : LENGTH, sizeof(int));
	starpu_data_set_name(handle, "numbers");
	starpu_mpi_data_register(handle, second && strcmp(fault, "tag") == 0 ? 43 : 42, 0);
	if (!second && strcmp(fault, "killed") == 0)
		raise(SIGKILL);
	if (!second && strcmp(fault, "leaves") == 0)
		return 0;
	if (second || strcmp(fault, "skips") != 0)
		starpu_mpi_get_data_on_node_detached(MPI_COMM_WORLD, handle, 1, NULL, NULL);
	starpu_data_unregister(handle);
	return starpu_mpi_shutdown();
}
