/* The codelets of the runner for the StarPU API. */
#ifndef BENCH_CODELETS_H
#define BENCH_CODELETS_H

#include <starpu.h>
#ifdef ORRERY
#include <orrery.h>
#endif

#include "graph.h"

struct codelets {
	struct starpu_codelet update[GRAPH_MAX_ARITY + 1]; /* by arity; set for those that the shapes use */
	struct starpu_codelet copy;                        /* writes its first buffer from its second */
	struct starpu_codelet upload;                      /* only has its buffer brought to the device */
};

/* Sets the codelets up for one run. They stay valid until the next call. */
struct codelets *codelets_prepare(const struct work *work);

/* Frees what the devices hold, before starpu_shutdown. */
void codelets_release(void);

#endif
