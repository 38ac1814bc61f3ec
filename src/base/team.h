/* A few threads that help one caller through a loop, and sleep in between. */
#ifndef BASE_TEAM_H
#define BASE_TEAM_H

#include <stddef.h>

struct team;

/* `size` counts the caller. Threads start when a loop first needs them. Returns null if out of memory. */
struct team *team_create(unsigned size);
void team_destroy(struct team *team);
/* Calls body(arg, i) for each i below count, and returns when all have ended. Callers take turns. */
void team_run(struct team *team, void (*body)(void *arg, size_t i), void *arg, size_t count);

#endif
