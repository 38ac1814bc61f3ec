/* The host's cores: how many the process may use, and binding workers to them. */
#ifndef WORKER_TOPOLOGY_H
#define WORKER_TOPOLOGY_H

#include <hwloc.h>
#include <stdbool.h>

/* Valid from topology_load until the next one. */
extern hwloc_topology_t topology;
/* The CPUs that the starting thread was allowed. */
extern hwloc_cpuset_t allowed_cpus;

/* Sets machine.core_count and machine.cpu_name. Returns 0 or a negative errno value. */
int topology_load(void);
/* Warns if an affinity mask, such as a launcher's or OpenMP's, has left one core of many. */
void topology_warn_if_narrow(void);
unsigned topology_cpu_count(void);
/* The CPUs that a worker may run on. */
hwloc_const_cpuset_t topology_cpus_of(unsigned worker);

#endif
