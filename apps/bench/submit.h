/* Runs a graph through the StarPU API. */
#ifndef BENCH_SUBMIT_H
#define BENCH_SUBMIT_H

#include "work.h"

/* Returns the seconds a task from the first submission to the last completion, once the result is checked.
 * Registering the cells and bringing them to a device are not timed. */
double submit_graph(const struct work *work);

#endif
