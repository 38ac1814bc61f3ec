/* Filling matrices and multiplying them by vectors, on every core but outside the runtime: a check must not
 * depend on what it checks, and there may be no CPU worker. */
#ifndef DENSE_HOST_H
#define DENSE_HOST_H

#include "apps/dense/matrix.h"

/* Uniform entries in [-1/2, 1/2), plus `diagonal` on the diagonal. They depend on the seed and the size, and
 * not on the tiles, the layout or the precision. */
void dense_fill(const struct dense_matrix *matrix, uint64_t seed, double diagonal);

enum dense_part {
	DENSE_ALL,
	DENSE_LOWER,            /* the triangle on and below the diagonal */
	DENSE_LOWER_TRANSPOSED, /* its transpose */
	DENSE_SYMMETRIC,        /* that triangle, mirrored */
};

/* y += part(matrix) x, in double precision. */
void dense_multiply(const struct dense_matrix *matrix, enum dense_part part, const double *x, double *y);

/* y += outer_part(outer) inner_part(inner) x. */
void dense_multiply_twice(const struct dense_matrix *outer, enum dense_part outer_part,
			  const struct dense_matrix *inner, enum dense_part inner_part, const double *x,
			  double *y);

#endif
