/* The two things that orrery-nbody does. Each starts and stops the runtime, and returns the exit status. */
#ifndef NBODY_COMMANDS_H
#define NBODY_COMMANDS_H

#include "apps/nbody/snapshot.h"

/* `header` is that of the snapshot that a restart goes on from; otherwise its number is negative. `started`
 * is when the program did, by app_seconds. */
int simulate(const struct settings *settings, struct bodies *bodies, const struct snapshot_header *header,
	     double started);

int benchmark(const struct settings *settings);

/* starpu_init and the codelets' set-up, and their reverse. */
void engine_start(const struct settings *settings, size_t most_bodies);
void engine_stop(void);

#endif
