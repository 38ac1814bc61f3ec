/* Devices, and the one table of operations through which the core uses every kind of them.
 *
 * Any thread may call any operation. One that fails calls device_fail, which retires the device: from then on
 * its lanes write off their work, and its memory counts as lost. Only `allocate` may fail harmlessly. */
#ifndef DRIVERS_DRIVER_H
#define DRIVERS_DRIVER_H

#include "base/error.h"
#include "base/estimate.h"
#include "base/machine.h"
#include "base/settings.h"
#include "drivers/lane.h"
#include <orrery_device.h>

struct starpu_data_copy_methods;

enum { LANE_IN, LANE_OUT, FIRST_KERNEL_LANE };
enum link_kind { LINK_IN, LINK_OUT, LINK_PEER, LINK_KINDS };
enum { UUID_SIZE = 16, CAUSE_SIZE = 256 };

struct device {
	/* Filled in by the driver's `describe`. */
	const struct driver *driver;
	int devid;
	char name[NAME_SIZE];          /* equal for devices that perform alike, which share their models */
	unsigned char uuid[UUID_SIZE]; /* zero if unknown */
	size_t memory;
	double speed; /* its peak rate over that of one CPU core */
	bool is_cpu;  /* it computes on the host's own cores */
	struct orrery_device properties;

	void *state; /* the driver's */
	unsigned node;
	unsigned lanes_per_worker, lane_count;
	bool pipelined;
	atomic_bool failed;
	char failure[CAUSE_SIZE];
	struct anchor anchor;
	struct estimate links[LINK_KINDS]; /* microseconds per byte */
	OWN_LINES _Atomic double clock;    /* see lane.h */
	struct lane lanes[MOST_LANES];
};

/* One side of a copy: an address, or a buffer object, on a device or (null) in main RAM. */
struct copy_end {
	struct device *device;
	uintptr_t base;
	size_t offset, pitch;
};

struct copy {
	struct copy_end from, to;
	size_t width, rows;
};

/* A copy that a data interface makes with methods written for one driver. */
struct custom_copy {
	const struct starpu_data_copy_methods *methods;
	void *from, *to;
	unsigned from_node, to_node;
};

/* Host memory from a driver, which outlives the device. It has no `release` if any host memory will do. */
struct sharing {
	void *address, *owner;
	void (*release)(const struct sharing *sharing);
};

struct driver {
	enum starpu_worker_archtype kind;
	enum starpu_node_kind node_kind;
	bool addressable; /* allocations are addresses, which may be subdivided; else opaque objects */
	bool concurrent;  /* a worker may have several kernel lanes */
	enum setting_id count_setting, ids_setting, limit_setting, pipeline_setting;

	/* Returns how many devices there are. Having none, or no system driver, is no error. */
	unsigned (*count)(void);
	bool (*describe)(struct device *device);
	bool (*open)(struct device *device);
	void (*close)(struct device *device);
	/* Makes the device current on one of its worker threads. May be null. */
	void (*adopt_thread)(struct device *device);

	/* Returns 0 if there is no room. */
	uintptr_t (*allocate)(struct device *device, size_t size);
	void (*release)(struct device *device, uintptr_t base);

	/* Makes host memory that the device sees, if it cannot see just any that is pinned. May be null. */
	struct sharing (*share)(struct device *device, size_t size);

	void *(*create_stream)(struct lane *lane);
	void (*destroy_stream)(struct lane *lane);
	/* Waits for the stream, ignoring errors. */
	void (*drain)(struct lane *lane);
	/* Enqueues a copy that touches the lane's device. */
	void (*copy)(struct lane *lane, const struct copy *copy);
	/* Returns false if the interface has no method for these nodes. May be null. */
	bool (*copy_custom)(struct lane *lane, const struct custom_copy *copy);
	/* Whether a device can copy straight from another one of the same driver. May be null. */
	bool (*reaches)(struct device *device, struct device *source);

	/* Records an event, making it if *event is null, and sends the stream's work to the device. */
	void (*record)(struct lane *lane, void **event, bool timed);
	void (*follow)(struct lane *lane, void *event);
	bool (*completed)(struct lane *lane, void *event);
	/* Microseconds between two completed events, or a negative number if unknown. */
	double (*elapsed)(struct lane *lane, void *start, void *end);
	void (*destroy_event)(struct lane *lane, void *event);

	/* Graphs; these may be null. The first three are for the lane's worker. Between `begin_capture` and
	 * `end_capture`, which returns null on failure, work on the lane and on those that follow it is kept
	 * and not run. */
	bool (*begin_capture)(struct lane *lane);
	void *(*end_capture)(struct lane *lane);
	void (*launch_graph)(struct lane *lane, void *graph);
	void (*destroy_graph)(struct device *device, void *graph);
};

/* The drivers in order of preference, ending with null. Tests put their own here before starting. */
extern const struct driver *drivers[];

/* The lane on which the calling worker's codelet runs, or null. */
extern THREAD_LOCAL struct lane *this_lane;

/* Both return null after saying why. A described device is opened, or else freed with device_close. */
struct device *device_describe(const struct driver *driver, int devid);
bool device_open(struct device *device, unsigned worker_count);
void device_close(struct device *device);

/* Retires a device, and reports the first cause. */
PRINTF_LIKE(2) void device_fail(struct device *device, const char *format, ...);

static inline bool device_failed(const struct device *device)
{
	return load_acquire(&device->failed);
}

/* The first kernel lane of the device's nth worker. */
static inline struct lane *device_kernel_lanes(struct device *device, unsigned nth)
{
	return &device->lanes[FIRST_KERNEL_LANE + nth * device->lanes_per_worker];
}

/* Waits until all that has been issued on the device is over. */
void device_wait(struct device *device);
/* How long to sleep between polls after `waited` nanoseconds without progress; 0 means to spin. */
int64_t device_nap(const struct device *device, int64_t waited);
void device_poll_pause(const struct device *device, int64_t waited);

/* Page-locked host memory, from a driver that offers it. A driver's `pin` and `unpin` may be null. */
struct pinner {
	void *(*allocate)(size_t size);
	bool (*release)(void *address); /* false if it is not from this driver */
	bool (*pin)(void *address, size_t size);
	bool (*unpin)(void *address);
	bool (*usable)(void); /* whether one of the driver's devices is open */
};
extern const struct pinner *const pinner;

#endif
