#include "drivers/stopwatch.h"

#include "drivers/driver.h"
#include <stdlib.h>
#include <string.h>

enum {
	/* An operation enqueued this soon after another starts where that one ends, and saves an event. */
	BACK_TO_BACK = 5 * MICROSECOND,
	/* A codelet that takes this long on the host, and returns no sooner than its kernel, has waited for
	   it. */
	LONGEST_LAUNCH = 20 * MICROSECOND,
};

/* The anchor has a stream of its own, so that nothing delays it. */
static void anchor_drop(struct device *device)
{
	struct anchor *anchor = &device->anchor;
	spin_lock(&anchor->lock);
	if (!anchor->lane) {
		struct lane *lane = anchor->lane = or_die(aligned_alloc(_Alignof(struct lane), sizeof *lane));
		memset(lane, 0, sizeof *lane);
		lane->device = device;
		lane->stream = device->driver->create_stream(lane);
		void *event = NULL;
		if (!device_failed(device))
			device->driver->record(lane, &event, true);
		if (!device_failed(device))
			device->driver->drain(lane);
		anchor->moment = clock_now();
		anchor->event = event;
	}
	spin_unlock(&anchor->lock);
}

void anchor_close(struct device *device)
{
	struct anchor *anchor = &device->anchor;
	if (anchor->event)
		device->driver->destroy_event(anchor->lane, anchor->event);
	if (anchor->lane)
		lane_close(anchor->lane);
	free(anchor->lane);
}

void stopwatch_begin(struct lane *lane, struct lap *lap)
{
	struct stopwatch *watch = &lane->stopwatch;
	if (!load_acquire(&lane->device->anchor.event))
		anchor_drop(lane->device);
	lap->began = clock_now();
	lap->own_start |= !watch->open_number || watch->open_number != load_relaxed(&lane->issued) ||
			  lap->began - watch->open_since > BACK_TO_BACK;
	watch->staged = false;
}

void stopwatch_issued(struct lane *lane, struct lap *lap, uint64_t number)
{
	struct stopwatch *watch = &lane->stopwatch;
	watch->open_number = number;
	watch->open_since = lap->issued = clock_now();
	if (watch->staged)
		lap->operation.event.flags |= TRACE_PAGEABLE;
}

/* When the operation started on the host's clock, after correcting the skew if need be. */
static int64_t place(struct anchor *anchor, const struct lap *lap, int64_t offset, int64_t length)
{
	int64_t start = load_relaxed(&anchor->moment) + offset;
	int64_t earliest = lap->own_start ? lap->began : lap->began - BACK_TO_BACK;
	int64_t latest = clock_now() - length;
	int64_t corrected = start > latest ? latest : start;
	corrected = corrected < earliest ? earliest : corrected;
	if (corrected != start)
		store_relaxed(&anchor->moment, corrected - offset);
	return corrected < lap->began ? lap->began : corrected;
}

double stopwatch_read(struct lane *lane, struct lap *lap, void *start, void **end)
{
	const struct driver *driver = lane->device->driver;
	struct stopwatch *watch = &lane->stopwatch;
	void *previous = watch->event ? watch->event : lane->device->anchor.event;
	double gap = lap->own_start ? driver->elapsed(lane, previous, start) : 0;
	double length = driver->elapsed(lane, lap->own_start ? start : previous, *end);
	if (length < 0)
		return length;
	watch->at += (gap > 0 ? gap : 0) + length;
	void *spare = watch->event;
	watch->event = *end;
	*end = spare;

	int64_t ns = (int64_t)(length * MICROSECOND);
	int64_t offset = (int64_t)(watch->at * MICROSECOND) - ns;
	int64_t moment = place(&lane->device->anchor, lap, offset, ns);
	int64_t ended = load_relaxed(&lane->device->anchor.moment) + offset + ns;
	if (lap->operation.event.kind == TRACE_RUN && lap->issued - lap->began > LONGEST_LAUNCH &&
	    ended < lap->issued + BACK_TO_BACK)
		lap->operation.event.flags |= TRACE_SYNCHRONOUS;
	observe_operation(&lap->operation, moment, ended > moment ? ended - moment : 0);
	return length;
}
