/* CUB's radix sort, for comparison. */
#ifndef SORT_CUB_H
#define SORT_CUB_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct cub_times {
	double total, sorting; /* seconds, with and without a copy each way */
};

/* Sorts on a CUDA device. Allocation is not timed. Returns null, or what went wrong. */
const char *cub_sort(int device, uint32_t *keys, uint32_t count, struct cub_times *times);

#ifdef __cplusplus
}
#endif

#endif
