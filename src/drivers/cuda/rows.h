/* The kernel of rows.cu. */
#ifndef DRIVERS_CUDA_ROWS_H
#define DRIVERS_CUDA_ROWS_H

#include <cuda_runtime.h>

enum { ROWS_ALIGNMENT = 16, ROWS_MOST_BYTES = 1 << 30 };

#ifdef __cplusplus
extern "C" {
#endif

/* Addresses, pitches and the width are multiples of ROWS_ALIGNMENT. */
cudaError_t rows_launch(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
			size_t rows, unsigned blocks, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
