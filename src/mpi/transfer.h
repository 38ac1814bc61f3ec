/* A transfer is one send or receive of a handle. Any thread may start one; the courier does the rest. */
#ifndef MPI_TRANSFER_H
#define MPI_TRANSFER_H

#include "mpi/channel.h"
#include "mpi/group.h"
#include "mpi/payload.h"

enum direction { SEND, SEND_SYNCHRONOUSLY, RECEIVE };

/* What a thread that waits for a transfer learns of it. */
struct receipt {
	struct latch done;
	int rank;
	int64_t tag;
	size_t bytes;
};

/* What the program asks for. */
struct order {
	enum direction direction;
	handle_t *handle;
	const struct group *group;
	int rank;
	int64_t tag;
	int priority;
	bool unordered;
	void (*callback)(void *);
	void *arg;
	struct receipt *receipt;
};

/* News for the courier. */
struct event {
	struct event *next;
	enum event_kind { EVENT_POSTED, EVENT_READY } kind;
};

struct arrival;

struct transfer {
	struct event
		posted; /* these come in the order of the program's calls, which is the order of matching */
	struct event ready; /* its turn has come, or the data that it asked for */
	struct job *turn;   /* null once the handle has been released */
	struct order order;
	struct arrival *_Atomic arrival; /* what a receive has been matched with */

	/* The courier's, except that the thread that announces a send's turn may fill its payload. */
	struct queued queued;
	enum { TURN_AWAITED, TURN_COME, DATA_AWAITED, DATA_COME } state;
	unsigned node;
	bool first;     /* a send that no earlier one of its channel holds back */
	bool completed; /* the program has been told */
	bool offered;   /* a send whose receiver has been told of it */
	int bulk_tag;   /* the MPI tag of a value that travels alone, once it has one; else 0 */
	struct payload payload;
	union {
		struct link offer;
		struct heap_node waiting;
	};
};

/* Checks the order and starts it. Returns 0, or -EINVAL after a message. */
int transfer_start(const struct order *order, const char *call);
/* The same, and waits for it. `status` may be MPI_STATUS_IGNORE. */
int transfer_perform(struct order order, MPI_Status *status, const char *call);
void receipt_wait(struct receipt *receipt, MPI_Status *status);

/* One callback after several transfers, each of which has `countdown_step` as its own. The count starts at
 * one, for the caller to take off when it has added them all. */
struct countdown {
	atomic_uint left;
	void (*callback)(void *);
	void *arg;
};
struct countdown *countdown_create(void (*callback)(void *), void *arg);
int countdown_start(struct countdown *countdown, struct order order, const char *call);
void countdown_step(void *countdown);

#endif
