/* The kernel of rows.cu. */
#ifndef DRIVERS_CUDA_ROWS_H
#define DRIVERS_CUDA_ROWS_H

#include <cuda_runtime.h>

enum { ROWS_ALIGNMENT = 16, ROWS_MOST_BYTES = 1 << 30 };

#ifdef __cplusplus
extern "C" {
#endif

/* Addresses, pitches and the width are multiples of ROWS_ALIGNMENT. */
struct rows {
	char *to;
	const char *from;
	size_t to_pitch, from_pitch;
	unsigned width, count;
};

/* Succeeds if the kernel works on the current device, as it was built. */
cudaError_t rows_check(void);
/* Each block keeps up to 32 KiB in flight. */
cudaError_t rows_launch(struct rows rows, unsigned blocks, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
