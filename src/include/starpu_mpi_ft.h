/* Orrery has no checkpoints: it defines neither STARPU_USE_MPI_FT nor these functions. Programs that name
 * them behind an option of their own still compile, and end with a message if they reach one. */
#ifndef ORRERY_STARPU_MPI_FT_H
#define ORRERY_STARPU_MPI_FT_H

#include <starpu_util.h>

typedef struct orrery_no_checkpoint *starpu_mpi_checkpoint_template_t;

#define ORRERY_NO_CHECKPOINTS() STARPU_ABORT_MSG("Orrery has no checkpoints")
#define starpu_mpi_checkpoint_init() ORRERY_NO_CHECKPOINTS()
#define starpu_mpi_checkpoint_shutdown() ORRERY_NO_CHECKPOINTS()
#define starpu_mpi_checkpoint_template_create(...) ORRERY_NO_CHECKPOINTS()
#define starpu_mpi_checkpoint_template_add_entry(...) ORRERY_NO_CHECKPOINTS()
#define starpu_mpi_checkpoint_template_freeze(...) ORRERY_NO_CHECKPOINTS()
#define starpu_mpi_checkpoint_template_submit(...) ORRERY_NO_CHECKPOINTS()

#endif
