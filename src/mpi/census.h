/* Finding out that all ranks are waiting: for each other, or to stop. Only the courier uses it.
 *
 * A rank that has been stuck for a moment joins a non-blocking sum, and carries on. The sum ends once every
 * rank has joined. If none has done anything since it joined the sum before, and as many batches were
 * received as sent, then there was an instant between the two at which all were stuck and nothing was on its
 * way. Every rank sees the same sum, and tries the same remedy: to open the submission windows, else to copy
 * unreceived values aside, else to say who waits for what and end the job. */
#ifndef MPI_CENSUS_H
#define MPI_CENSUS_H

#include "mpi/session.h"

void census_open(void);
void census_close(void);
/* Something has happened here that no count of jobs or batches shows. */
void census_note_activity(void);
/* For a courier with nothing to do. A rank is `closed` once it is shutting down, and its tasks and transfers
 * have ended. Returns true when all are, and nothing is on its way. */
bool census_tend(bool closed, int64_t now);

#endif
