/* Partial sums of forces, which ranks gather for blocks that they do not own. */
#ifndef NBODY_PARTIAL_H
#define NBODY_PARTIAL_H

#include <starpu.h>

/* Sets the reduction methods of a vector of floats or doubles. They run on CPU workers. */
void partial_sums_allow(starpu_data_handle_t sums);

#endif
