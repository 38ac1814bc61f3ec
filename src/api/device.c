#include "api/device.h"

#include "worker/worker.h"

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
