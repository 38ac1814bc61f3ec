/* The tile operations on CBLAS and LAPACKE. */
#include "codelets/blas/backends.h"

#include <cblas.h>
#include <lapacke.h>

void blas_cblas_set_threads(int threads)
{
#ifdef HAVE_OPENBLAS
	openblas_set_num_threads(threads);
#else
	/* Another BLAS takes its thread count from its own settings. */
	(void)threads;
#endif
}

static void gemm(struct blas_product how, struct blas_tile a, struct blas_tile b, struct blas_tile c)
{
	enum CBLAS_TRANSPOSE form = how.transposed ? CblasTrans : CblasNoTrans;
	if (blas_is_double(c))
		cblas_dgemm(CblasColMajor, CblasNoTrans, form, c.rows, c.columns, a.columns, how.alpha,
			    blas_data(a), a.ld, blas_data(b), b.ld, how.beta, blas_data(c), c.ld);
	else
		cblas_sgemm(CblasColMajor, CblasNoTrans, form, c.rows, c.columns, a.columns, how.alpha,
			    blas_data(a), a.ld, blas_data(b), b.ld, how.beta, blas_data(c), c.ld);
}

static void syrk(struct blas_tile a, struct blas_tile c)
{
	if (blas_is_double(c))
		cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, c.rows, a.columns, -1, blas_data(a),
			    a.ld, 1, blas_data(c), c.ld);
	else
		cblas_ssyrk(CblasColMajor, CblasLower, CblasNoTrans, c.rows, a.columns, -1, blas_data(a),
			    a.ld, 1, blas_data(c), c.ld);
}

static void trsm(struct blas_tile l, struct blas_tile b)
{
	if (blas_is_double(b))
		cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, b.rows,
			    b.columns, 1, blas_data(l), l.ld, blas_data(b), b.ld);
	else
		cblas_strsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, b.rows,
			    b.columns, 1, blas_data(l), l.ld, blas_data(b), b.ld);
}

static void potrf(struct blas_tile a, struct blas_tile status, struct blas_tile workspace)
{
	(void)workspace;
	int *failed_row = blas_data(status);
	if (blas_is_double(a))
		*failed_row = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', a.rows, blas_data(a), a.ld);
	else
		*failed_row = LAPACKE_spotrf_work(LAPACK_COL_MAJOR, 'L', a.rows, blas_data(a), a.ld);
}

const struct blas_ops blas_cblas_ops = {
	.gemm = gemm,
	.syrk = syrk,
	.trsm = trsm,
	.potrf = potrf,
	.identity = blas_host_identity,
};
