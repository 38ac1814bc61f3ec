/* A step of arity 3 by checked submission, which only Orrery has. */
#ifndef BENCH_TYPED_H
#define BENCH_TYPED_H

#include <starpu.h>

#include "graph.h"

int submit_typed(const starpu_data_handle_t *handles, struct step step, uint64_t task);

#endif
