/* Ending a device codelet from inside.
 *
 * Codelets written for StarPU pass a bad status to a macro that never returns. To keep that promise and still
 * fail only the task, the macro jumps out of the codelet, back into its worker. */
#ifndef WORKER_ESCAPE_H
#define WORKER_ESCAPE_H

#include "worker/worker.h"

/* Calls the reduction initialisers and the codelet of this_job, on a device worker. */
void escape_call(void **buffers, void *arg);
/* Calls a function of the program's, which may escape. Returns false if it has failed in any way. */
bool escape_guard(starpu_cpu_func_t function, void **buffers, void *arg);

/* Ends the running device codelet. Unless that has already declined its task, the task fails and its outputs
 * are lost. Anywhere else this reports the cause and ends the process. */
PRINTF_LIKE(1) _Noreturn void escape_codelet(const char *format, ...);

/* The running codelet has been given the means to enqueue work. */
void escape_note_access(void);
/* Declines the task on the running codelet's behalf, unless it may have changed its data by now. */
void escape_decline(const char *cause);

#endif
