#include "mpi/wire.h"

#include <string.h>

enum { BATCH_BYTES = 32 << 10, BATCH_TAG = 0, MOST_SPARE = 16 };

struct bundle {
	struct bundle *next;
	size_t used;
	char bytes[BATCH_BYTES];
};

struct line {
	struct bundle *first, *last;
	MPI_Request request; /* for `first`, if it is in flight */
	bool in_flight;
	struct line *next_busy;
};

static struct {
	struct line *lines;
	struct line *busy; /* those with a batch */
	struct bundle *spare;
	unsigned spare_count;
	struct wire_counts counts;
	MPI_Request listening;
	_Alignas(struct record) char incoming[BATCH_BYTES];
} wire;

void wire_open(void)
{
	wire.lines = or_fail(calloc((size_t)session.size, sizeof *wire.lines));
	wire.counts = (struct wire_counts){0};
	MPI_Recv_init(wire.incoming, BATCH_BYTES, MPI_BYTE, MPI_ANY_SOURCE, BATCH_TAG, session.comm,
		      &wire.listening);
	MPI_Start(&wire.listening);
}

void wire_close(void)
{
	MPI_Cancel(&wire.listening);
	MPI_Wait(&wire.listening, MPI_STATUS_IGNORE);
	MPI_Request_free(&wire.listening);
	for (struct bundle *bundle = NULL; (bundle = wire.spare); free(bundle))
		wire.spare = bundle->next;
	wire.spare_count = 0;
	free(wire.lines);
}

static size_t record_size(const struct record *record)
{
	const size_t alignment = _Alignof(struct record);
	return sizeof *record + (record_inline_bytes(record) + alignment - 1) / alignment * alignment;
}

static void begin_batch(struct line *line)
{
	struct bundle *bundle = wire.spare;
	if (bundle) {
		wire.spare = bundle->next;
		wire.spare_count--;
	} else {
		bundle = or_fail(calloc(1, sizeof *bundle));
	}
	bundle->next = NULL;
	bundle->used = 0;
	if (!line->first) {
		line->next_busy = wire.busy;
		wire.busy = line;
	}
	*(line->first ? &line->last->next : &line->first) = bundle;
	line->last = bundle;
	wire.counts.sent++;
}

static void end_batch(struct line *line)
{
	struct bundle *bundle = line->first;
	line->first = bundle->next;
	line->in_flight = false;
	if (wire.spare_count == MOST_SPARE) {
		free(bundle);
		return;
	}
	bundle->next = wire.spare;
	wire.spare = bundle;
	wire.spare_count++;
}

void *wire_put(int peer, const struct record *record)
{
	struct line *line = &wire.lines[peer];
	size_t size = record_size(record);
	if (!line->first || (line->in_flight && line->last == line->first) ||
	    line->last->used + size > BATCH_BYTES)
		begin_batch(line);
	char *place = line->last->bytes + line->last->used;
	line->last->used += size;
	memcpy(place, record, sizeof *record);
	return place + sizeof *record;
}

static void push(struct line *line)
{
	for (int done = 1; done && line->first;) {
		if (!line->in_flight)
			MPI_Isend(line->first->bytes, (int)line->first->used, MPI_BYTE,
				  (int)(line - wire.lines), BATCH_TAG, session.comm, &line->request);
		line->in_flight = true;
		MPI_Test(&line->request, &done, MPI_STATUS_IGNORE);
		if (done)
			end_batch(line);
	}
}

void wire_flush(void)
{
	for (struct line **link = &wire.busy, *line; (line = *link);) {
		push(line);
		if (line->first)
			link = &line->next_busy;
		else
			*link = line->next_busy;
	}
}

bool wire_receive(void (*take)(int peer, const struct record *record))
{
	int arrived = 0;
	int size = 0;
	MPI_Status status;
	MPI_Test(&wire.listening, &arrived, &status);
	if (!arrived)
		return false;
	MPI_Get_count(&status, MPI_BYTE, &size);
	for (size_t at = 0; at < (size_t)size;) {
		const struct record *record = (const struct record *)(void *)(wire.incoming + at);
		take(status.MPI_SOURCE, record);
		at += record_size(record);
	}
	wire.counts.received++;
	MPI_Start(&wire.listening);
	return true;
}

bool wire_is_sending(void)
{
	return wire.busy;
}

struct wire_counts wire_counts(void)
{
	return wire.counts;
}
