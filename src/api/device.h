/* Finding a device or a lane for the entry points of one driver. Both end the process if there is none. */
#ifndef API_DEVICE_H
#define API_DEVICE_H

#include "data/node.h"

/* The running codelet's lane or, in a callback on a device worker, that worker's first. */
struct lane *local_lane(const struct driver *driver, const char *call);
struct device *device_numbered(const struct driver *driver, int devid, const char *call);

#endif
