/* Starting, pausing and stopping the whole runtime. The caller serialises starting and stopping. */
#ifndef WORKER_RUNTIME_H
#define WORKER_RUNTIME_H

#include <signal.h>
#include <starpu.h>
#include <stdbool.h>

/* Makes everything but the threads, which a simulation replaces with its own calls. On failure it leaves
 * nothing. */
int runtime_open(const struct starpu_conf *conf);
int runtime_start_threads(void);
/* Waits for all jobs, and undoes both. It must not be paused. In between it calls `last_look`, unless that is
 * null. */
void runtime_close(void (*last_look)(void));

/* For around pthread_create: signals that are sent to a process should reach the program's own threads. */
void block_sent_signals(sigset_t *previous);

void runtime_pause(void);
/* Returns false if the runtime was not paused. */
bool runtime_resume(void);
bool runtime_is_paused(void);

#endif
