#include "worker/share.h"

#include "base/list.h"
#include "base/settings.h"
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static bool read_count(const char *variable, unsigned *count)
{
	const char *text = getenv(variable);
	double number = 0;
	if (!text || !parse_number(text, &number) || number < 0 || number > USHRT_MAX)
		return false;
	*count = (unsigned)number;
	return true;
}

struct share share_of_machine(void)
{
	static const char *const variables[][2] = {
		{"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
		{"MPI_LOCALRANKID", "MPI_LOCALNRANKS"}, /* Hydra: MPICH and Intel MPI */
	};
	struct share share;
	for (size_t i = 0; i < COUNT_OF(variables) && setting_integer(SETTING_MPI_SHARE); i++)
		if (read_count(variables[i][0], &share.index) && read_count(variables[i][1], &share.count) &&
		    share.index < share.count)
			return share;
	return (struct share){0, 1};
}

struct portion share_portion(struct share share, unsigned total)
{
	if (share.count <= 1)
		return (struct portion){0, total, 1};
	unsigned first = share.index * total / share.count;
	if (total >= share.count || !total)
		return (struct portion){first, (share.index + 1) * total / share.count - first, 1};
	unsigned users = 0;
	for (unsigned index = 0; index < share.count; index++)
		users += index * total / share.count == first;
	return (struct portion){first, 1, users};
}

/* Unasked, Open MPI binds each rank to one core or one socket, which suits ranks of one thread. It passes on
 * the options that ask for something else. */
static bool is_bound_unasked(void)
{
	static const char *const requests[] = {
		"OMPI_MCA_hwloc_base_binding_policy",
		"OMPI_MCA_rmaps_base_mapping_policy",
		"OMPI_MCA_hwloc_base_cpu_set",
		"OMPI_MCA_hwloc_base_cpu_list",
		"OMPI_MCA_rmaps_base_cpus_per_rank",
		"OMPI_MCA_rmaps_rank_file_path",
		"OMPI_MCA_orte_rankfile",
	};
	for (size_t i = 0; i < COUNT_OF(requests); i++)
		if (getenv(requests[i]))
			return false;
	return getenv("OMPI_MCA_orte_bound_at_launch") && setting_integer(SETTING_MPI_SHARE);
}

/* With more ranks than cores, the kernel balances them better than a fixed assignment. */
static void take_cores(struct share share, hwloc_topology_t machine_topology, hwloc_const_cpuset_t pool,
		       hwloc_cpuset_t cpus)
{
	int depth = hwloc_get_type_or_below_depth(machine_topology, HWLOC_OBJ_CORE);
	unsigned total = 0;
	hwloc_obj_t core = NULL;
	while ((core = hwloc_get_next_obj_covering_cpuset_by_depth(machine_topology, pool, depth, core)))
		total++;
	struct portion mine =
		total < share.count ? (struct portion){0, total, 1} : share_portion(share, total);
	hwloc_bitmap_zero(cpus);
	for (unsigned i = 0; i < mine.first + mine.count; i++) {
		core = hwloc_get_next_obj_covering_cpuset_by_depth(machine_topology, pool, depth, core);
		if (i >= mine.first)
			hwloc_bitmap_or(cpus, cpus, core->cpuset);
	}
	hwloc_bitmap_and(cpus, cpus, pool);
}

void share_cpus(struct share share, hwloc_topology_t machine_topology, hwloc_cpuset_t cpus)
{
	bool unasked = is_bound_unasked();
	hwloc_cpuset_t launcher = unasked || share.count > 1 ? hwloc_bitmap_alloc() : NULL;
	if (launcher &&
	    !hwloc_get_proc_cpubind(machine_topology, getppid(), launcher, HWLOC_CPUBIND_THREAD) &&
	    hwloc_bitmap_intersects(launcher, hwloc_topology_get_allowed_cpuset(machine_topology)) &&
	    (unasked || hwloc_bitmap_isequal(launcher, cpus))) {
		take_cores(share, machine_topology, launcher, cpus);
		/* Where binding is refused, the count of workers still holds. */
		hwloc_set_cpubind(machine_topology, cpus, HWLOC_CPUBIND_THREAD);
	}
	hwloc_bitmap_free(launcher);
}
