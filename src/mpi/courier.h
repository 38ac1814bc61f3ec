/* The thread that communicates.
 *
 * MPI cannot wake a thread, so it polls: without a pause while there is traffic and a core to spare, else
 * between naps that lengthen with the silence. With nothing unfinished it sleeps, and leaves MPI to the
 * program. */
#ifndef MPI_COURIER_H
#define MPI_COURIER_H

#include "mpi/transfer.h"

void courier_start(void);
/* Returns once every rank has called it, and nothing is on its way. */
void courier_stop(void);

/* Any thread's events reach the courier in the order in which it tells them. */
void courier_tell(struct event *event);

void courier_wait_for_transfers(void);
void courier_barrier(MPI_Comm comm);
/* After a wait, in a program that may not call MPI beside the courier: lets it send what it has batched. */
void courier_leave_mpi(void);

#endif
