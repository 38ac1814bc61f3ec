/* A handle's value as MPI sees it: adjacent bytes, or a datatype at an address. Under the session lock. */
#ifndef MPI_PAYLOAD_H
#define MPI_PAYLOAD_H

#include "mpi/session.h"

/* How the sender spelled the value, which is how the receiver must read it. */
enum form { FORM_DENSE, FORM_DATATYPE, FORM_PACKED };

struct payload {
	void *address;
	size_t bytes;
	MPI_Datatype datatype;                   /* only if `release` is set */
	starpu_mpi_datatype_free_func_t release; /* null for adjacent bytes */
	enum form form;
	enum { BUFFER_OF_HANDLE, BUFFER_FROM_NODE, BUFFER_FROM_POOL } buffer; /* whose memory `address` is */
};

/* The arguments of MPI_Isend and MPI_Irecv. */
struct parcel {
	void *address;
	int count;
	MPI_Datatype datatype;
};

/* Whether the value is dense, so that its size is known before its data is at hand. */
bool payload_is_dense(const handle_t *handle);

/* For a thread that has the handle's turn, with or without the lock: where its value is, if that is adjacent
 * bytes in main RAM that can be read and written with no more ado. Else null. */
void *payload_at_hand(const handle_t *handle, size_t *bytes);

/* Both need the handle's data on `node`. The second ends the job if the handle cannot take what was sent. */
void payload_open_to_send(struct payload *payload, handle_t *handle, unsigned node);
void payload_open_to_receive(struct payload *payload, handle_t *handle, unsigned node, enum form form,
			     size_t bytes, int sender);

void payload_read(const struct payload *payload, void *to);
void payload_write(const struct payload *payload, const void *from);
struct parcel payload_parcel(struct payload *payload);
/* A payload that holds a copy of a few bytes. It needs no lock. */
struct payload payload_of_copy(const void *from, size_t bytes);
/* Moves the value into a buffer of the payload's own. */
void payload_detach(struct payload *payload);

/* Gives the handle what has been written, if it is not there already. */
void payload_deliver(struct payload *payload, handle_t *handle);
void payload_close(struct payload *payload);

#endif
