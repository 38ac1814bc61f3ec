/* Small services: the clock, the environment, and running a function on workers. */
#ifndef ORRERY_STARPU_HELPER_H
#define ORRERY_STARPU_HELPER_H

#include <hwloc.h>
#include <starpu_data.h>

ORRERY_BEGIN_DECLS

#define STARPU_MIN(a, b) ((a) < (b) ? (a) : (b))
#define STARPU_MAX(a, b) ((a) > (b) ? (a) : (b))
/* A pointer that is not null, and must never be followed. */
#define STARPU_POISON_PTR ((void *)0xdeadbeef)

/* Microseconds on a monotonic clock, from the first starpu_init. */
double starpu_timing_now(void);

/* An environment variable. A number that does not parse ends the process with a message. */
char *starpu_getenv(const char *name);
int starpu_getenv_number(const char *name); /* -1 if unset */
int starpu_getenv_number_default(const char *name, int fallback);
float starpu_getenv_float_default(const char *name, float fallback);
#define starpu_get_env_number starpu_getenv_number
#define starpu_get_env_number_default starpu_getenv_number_default
#define starpu_get_env_float_default starpu_getenv_float_default

/* Runs a function once on each worker of the kinds in a mask, or on listed workers, and waits. */
void starpu_execute_on_each_worker(void (*function)(void *), void *arg, uint32_t where);
void starpu_execute_on_each_worker_ex(void (*function)(void *), void *arg, uint32_t where, const char *name);
void starpu_execute_on_specific_workers(void (*function)(void *), void *arg, unsigned count, unsigned *ids,
					const char *name);

/* The runtime's topology, with cores and NUMA nodes only. It stays valid until the next starpu_init. */
hwloc_topology_t starpu_get_hwloc_topology(void);

ORRERY_END_DECLS

#endif
