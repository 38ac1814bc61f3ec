/* Sorts 32-bit keys on CPU, CUDA and OpenCL workers. */
#ifndef CODELETS_SORT_H
#define CODELETS_SORT_H

#include <stddef.h>
#include <stdint.h>

enum { SORT_MAX_PART = 1 << 30, SORT_MAX_PARTS = 4096 };

/* After starpu_init: builds the kernels. */
void sort_start(void);

/* A number of parts that suits the workers. */
uint32_t sort_choose_parts(uint32_t count);

/* Sorts in ascending order, as `parts` parts or fewer of up to SORT_MAX_PART keys, and waits. It needs as
 * much memory again. Returns 0 or a negative errno value. */
int sort_keys(uint32_t *keys, uint32_t count, uint32_t parts);

#endif
