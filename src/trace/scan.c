/* Reads the events of a trace file. Nothing in the file is trusted. */
#include "trace/scan.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *trace_scan_start(struct trace_scan *scan, int fd)
{
	struct stat status;
	if (fstat(fd, &status) != 0)
		return strerror(errno);
	if (!S_ISREG(status.st_mode))
		return "not a regular file";
	struct trace_header *header = &scan->header;
	if (pread(fd, header, sizeof *header, 0) != sizeof *header ||
	    memcmp(header->magic, TRACE_MAGIC, sizeof header->magic) != 0)
		return "not an Orrery trace (record one with ORRERY_TRACE=FILE)";
	if (header->version != TRACE_VERSION)
		return "written in another version of the trace format: use the Orrery that recorded it";
	if ((uint64_t)status.st_size > TRACE_MAX_FILE_BYTES)
		return "larger than 16 GiB, the limit for a trace";
	if (!(header->ns_per_tick > 1e-3 && header->ns_per_tick < 1e3))
		return "the header is damaged";
	scan->fd = fd;
	scan->size = (uint64_t)status.st_size;
	scan->offset = sizeof *header;
	scan->count = scan->next = 0;
	scan->damaged = scan->size < header->file_bytes;
	memset(scan->live_sequence, 0, sizeof scan->live_sequence);
	return NULL;
}

/* Reads what there is of `bytes` at the scan's offset. */
static size_t read_here(struct trace_scan *scan, void *into, size_t bytes)
{
	ssize_t got = pread(scan->fd, into, bytes, (off_t)scan->offset);
	return got < 0 ? 0 : (size_t)got;
}

static bool is_chunk(const struct trace_chunk *chunk)
{
	return (chunk->magic == TRACE_LIVE_MAGIC || chunk->magic == TRACE_PACKED_MAGIC) &&
	       chunk->buffer < TRACE_MAX_BUFFERS && (uint32_t)chunk->fill <= TRACE_CHUNK_EVENTS &&
	       chunk->packed_bytes <= TRACE_PACKED_MAX;
}

/* Moves past the next chunk header. A thread killed before it wrote the space it had claimed leaves a gap. */
static bool find_chunk(struct trace_scan *scan, struct trace_chunk *chunk)
{
	scan->offset = (scan->offset + TRACE_ALIGNMENT - 1) / TRACE_ALIGNMENT * TRACE_ALIGNMENT;
	unsigned char block[4096];
	size_t got = 0;
	while (scan->offset < scan->size && (got = read_here(scan, block, sizeof block)) >= sizeof *chunk) {
		for (size_t at = 0; at + sizeof *chunk <= got; at += TRACE_ALIGNMENT) {
			memcpy(chunk, block + at, sizeof *chunk);
			if (is_chunk(chunk)) {
				scan->offset += at + sizeof *chunk;
				return true;
			}
			scan->damaged |= chunk->magic != 0;
		}
		scan->offset += sizeof block;
	}
	return false;
}

static void read_chunk(struct trace_scan *scan, const struct trace_chunk *chunk)
{
	uint32_t count = (uint32_t)chunk->fill;
	uint64_t sequence = (chunk->fill >> 32) + 1;
	uint64_t *live = &scan->live_sequence[chunk->buffer];
	scan->next = 0;
	if (chunk->magic == TRACE_LIVE_MAGIC) {
		*live = sequence;
		size_t size = sizeof *scan->events;
		scan->count = (uint32_t)(read_here(scan, scan->events, count * size) / size);
		scan->offset += sizeof scan->events;
	} else {
		count = *live && sequence >= *live ? 0 : count;
		size_t got = read_here(scan, scan->packed, chunk->packed_bytes);
		scan->count = trace_unpack(scan->packed, got, scan->events, count);
		scan->offset += chunk->packed_bytes;
	}
	scan->damaged |= scan->count < count;
}

const struct trace_event *trace_scan_next(struct trace_scan *scan)
{
	for (;;) {
		while (scan->next >= scan->count) {
			struct trace_chunk chunk;
			if (!find_chunk(scan, &chunk))
				return NULL;
			read_chunk(scan, &chunk);
		}
		const struct trace_event *event = &scan->events[scan->next++];
		if (event->kind != TRACE_TEXT)
			return event;
		scan->next += trace_text_events(event->place);
		if (event->place <= TRACE_MAX_TEXT && scan->next <= scan->count)
			return event;
		scan->damaged = true;
	}
}
