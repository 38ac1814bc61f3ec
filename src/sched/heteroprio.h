/* The heteroprio policy's tables, which the program fills in before it submits. */
#ifndef SCHED_HETEROPRIO_H
#define SCHED_HETEROPRIO_H

#include "sched/context.h"
#include <starpu_heteroprio.h>

enum { BUCKETS = STARPU_HETEROPRIO_MAX_PRIO };

struct heteroprio_tables {
	unsigned steps[STARPU_NARCH];
	uint8_t orders[STARPU_NARCH][BUCKETS];
	uint8_t fastest[BUCKETS];
	float slowness[BUCKETS][STARPU_NARCH];
};

/* Null if the context has another policy. */
struct heteroprio_tables *heteroprio_tables(struct context *context);

#endif
