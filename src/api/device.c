#include "api/device.h"

#include "api/check.h"
#include "worker/topology.h"
#include "worker/worker.h"
#include <unistd.h>

struct lane *local_lane(const struct driver *driver, const char *call)
{
	struct lane *lane = this_lane ? this_lane : worker_self() ? worker_self()->lanes : NULL;
	if (!lane || lane->device->driver != driver)
		fatal("%s: called on a thread that is not a %s worker", call, kind_name(driver->kind));
	return lane;
}

struct device *device_numbered(const struct driver *driver, int devid, const char *call)
{
	struct worker *self = worker_self();
	if (self && self->device && self->device->driver == driver && self->device->devid == devid)
		return self->device;
	for (unsigned node = 1; node < node_count; node++)
		if (nodes[node].device->driver == driver && nodes[node].device->devid == devid)
			return nodes[node].device;
	fatal("%s: no %s worker has device %d", call, kind_name(driver->kind), devid);
}

int orrery_worker_get_device(int worker, struct orrery_device *device)
{
	int status = check_worker(worker, __func__);
	if (status)
		return status;
	const struct device *own = nodes[machine.workers[worker].node].device;
	if (own) {
		*device = own->properties;
		return 0;
	}
	*device = (struct orrery_device){.kind = ORRERY_DEVICE_CPU,
					 .compute_units = machine.core_count,
					 .memory = (size_t)(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
					 .largest_group = 1,
					 .double_precision = true,
					 .shared_memory = true};
	hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
	const char *vendor = package ? hwloc_obj_get_info_by_name(package, "CPUVendor") : NULL;
	snprintf(device->vendor, sizeof device->vendor, "%s", vendor ? vendor : "");
	snprintf(device->name, sizeof device->name, "%s", machine.cpu_name);
	return 0;
}
