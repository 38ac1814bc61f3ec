/* An ordered stream of records to each peer, sent in batches. Only the courier uses it.
 *
 * One batch to a peer is in flight at a time, and records gather behind it, so batches grow with the load and
 * a lone record leaves at once. */
#ifndef MPI_WIRE_H
#define MPI_WIRE_H

#include "mpi/session.h"

/* The most bytes that may follow a record. */
enum { WIRE_MOST_INLINE = 8 << 10 };
/* MPI tags from this one on are free for other use on the session's communicator. */
enum { WIRE_FIRST_FREE_TAG = 1 };

enum record_kind {
	RECORD_DATA,   /* a value, whose `bytes` follow */
	RECORD_OFFER,  /* a value of `bytes` that waits at the sender, who knows it as `token` */
	RECORD_GRANT,  /* the receiver is ready for the large value `token`, under the MPI tag `tag` */
	RECORD_ASK,    /* it wants the small value `token`, for the receive that it knows as `tag` */
	RECORD_ANSWER, /* that value, whose `bytes` follow, for the receive `token` */
	RECORD_CREDIT, /* the receiver has matched values that cost `bytes` */
};

struct record {
	uint8_t kind;
	uint8_t form;
	uint32_t context;
	int64_t tag;
	uint64_t bytes;
	uint64_t token;
	int32_t priority;
};

static inline size_t record_inline_bytes(const struct record *record)
{
	return record->kind == RECORD_DATA || record->kind == RECORD_ANSWER ? record->bytes : 0;
}

void wire_open(void);
void wire_close(void);

/* Returns where the caller must put the bytes that follow the record. */
void *wire_put(int peer, const struct record *record);
/* Starts and completes sends. */
void wire_flush(void);
/* Passes on the records of a batch that has come, if one has. */
bool wire_receive(void (*take)(int peer, const struct record *record));

bool wire_is_sending(void);
/* Batches that this rank has begun, and received. */
struct wire_counts {
	int64_t sent, received;
};
struct wire_counts wire_counts(void);

#endif
