/* Counts how often each value of a byte occurs, on CPU, CUDA and OpenCL workers. */
#ifndef CODELETS_HISTOGRAM_H
#define CODELETS_HISTOGRAM_H

#include <stddef.h>
#include <stdint.h>

enum { HISTOGRAM_VALUES = 256, HISTOGRAM_MAX_CHUNK = 1 << 30 };

/* After starpu_init: builds the kernels. */
void histogram_start(void);

/* Adds to `counts`, with one task for each `chunk` bytes, and waits. Returns 0 or a negative errno value. */
int histogram_add(uint64_t counts[static HISTOGRAM_VALUES], const uint8_t *data, size_t size, size_t chunk);

#endif
