/* Codelets for tiled GEMM and Cholesky on CPU, CUDA and OpenCL workers. Their buffers are matrix handles of
 * floats or doubles, with nx rows and ny columns. */
#ifndef BLAS_BLAS_H
#define BLAS_BLAS_H

#include "codelets/blas/tile.h"

#include <starpu.h>

enum blas_job { BLAS_PRODUCT, BLAS_CHOLESKY };

/* A product works on a, b and c, and a factorisation on one matrix. The last one receives the result. */
enum { BLAS_MAX_MATRICES = 3 };
static inline int blas_matrix_count(enum blas_job job)
{
	return job == BLAS_PRODUCT ? BLAS_MAX_MATRICES : 1;
}

/* The OpenCL GEMM kernels. */
enum blas_kernel { BLAS_NAIVE, BLAS_PRIVATE, BLAS_LOCAL, BLAS_LIBRARY };
extern const char *const blas_kernel_names[];

/* The side of the diagonal blocks that blas_invert inverts. */
enum { BLAS_INVERTED_BLOCK = 512 };

struct blas_setup {
	enum blas_job job;
	enum blas_kernel kernel;
	size_t element;
	int tile, edge; /* the side of a whole tile and of the last one */
};

/* Call these between starpu_init and starpu_shutdown. blas_start loads the vendor libraries, builds the
 * OpenCL kernels and runs each of the job's kernels once, so that no task pays for that. */
void blas_start(const struct blas_setup *setup);
void blas_stop(void);

extern struct starpu_codelet blas_gemm;   /* a, b, c: c += a b */
extern struct starpu_codelet blas_update; /* a, b, c: c -= a b' */
extern struct starpu_codelet blas_syrk;   /* a, c: c -= a a', on and below the diagonal */
extern struct starpu_codelet blas_trsm;   /* l, b: b = b / l' */

/* a, status, workspace: see blas_ops. The status is a 1 by 1 matrix of int, and the workspace is scratch of
 * blas_workspace_size() rows and one column. */
extern struct starpu_codelet blas_potrf;
int blas_workspace_size(void);

/* l, inverses: writes the transposed inverses of l's diagonal blocks side by side. `inverses` has l's
 * columns, and as many rows as the first block. */
extern struct starpu_codelet blas_invert;

/* l, b, inverses, scratch as large as b: the same as blas_trsm, which devices run as matrix products. */
extern struct starpu_codelet blas_trsm_inverted;

/* Does the whole job in one library call on host matrices: on the first CUDA device with
 * a copy each way, else on every CPU worker's core. Returns its seconds, or NAN after a warning. */
double blas_time_library(enum blas_job job, const struct blas_tile *matrices);
const char *blas_library_name(void);

#endif
