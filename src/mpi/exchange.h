/* The protocol that moves values between peers. Only the courier uses it, except where noted.
 *
 * A small value goes at once, inside a batch, and waits at the receiver. A sender may have only so many bytes
 * waiting there for receives that have not been posted; beyond that it offers the value, and the receiver
 * asks for it on posting.
 *
 * A large value is always offered. When its receive's turn has come, the receiver allocates and grants it,
 * the most urgent first and a bounded number at a time, and it travels as a message of its own with no copy.
 * A granted value is one that is ready, so the bound can delay but never deadlock. */
#ifndef MPI_EXCHANGE_H
#define MPI_EXCHANGE_H

#include "mpi/transfer.h"
#include "mpi/wire.h"

/* exchange.c: what both directions share. */

void exchange_open(void);
void exchange_close(void);
void exchange_take_event(struct event *event);
/* Talks to MPI once. Returns whether anything happened. */
bool exchange_poll(void);
/* Whether a value that travels alone is on its way, which may need both ranks to keep polling. */
bool exchange_is_moving(void);
/* Tells the core how many transfers have ended. */
void exchange_publish(void);

/* Asks for the data on the transfer's node. Returns whether it is there; if not, an event will follow. */
bool transfer_fetch(struct transfer *transfer);
/* The CUDA node whose memory MPI should use for a transfer of `bytes`, or main RAM. */
unsigned transfer_choose_node(const struct transfer *transfer, size_t bytes);
/* Sends or receives the payload as a message of its own. */
void transfer_launch(struct transfer *transfer);
/* Releases the handle, and tells the program. */
void transfer_complete(struct transfer *transfer, size_t bytes);
void transfer_free(struct transfer *transfer);

/* What a value of `bytes` costs while it waits at its receiver, and how much one peer may have waiting. */
size_t credit_cost(size_t bytes);
size_t credit_allowance(void);

/* sending.c */

void sending_open(void);
void sending_close(void);
/* On the thread that finds its turn come. Returns whether the send is done with its handle. */
bool send_copy_early(struct transfer *send);
void send_posted(struct transfer *send);
void send_advance(struct transfer *send);
void send_take_record(int peer, const struct record *record);
/* Whether some offered value could be copied aside, and doing that to all of them. Their sends then end. */
bool sends_can_detach(void);
void sends_detach(void);
bool sends_are_offered(void);
/* Names up to `most` offers that have not been granted. */
void sends_report(unsigned most);

/* receiving.c */

void receiving_open(void);
void receiving_close(void);
/* As send_copy_early. */
bool receive_copy_early(struct transfer *receive);
void receive_posted(struct transfer *receive);
void receive_advance(struct transfer *receive);
void receive_take_record(int peer, const struct record *record);
/* Grants what the bound allows. */
void receives_admit(void);
void receive_finish(struct transfer *receive);
/* Names up to `most` receives with no message, and as many messages with no receive. */
void receives_report(unsigned most);

#endif
