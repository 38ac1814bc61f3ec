/* Puts the operations of a device on the host's clock, for traces and profiling.
 *
 * Devices only tell the time between two events. So each has an anchor, an event whose moment on the host is
 * known, and each lane measures every event from the one before it, back to the anchor. The two clocks drift;
 * a skew that all lanes share is corrected whenever an operation would otherwise seem to start before it was
 * enqueued, or to end after it was seen to. */
#ifndef DRIVERS_STOPWATCH_H
#define DRIVERS_STOPWATCH_H

#include "trace/observe.h"

struct device;
struct lane;

/* A device's. Like the next, it starts as zeros. */
struct anchor {
	struct spinlock lock;
	struct lane *lane;
	void *_Atomic event;
	_Atomic int64_t moment; /* with the skew */
};

/* A lane's. */
struct stopwatch {
	/* For the thread that enqueues. */
	uint64_t
		open_number; /* the last operation, while its end may serve as the next one's start; else 0 */
	int64_t open_since;
	bool staged; /* the copy being enqueued touches pageable memory */

	/* Under the lane's lock. */
	void *event; /* the end of the last operation read, or null */
	double at;   /* microseconds from the anchor to it */
};

/* One operation's. */
struct lap {
	struct operation operation;
	int64_t began, issued; /* when the host started and finished enqueuing it */
	bool own_start;        /* it has a start event */
};

/* Before and after the operation is enqueued. */
void stopwatch_begin(struct lane *lane, struct lap *lap);
void stopwatch_issued(struct lane *lane, struct lap *lap, uint64_t number);
/* Once it has completed: reports it, and returns its microseconds or a negative number. The lane keeps the
 * end event, and leaves another, or null, in its place. */
double stopwatch_read(struct lane *lane, struct lap *lap, void *start, void **end);

/* After the lanes have been closed. */
void anchor_close(struct device *device);

#endif
