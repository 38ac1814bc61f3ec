/* A driver for two devices in host memory, which run their streams only as they are polled, and fail on cue.
 *
 * Once a device is broken it drops whatever is enqueued. */
#ifndef TESTS_MOCK_H
#define TESTS_MOCK_H

#include <stdbool.h>
#include <stddef.h>

enum fault {
	FAULT_DESCRIBE,
	FAULT_OPEN,
	FAULT_ADOPT_THREAD,
	FAULT_CREATE_STREAM,
	FAULT_NO_ROOM, /* allocations fail from then on, and the device lives */
	FAULT_ALLOCATE,
	FAULT_RELEASE,
	FAULT_COPY,
	FAULT_RECORD,
	FAULT_FOLLOW,
	FAULT_COMPLETED,
	FAULT_ELAPSED,  /* times are unknown from then on, and the device lives */
	FAULT_KERNEL,   /* only a later query tells */
	FAULT_TRANSFER, /* likewise */
	/* Only recorded graphs meet these. The device outlives the first two. */
	FAULT_BEGIN_CAPTURE,
	FAULT_END_CAPTURE,
	FAULT_LAUNCH_GRAPH,
	FAULT_COUNT
};

/* Takes the place of all drivers, with CUDA workers. Device 0 fails in its nth such operation, from 0. */
void mock_install(enum fault fault, unsigned nth);
/* Starts the runtime with two CPU workers, one sound device and no stored models, or as the settings say. */
void mock_start(const char *settings);
/* What every operation is measured to take from now on. It starts at 20. */
void mock_set_time(double microseconds);
bool mock_has_fired(void);
/* Breaks the calling worker's device now. */
void mock_break(void);
/* In a codelet: enqueues a call on a copy of `size` bytes. */
void mock_launch(void (*kernel)(const void *argument), const void *argument, size_t size);
/* Whether every buffer, stream and event has been given back. */
bool mock_is_clean(void);

#endif
