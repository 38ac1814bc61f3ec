/* Enqueues the histogram's kernels on the CUDA worker's stream. */
#ifndef CODELETS_HISTOGRAM_LAUNCH_H
#define CODELETS_HISTOGRAM_LAUNCH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each work-item makes this many loads of 16 bytes. */
enum { HISTOGRAM_LOADS = 8, HISTOGRAM_ITEM_BYTES = 16 * HISTOGRAM_LOADS };

void histogram_launch_count(const uint8_t *bytes, size_t size, uint64_t *counts);
void histogram_launch_clear(uint64_t *counts);
void histogram_launch_add(uint64_t *sums, const uint64_t *counts);

#ifdef __cplusplus
}
#endif

#endif
