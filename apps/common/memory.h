/* Host memory: whether a problem fits, and allocation that ends the program when it fails. */
#ifndef APP_MEMORY_H
#define APP_MEMORY_H

#include <stddef.h>

/* The bytes that this process may use: the least of the machine's memory, its resource limits and the caps
 * of its control groups. */
double app_memory_limit(void);

/* The tightest cap on the groups listed in `membership` (/proc/self/cgroup) and their ancestors, for
 * hierarchies mounted under `root` (/sys/fs/cgroup). Infinite when there is none. */
double app_cgroup_memory_limit(const char *membership, const char *root);

/* Ends the program, naming `what` and both sizes, unless `bytes` fit. A double cannot overflow on the way. */
void app_require_memory(double bytes, const char *what);

/* calloc that never returns NULL. */
__attribute__((returns_nonnull)) void *app_calloc(size_t count, size_t size);

#endif
