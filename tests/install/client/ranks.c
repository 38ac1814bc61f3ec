/* The least program that needs the MPI library, run as a single rank. */
#include <starpu.h>
#include <stdio.h>

#ifdef STARPU_USE_MPI
#include <starpu_mpi.h>

int main(int argc, char **argv)
{
	if (starpu_mpi_init_conf(&argc, &argv, 1, MPI_COMM_WORLD, NULL) != 0)
		return 1;
	int ranks = 0;
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	printf("%d rank\n", ranks);
	return starpu_mpi_shutdown();
}
#endif
