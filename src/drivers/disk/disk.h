/* A disk as a device with memory and no workers. */
#ifndef DRIVERS_DISK_H
#define DRIVERS_DISK_H

#include "drivers/driver.h"
#include <starpu_disk.h>

/* Where a disk keeps its data. */
struct disk_store {
	const struct starpu_disk_ops *ops;
	void *base;
};

extern const struct driver disk_driver;

/* Takes over a plugged store and returns an open device, or null after saying why and unplugging it. */
struct device *disk_open(struct disk_store store, int devid, const char *name);
struct disk_store disk_store_of(const struct device *device);

#endif
