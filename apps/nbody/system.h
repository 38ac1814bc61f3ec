/* The bodies as the runtime holds them: split into blocks, and changed only by tasks. Nothing else in the
 * program registers data or submits tasks. Times are in the user's units. */
#ifndef NBODY_SYSTEM_H
#define NBODY_SYSTEM_H

#include "apps/nbody/bodies.h"
#include "apps/nbody/settings.h"

enum { LEAST_GPU_BLOCK = 16384 }; /* bodies; GPUs share no smaller blocks */

struct system;

/* Copies the bodies in. `bodies` must outlive the system: system_observe
 * writes to it. There is one system at a time, after starpu_init. */
struct system *system_create(const struct settings *settings, struct bodies *bodies);

/* Waits for every task. */
void system_destroy(struct system *system);

size_t system_blocks(const struct system *system);

/* These submit tasks for every block, and return. */
void system_move(struct system *system, unsigned actions, double dt);
void system_forces(struct system *system);
void system_tick(struct system *system);

/* Submits the tasks that give the bodies their first forces. */
void system_prime(struct system *system);

/* Submits tasks that copy the bodies, with their potentials, to the host, and then call `observer` with a
 * copy of the `size` bytes at `note`. Observers run one at a time, in order, while the integration goes on.
 */
void system_observe(struct system *system, void (*observer)(void *note), const void *note, size_t size);

/* Waits for the last tick submitted, but not for observers. */
struct nbody_clock system_clock(struct system *system);

#endif
