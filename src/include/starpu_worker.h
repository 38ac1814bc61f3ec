/* Workers and memory nodes. Device workers have the lowest ids; main RAM is node 0. */
#ifndef ORRERY_STARPU_WORKER_H
#define ORRERY_STARPU_WORKER_H

#include <hwloc.h>
#include <starpu_config.h>
#include <stddef.h>
#include <stdio.h>

ORRERY_BEGIN_DECLS

enum starpu_node_kind {
	STARPU_UNUSED,
	STARPU_CPU_RAM,
	STARPU_CUDA_RAM,
	STARPU_OPENCL_RAM,
	STARPU_DISK_RAM,
	STARPU_MAX_RAM = STARPU_DISK_RAM,
	STARPU_NRAM
};

enum starpu_worker_archtype {
	STARPU_CPU_WORKER,
	STARPU_CUDA_WORKER,
	STARPU_OPENCL_WORKER,
	STARPU_NARCH,
	STARPU_ANY_WORKER = 255
};

unsigned starpu_worker_get_count(void);
unsigned starpu_cpu_worker_get_count(void);
unsigned starpu_cuda_worker_get_count(void);
unsigned starpu_opencl_worker_get_count(void);
int starpu_worker_get_count_by_type(enum starpu_worker_archtype type);

/* The calling worker's id, or -1 on any other thread, where the _check form is an error. */
int starpu_worker_get_id(void);
unsigned starpu_worker_get_id_check(void);

enum starpu_worker_archtype starpu_worker_get_type(int id);
const char *starpu_worker_get_type_as_string(enum starpu_worker_archtype type);
/* The CUDA device number, the OpenCL device index, or the CPU worker's rank. */
int starpu_worker_get_devid(int id);
/* The logical CPU that the worker is bound to, or -1: workers are bound only on request. */
int starpu_worker_get_bindid(int id);
void starpu_worker_get_name(int id, char *name, size_t size);
/* The CPUs that the worker may run on; free it with hwloc_bitmap_free. */
hwloc_cpuset_t starpu_worker_get_hwloc_cpuset(int id);

/* Fills ids and returns how many, or -ERANGE if there are more than size. */
unsigned starpu_worker_get_ids_by_type(enum starpu_worker_archtype type, int *ids, unsigned size);
/* Fills up to size distinct device ids and returns how many. */
int starpu_worker_get_devids(enum starpu_worker_archtype type, int *devids, int size);
/* A worker's id, or -1 if there is none such. */
int starpu_worker_get_by_type(enum starpu_worker_archtype type, int index);
int starpu_worker_get_by_devid(enum starpu_worker_archtype type, int devid);

void starpu_worker_display_names(FILE *output, enum starpu_worker_archtype type);
void starpu_worker_display_all(FILE *output);

unsigned starpu_worker_get_memory_node(unsigned id);
/* The calling worker's node; main RAM on any other thread. */
unsigned starpu_worker_get_local_memory_node(void);
unsigned starpu_memory_nodes_get_count(void);
unsigned starpu_memory_nodes_get_count_by_kind(enum starpu_node_kind kind);
/* Main RAM is one node, whatever its NUMA layout. */
unsigned starpu_memory_nodes_get_numa_count(void);
unsigned starpu_memory_node_get_ids_by_type(enum starpu_node_kind kind, unsigned *ids, unsigned size);
int starpu_memory_node_get_name(unsigned node, char *name, size_t size);
int starpu_memory_node_get_devid(unsigned node);
enum starpu_node_kind starpu_node_get_kind(unsigned node);

ORRERY_END_DECLS

#endif
