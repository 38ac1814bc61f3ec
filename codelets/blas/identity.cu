/* Sets a tile to the identity, one block of threads a column. */
#include "codelets/blas/identity.h"

enum { THREADS = 256 };

template <typename Real> static __global__ void identity(Real *a, int rows, int ld)
{
	for (unsigned row = threadIdx.x; row < (unsigned)rows; row += THREADS)
		a[(size_t)blockIdx.x * ld + row] = row == blockIdx.x;
}

cudaError_t blas_launch_identity(struct blas_tile a, cudaStream_t stream)
{
	void *data = blas_data(a);
	void *arguments[] = {&data, &a.rows, &a.ld};
	const void *kernel =
		blas_is_double(a) ? (const void *)identity<double> : (const void *)identity<float>;
	return cudaLaunchKernel(kernel, a.columns, THREADS, arguments, 0, stream);
}
