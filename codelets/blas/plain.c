/* The tile operations as plain C loops over columns, for builds without a BLAS. */
#include "codelets/blas/backends.h"

#include <math.h>

/* Adds `factor` times column `from` of x to column `to` of y, from row `first` down. */
static void add_column(double factor, struct blas_tile x, int from, struct blas_tile y, int to, int first)
{
	const void *source = blas_data(blas_columns(x, from, 1));
	void *target = blas_data(blas_columns(y, to, 1));
	if (blas_is_double(y))
		for (int i = first; i < y.rows; i++)
			((double *)target)[i] += factor * ((const double *)source)[i];
	else
		for (int i = first; i < y.rows; i++)
			((float *)target)[i] += (float)factor * ((const float *)source)[i];
}

static void scale_column(double factor, struct blas_tile x, int column, int first)
{
	for (int i = first; i < x.rows; i++)
		blas_set(x, i, column, factor == 0 ? 0 : factor * blas_get(x, i, column));
}

static void gemm(struct blas_product how, struct blas_tile a, struct blas_tile b, struct blas_tile c)
{
	for (int j = 0; j < c.columns; j++) {
		scale_column(how.beta, c, j, 0);
		for (int k = 0; k < a.columns; k++)
			add_column(how.alpha * (how.transposed ? blas_get(b, j, k) : blas_get(b, k, j)), a, k,
				   c, j, 0);
	}
}

static void syrk(struct blas_tile a, struct blas_tile c)
{
	for (int j = 0; j < c.columns; j++)
		for (int k = 0; k < a.columns; k++)
			add_column(-blas_get(a, j, k), a, k, c, j, j);
}

static void trsm(struct blas_tile l, struct blas_tile b)
{
	for (int j = 0; j < b.columns; j++) {
		for (int k = 0; k < j; k++)
			add_column(-blas_get(l, j, k), b, k, b, j, 0);
		scale_column(1 / blas_get(l, j, j), b, j, 0);
	}
}

static void potrf(struct blas_tile a, struct blas_tile status, struct blas_tile workspace)
{
	(void)workspace;
	int *failed_row = blas_data(status);
	*failed_row = 0;
	for (int j = 0; j < a.columns && !*failed_row; j++) {
		for (int k = 0; k < j; k++)
			add_column(-blas_get(a, j, k), a, k, a, j, j);
		if (blas_get(a, j, j) > 0)
			scale_column(1 / sqrt(blas_get(a, j, j)), a, j, j);
		else
			*failed_row = j + 1;
	}
}

void blas_host_identity(struct blas_tile a)
{
	for (int j = 0; j < a.columns; j++)
		for (int i = 0; i < a.rows; i++)
			blas_set(a, i, j, i == j);
}

const struct blas_ops blas_plain_ops = {
	.gemm = gemm,
	.syrk = syrk,
	.trsm = trsm,
	.potrf = potrf,
	.identity = blas_host_identity,
};
