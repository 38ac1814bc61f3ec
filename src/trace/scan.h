/* Walks the chunks of a trace file, whole or cut short, and hands out its events. */
#ifndef ORRERY_TRACE_SCAN_H
#define ORRERY_TRACE_SCAN_H

#include "trace/format.h"

#include <stdbool.h>

struct trace_scan {
	struct trace_header header;
	bool damaged; /* the file is cut short, or a part of it made no sense */

	int fd;
	uint64_t size, offset;
	uint64_t live_sequence[TRACE_MAX_BUFFERS]; /* plus one; 0 until the live chunk is met */
	struct trace_event events[TRACE_CHUNK_EVENTS];
	uint32_t count, next;
	unsigned char packed[TRACE_PACKED_MAX];
};

/* Starts at the beginning of `fd`. Returns NULL, or why the file cannot be read. */
const char *trace_scan_start(struct trace_scan *scan, int fd);

/* The next event, valid until the next call, or NULL at the end. The bytes of a TRACE_TEXT follow it. Events
 * come in no particular order. */
const struct trace_event *trace_scan_next(struct trace_scan *scan);

#endif
