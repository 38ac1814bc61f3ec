/* What the control groups of the process allow it, in version 1 or 2. Each is 0 if they set no limit. */
#ifndef WORKER_CGROUP_H
#define WORKER_CGROUP_H

#include <stddef.h>

/* The folder that holds proc and sys: "" except in tests. */
extern const char *cgroup_root;

double cgroup_cpu_quota(void);
size_t cgroup_memory_cap(void);

#endif
