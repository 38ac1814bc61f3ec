/* Dividing a machine between the ranks that an MPI launcher has started on it. The launcher's variables say
 * how many there are, so this works before MPI starts, and in programs that never start it. */
#ifndef WORKER_SHARE_H
#define WORKER_SHARE_H

#include <hwloc.h>

/* This process among those on the machine: 0 of 1 with no launcher. */
struct share {
	unsigned index, count;
};

struct share share_of_machine(void);

/* The share's part of `total` things. If there are fewer things than ranks, it is one that `users` share. */
struct portion {
	unsigned first, count, users;
};
struct portion share_portion(struct share share, unsigned total);

/* Unless the user chose the rank's CPUs, replaces `cpus` with the share's and binds the thread to them. */
void share_cpus(struct share share, hwloc_topology_t machine_topology, hwloc_cpuset_t cpus);

#endif
