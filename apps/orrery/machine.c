/* `orrery machine`: starts the runtime as a program would, and shows what it found. */
#include "apps/common/memory.h"
#include "apps/common/options.h"
#include "apps/orrery/commands.h"
#include "apps/orrery/devices.h"
#include "apps/orrery/listing.h"
#include "data/node.h"
#include "worker/topology.h"

#include <math.h>
#include <starpu.h>

static void list_cpus(const char *key, hwloc_const_cpuset_t cpus)
{
	char text[4096];
	hwloc_bitmap_list_snprintf(text, sizeof text, cpus);
	listing_text(key, text);
}

static void list_host(void)
{
	listing_section("host", false);
	listing_item(machine.cpu_name);
	listing_number("cores", hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE));
	listing_number("usable_cores", machine.core_count);
	list_cpus("allowed_cpus", allowed_cpus);
	listing_bytes("usable_memory", (size_t)app_memory_limit());
	listing_section("numa_nodes", true);
	for (hwloc_obj_t node = NULL;
	     (node = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, node));) {
		char name[32];
		snprintf(name, sizeof name, "NUMA %u", node->logical_index);
		listing_item(name);
		listing_bytes("memory", node->attr->numanode.local_memory);
		list_cpus("cpus", node->cpuset);
	}
}

static void list_devices(void)
{
	listing_section("devices", false);
	const char *absent[][2] = {{"CUDA", NULL}, {"OpenCL", NULL}};
	absent[0][1] = list_cuda_devices();
	absent[1][1] = list_opencl_devices();
	listing_section("unavailable", false);
	for (size_t i = 0; i < COUNT_OF(absent); i++)
		if (absent[i][1]) {
			listing_item(absent[i][0]);
			listing_text("reason", absent[i][1]);
		}
}

static void list_link(unsigned from, unsigned to, const struct estimate *pace)
{
	char ends[2][NAME_SIZE] = {"RAM", "RAM"};
	char name[3 * NAME_SIZE];
	if (from != STARPU_MAIN_RAM)
		starpu_memory_node_get_name(from, ends[0], sizeof ends[0]);
	if (to != STARPU_MAIN_RAM)
		starpu_memory_node_get_name(to, ends[1], sizeof ends[1]);
	snprintf(name, sizeof name, "%s to %s", ends[0], ends[1]);
	listing_item(name);
	listing_number("gigabytes_per_second", round(starpu_transfer_bandwidth(from, to) / 100) / 10);
	listing_text("basis", pace->count ? "measured" : "assumed");
}

static void list_links(void)
{
	listing_section("links", true);
	for (unsigned to = 1; to < node_count; to++) {
		struct device *device = nodes[to].device;
		if (!device)
			continue;
		list_link(STARPU_MAIN_RAM, to, &device->links[LINK_IN]);
		list_link(to, STARPU_MAIN_RAM, &device->links[LINK_OUT]);
		for (unsigned from = 1; from < node_count && device->driver->reaches; from++)
			if (from != to && nodes[from].device &&
			    nodes[from].device->driver == device->driver &&
			    device->driver->reaches(device, nodes[from].device))
				list_link(from, to, &device->links[LINK_PEER]);
	}
}

static void list_workers(void)
{
	static const char *const kinds[STARPU_NARCH] = {[STARPU_CPU_WORKER] = "cpu",
							[STARPU_CUDA_WORKER] = "cuda",
							[STARPU_OPENCL_WORKER] = "opencl"};
	listing_section("workers", true);
	for (unsigned id = 0; id < machine.worker_count; id++) {
		const struct worker_info *worker = &machine.workers[id];
		char name[2 * NAME_SIZE];
		starpu_worker_get_name((int)id, name, sizeof name);
		listing_item(name);
		listing_number("id", id);
		listing_text("kind", kinds[worker->kind]);
		listing_number("node", worker->node);
		if (worker->cpu >= 0)
			listing_number("bound_to_cpu", worker->cpu);
	}
}

int command_machine(int argc, char **argv)
{
	bool json = false;
	const struct app_command command = {
		.name = "orrery machine",
		.summary = "Show the hardware, and the workers that a program would get with the present "
			   "settings.",
		.options = (const struct app_option[]){{"json", NULL, "print JSON", .flag = &json}, {0}},
	};
	app_parse(&command, argc, argv);
	/* A trace of this would replace the user's. */
	unsetenv(settings[SETTING_TRACE].name);
	unsetenv(settings[SETTING_FXT_TRACE].name);
	int status = starpu_init(NULL);
	if (status && status != -ENODEV)
		return EXIT_FAILURE;
	if (status && topology_load() != 0)
		return EXIT_FAILURE;
	listing_begin(json);
	list_host();
	list_devices();
	list_links();
	list_workers();
	listing_end();
	if (status)
		app_fatal("these settings leave no worker");
	starpu_shutdown();
	return EXIT_SUCCESS;
}
