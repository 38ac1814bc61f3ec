/* Copies between replicas: their routes, their predicted times, and enqueuing them. Under the data lock. */
#ifndef DATA_COPY_H
#define DATA_COPY_H

#include "data/handle.h"

/* Predicted microseconds that any copy takes to begin. */
enum { COPY_LATENCY = 8 };

bool nodes_are_linked(unsigned from, unsigned to);
/* Whether a handle's data can go from one node to the other without stopping in main RAM. */
bool copy_is_direct(const handle_t *handle, unsigned from, unsigned to);
/* The usable replica from which a node gets the value soonest, or null if there is none. */
struct replica *copy_source(handle_t *handle, unsigned to);
/* Predicted microseconds for `size` bytes, by the direct route or through main RAM. */
double copy_time(unsigned from, unsigned to, size_t size, bool direct);
/* Enqueues a direct copy and makes `to` valid. Returns 0, or -EINPROGRESS with a fence to wait for first. */
int copy_start(struct replica *from, struct replica *to, struct fence *wait);

/* Copies rows of bytes between nodes. With a lane, as a copy method is given, it enqueues them and returns
 * -EAGAIN. Without, it needs no lock, waits, and returns 0 or -EIO. */
int copy_bytes(struct copy *copy, unsigned from, unsigned to, struct lane *lane);

#endif
