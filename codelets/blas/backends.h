/* What the files of this folder offer each other. */
#ifndef BLAS_BACKENDS_H
#define BLAS_BACKENDS_H

#include "codelets/blas/blas.h"

/* plain.c: C loops, for builds without a BLAS. */
extern const struct blas_ops blas_plain_ops;
void blas_host_identity(struct blas_tile a);

/* cblas.c */
extern const struct blas_ops blas_cblas_ops;
void blas_cblas_set_threads(int threads);

/* cuda.c. The last two are called on a CUDA worker. */
extern const struct blas_ops blas_cuda_ops;
void blas_cuda_start(enum blas_job job);
void blas_cuda_stop(enum blas_job job);
int blas_cuda_workspace_size(struct blas_tile a);
double blas_cuda_time_library(enum blas_job job, const struct blas_tile *matrices);

/* opencl.c */
extern const struct blas_ops blas_opencl_ops;
void blas_opencl_start(const struct blas_setup *setup);
void blas_opencl_stop(void);
bool blas_opencl_can_execute(unsigned worker);

/* codelets.c */
const struct blas_ops *blas_ops_of(int worker); /* NULL for a worker that cannot run the codelets */
void blas_define_codelets(const struct blas_setup *setup);
void blas_invert_blocks(const struct blas_ops *ops, struct blas_tile l, struct blas_tile inverses);
void blas_solve_by_products(const struct blas_ops *ops, struct blas_tile l, struct blas_tile b,
			    struct blas_tile inverses, struct blas_tile scratch);

static const struct blas_product BLAS_ADD = {.alpha = 1, .beta = 1};
static const struct blas_product BLAS_SUBTRACT_TRANSPOSED = {.alpha = -1, .beta = 1, .transposed = true};

#endif
