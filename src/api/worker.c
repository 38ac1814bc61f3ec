/* Questions about workers and memory nodes. */
#include "api/check.h"
#include "worker/topology.h"
#include <starpu.h>

static const struct worker_info *info_of(long id, const char *call)
{
	require(check_worker(id, call));
	return &machine.workers[id];
}

static bool is_of(unsigned id, enum starpu_worker_archtype type)
{
	return type == STARPU_ANY_WORKER || machine.workers[id].kind == type;
}

unsigned starpu_worker_get_count(void)
{
	return machine.worker_count;
}

int starpu_worker_get_count_by_type(enum starpu_worker_archtype type)
{
	int count = 0;
	for (unsigned id = 0; id < machine.worker_count; id++)
		count += is_of(id, type);
	return count;
}

unsigned starpu_cpu_worker_get_count(void)
{
	return machine.on_node[STARPU_MAIN_RAM].count;
}

unsigned starpu_cuda_worker_get_count(void)
{
	return (unsigned)starpu_worker_get_count_by_type(STARPU_CUDA_WORKER);
}

unsigned starpu_opencl_worker_get_count(void)
{
	return (unsigned)starpu_worker_get_count_by_type(STARPU_OPENCL_WORKER);
}

int starpu_worker_get_id(void)
{
	return this_worker;
}

unsigned starpu_worker_get_id_check(void)
{
	if (this_worker == NO_WORKER)
		fatal("starpu_worker_get_id_check: called on a thread that is not a worker");
	return (unsigned)this_worker;
}

enum starpu_worker_archtype starpu_worker_get_type(int id)
{
	return info_of(id, __func__)->kind;
}

const char *starpu_worker_get_type_as_string(enum starpu_worker_archtype type)
{
	return kind_name(type);
}

int starpu_worker_get_devid(int id)
{
	return info_of(id, __func__)->devid;
}

int starpu_worker_get_bindid(int id)
{
	return info_of(id, __func__)->cpu;
}

void starpu_worker_get_name(int id, char *name, size_t size)
{
	const struct worker_info *info = info_of(id, __func__);
	const struct device *device = nodes[info->node].device;
	if (device)
		snprintf(name, size, "%s %d.%u (%s)", kind_name(info->kind), info->devid,
			 (unsigned)id - machine.on_node[info->node].first, device->name);
	else
		snprintf(name, size, "CPU %d", info->devid);
}

hwloc_cpuset_t starpu_worker_get_hwloc_cpuset(int id)
{
	info_of(id, __func__);
	return hwloc_bitmap_dup(topology_cpus_of((unsigned)id));
}

hwloc_topology_t starpu_get_hwloc_topology(void)
{
	return topology;
}

unsigned starpu_worker_get_ids_by_type(enum starpu_worker_archtype type, int *ids, unsigned size)
{
	unsigned count = 0;
	for (unsigned id = 0; id < machine.worker_count; id++) {
		if (!is_of(id, type))
			continue;
		if (count == size)
			return (unsigned)-ERANGE;
		ids[count++] = (int)id;
	}
	return count;
}

int starpu_worker_get_devids(enum starpu_worker_archtype type, int *devids, int size)
{
	int count = 0;
	for (unsigned id = 0; id < machine.worker_count && count < size; id++)
		if (is_of(id, type) && starpu_worker_get_by_devid(type, machine.workers[id].devid) == (int)id)
			devids[count++] = machine.workers[id].devid;
	return count;
}

int starpu_worker_get_by_type(enum starpu_worker_archtype type, int index)
{
	for (unsigned id = 0; id < machine.worker_count; id++)
		if (is_of(id, type) && index-- == 0)
			return (int)id;
	return NO_WORKER;
}

int starpu_worker_get_by_devid(enum starpu_worker_archtype type, int devid)
{
	for (unsigned id = 0; id < machine.worker_count; id++)
		if (is_of(id, type) && machine.workers[id].devid == devid)
			return (int)id;
	return NO_WORKER;
}

void starpu_worker_display_names(FILE *output, enum starpu_worker_archtype type)
{
	fprintf(output, "%d %s workers\n", starpu_worker_get_count_by_type(type), kind_name(type));
	for (unsigned id = 0; id < machine.worker_count; id++) {
		char name[2 * NAME_SIZE];
		if (!is_of(id, type))
			continue;
		starpu_worker_get_name((int)id, name, sizeof name);
		fprintf(output, "\t%s, on memory node %u", name, machine.workers[id].node);
		if (machine.workers[id].cpu >= 0)
			fprintf(output, ", bound to CPU %d", machine.workers[id].cpu);
		fputc('\n', output);
	}
}

void starpu_worker_display_all(FILE *output)
{
	for (enum starpu_worker_archtype type = 0; type < STARPU_NARCH; type++)
		starpu_worker_display_names(output, type);
}

void starpu_topology_print(FILE *output)
{
	fprintf(output, "%u usable cores: %s\n", machine.core_count, machine.cpu_name);
	starpu_worker_display_all(output);
}

unsigned starpu_worker_get_memory_node(unsigned id)
{
	return info_of(id, __func__)->node;
}

unsigned starpu_worker_get_local_memory_node(void)
{
	return this_worker == NO_WORKER ? STARPU_MAIN_RAM : machine.workers[this_worker].node;
}

unsigned starpu_memory_nodes_get_count(void)
{
	return node_count;
}

enum starpu_node_kind starpu_node_get_kind(unsigned node)
{
	if (node == STARPU_MAIN_RAM)
		return STARPU_CPU_RAM;
	return node < node_count ? nodes[node].device->driver->node_kind : STARPU_UNUSED;
}

unsigned starpu_memory_node_get_ids_by_type(enum starpu_node_kind kind, unsigned *ids, unsigned size)
{
	unsigned count = 0;
	for (unsigned node = 0; node < node_count; node++) {
		if (starpu_node_get_kind(node) != kind)
			continue;
		if (count == size)
			return (unsigned)-ERANGE;
		ids[count++] = node;
	}
	return count;
}

unsigned starpu_memory_nodes_get_count_by_kind(enum starpu_node_kind kind)
{
	unsigned ids[STARPU_MAXNODES];
	return starpu_memory_node_get_ids_by_type(kind, ids, STARPU_MAXNODES);
}

unsigned starpu_memory_nodes_get_numa_count(void)
{
	return starpu_memory_nodes_get_count_by_kind(STARPU_CPU_RAM);
}

int starpu_memory_node_get_devid(unsigned node)
{
	require(check_node(node, __func__));
	return nodes[node].device ? nodes[node].device->devid : 0;
}

int starpu_memory_node_get_name(unsigned node, char *name, size_t size)
{
	static const char *const kinds[STARPU_NRAM] = {"none", "NUMA", "CUDA", "OpenCL", "Disk"};
	return snprintf(name, size, "%s %d", kinds[starpu_node_get_kind(node)],
			starpu_memory_node_get_devid(node));
}
