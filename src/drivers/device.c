/* A device's life, whatever its driver. */
#include "drivers/driver.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#ifdef HAVE_CUDA
#include "drivers/cuda/cuda.h"
#endif
#ifdef HAVE_OPENCL
#include "drivers/opencl/opencl.h"
#endif

const struct driver *drivers[STARPU_NARCH] = {
#ifdef HAVE_CUDA
	&cuda_driver,
#endif
#ifdef HAVE_OPENCL
	&opencl_driver,
#endif
	NULL};

THREAD_LOCAL struct lane *this_lane;

struct device *device_describe(const struct driver *driver, int devid)
{
	struct device *device = aligned_alloc(_Alignof(struct device), sizeof *device);
	if (!device) {
		report("%s device %d: out of memory", kind_name(driver->kind), devid);
		return NULL;
	}
	memset(device, 0, sizeof *device);
	device->driver = driver;
	device->devid = devid;
	if (driver->describe(device))
		return device;
	free(device);
	return NULL;
}

bool device_open(struct device *device, unsigned worker_count)
{
	const struct driver *driver = device->driver;
	bool several = driver->concurrent && worker_count && worker_count < LANES_PER_WORKER;
	device->lanes_per_worker = several ? LANES_PER_WORKER / worker_count : 1;
	device->lane_count = FIRST_KERNEL_LANE + worker_count * device->lanes_per_worker;
	if (!driver->open(device))
		return false;
	for (unsigned i = 0; i < device->lane_count && !device_failed(device); i++) {
		struct lane *lane = &device->lanes[i];
		lane->device = device;
		lane->clock = &device->clock;
		lane->index = i;
		lane->worker = NO_WORKER;
		lane->stream = driver->create_stream(lane);
	}
	return !device_failed(device);
}

void device_close(struct device *device)
{
	for (unsigned i = 0; i < device->lane_count; i++)
		lane_close(&device->lanes[i]);
	anchor_close(device);
	if (device->state)
		device->driver->close(device);
	free(device);
}

void device_fail(struct device *device, const char *format, ...)
{
	static struct spinlock lock;
	spin_lock(&lock);
	if (!device_failed(device)) {
		va_list args;
		va_start(args, format);
		vsnprintf(device->failure, sizeof device->failure, format, args);
		va_end(args);
		bool disk = device->driver->node_kind == STARPU_DISK_RAM;
		report("%s device %d (%s) failed and is no longer used: %s",
		       disk ? "disk" : kind_name(device->driver->kind), device->devid, device->name,
		       device->failure);
		store_release(&device->failed, true);
	}
	spin_unlock(&lock);
}

void device_wait(struct device *device)
{
	for (unsigned i = 0; i < device->lane_count; i++)
		fence_wait(lane_end(&device->lanes[i]));
}

/* A device that computes on the host's cores needs them more than the thread that waits for it. */
int64_t device_nap(const struct device *device, int64_t waited)
{
	enum { LONGEST_NAP = 200 * MICROSECOND, SHARE = 64 };
	if (waited < (device->is_cpu ? 5 * MICROSECOND : 3 * MILLISECOND))
		return 0;
	return waited / SHARE < LONGEST_NAP ? waited / SHARE + 10 * MICROSECOND : LONGEST_NAP;
}

void device_poll_pause(const struct device *device, int64_t waited)
{
	int64_t nap = device_nap(device, waited);
	if (nap)
		clock_sleep(nap);
	else
		spin_pause();
}
