/* Tiles, and the operations on them that each kind of worker provides. */
#ifndef BLAS_TILE_H
#define BLAS_TILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A column-major matrix of floats or doubles, in any memory. */
struct blas_tile {
	uintptr_t base; /* an address, or a cl_mem */
	size_t offset;  /* from there to the first element, in elements */
	size_t element; /* sizeof(float) or sizeof(double) */
	int rows, columns, ld;
};

/* How gemm combines its tiles: c = alpha a b + beta c. With beta 0, c is not read. */
struct blas_product {
	float alpha, beta;
	bool transposed; /* b holds its transpose */
};

/* On a device these only enqueue work, on the calling worker's stream or queue. */
struct blas_ops {
	void (*gemm)(struct blas_product how, struct blas_tile a, struct blas_tile b, struct blas_tile c);
	/* c -= a a', on and below the diagonal. */
	void (*syrk)(struct blas_tile a, struct blas_tile c);
	/* b = b / l', for a lower triangular l. */
	void (*trsm)(struct blas_tile l, struct blas_tile b);
	/* Overwrites the lower triangle of a with its Cholesky factor. `status` is one int, and becomes 0 or
	 * the row, counted from 1, of the first pivot that is not positive. */
	void (*potrf)(struct blas_tile a, struct blas_tile status, struct blas_tile workspace);

	/* Devices only. */
	void (*copy)(struct blas_tile from, struct blas_tile to);
	void (*wait)(void);

	void (*identity)(struct blas_tile a);
};

static inline bool blas_is_double(struct blas_tile tile)
{
	return tile.element == sizeof(double);
}

static inline int blas_min(int a, int b)
{
	return a < b ? a : b;
}

/* The part of `tile` that starts at (row, column). */
static inline struct blas_tile blas_part(struct blas_tile tile, int row, int column, int rows, int columns)
{
	tile.offset += (size_t)column * (size_t)tile.ld + (size_t)row;
	tile.rows = rows;
	tile.columns = columns;
	return tile;
}

static inline struct blas_tile blas_columns(struct blas_tile tile, int first, int count)
{
	return blas_part(tile, 0, first, tile.rows, count);
}

/* An int on the host, as potrf takes it. */
static inline struct blas_tile blas_status(const int *failed_row)
{
	struct blas_tile status = {(uintptr_t)failed_row, 0, sizeof *failed_row, 1, 1, 1};
	return status;
}

/* The first element, on the host or a CUDA device. */
static inline void *blas_data(struct blas_tile tile)
{
	return (char *)tile.base + tile.offset * tile.element;
}

/* One element of a tile on the host. */
static inline double blas_get(struct blas_tile tile, int row, int column)
{
	const void *at = blas_data(blas_part(tile, row, column, 1, 1));
	return blas_is_double(tile) ? *(const double *)at : *(const float *)at;
}

static inline void blas_set(struct blas_tile tile, int row, int column, double value)
{
	void *at = blas_data(blas_part(tile, row, column, 1, 1));
	if (blas_is_double(tile))
		*(double *)at = value;
	else
		*(float *)at = (float)value;
}

#endif
