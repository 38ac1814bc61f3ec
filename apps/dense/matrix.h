/* A square matrix on the host, cut into square tiles with a ragged last row and column. The tiles are dealt
 * to a grid of ranks, two-dimensionally and cyclically. */
#ifndef DENSE_MATRIX_H
#define DENSE_MATRIX_H

#include "codelets/blas/tile.h"

#include <starpu.h>

struct dense_shape {
	int size, tile;
	size_t element;
	bool symmetric; /* only the tiles on and below the diagonal exist */
	bool pageable;  /* from malloc, not starpu_malloc */
	bool one_array; /* one column-major array, as a library call needs; else each tile is contiguous */
};

struct dense_matrix {
	struct dense_shape shape;
	int count; /* tiles along a side */
	void *memory;
	size_t bytes;
	struct blas_tile *tiles; /* one that this process does not hold has no base */
	starpu_data_handle_t *handles;
};

int dense_tile_count(int size, int tile);
/* The rows of tile `index` along a side. */
int dense_tile_side(const struct dense_shape *shape, int index);
int dense_owner(int row, int column);
/* About the host memory that a matrix takes on one rank, its handles included. */
double dense_matrix_bytes(const struct dense_shape *shape);

/* Ends the program if there is no memory. The elements have no values yet. */
void dense_matrix_create(struct dense_matrix *matrix, const struct dense_shape *shape);
void dense_matrix_destroy(struct dense_matrix *matrix);

/* The host may touch the tiles only while they are not registered. */
void dense_matrix_register(struct dense_matrix *matrix);
void dense_matrix_unregister(struct dense_matrix *matrix);

static inline struct blas_tile dense_tile(const struct dense_matrix *matrix, int row, int column)
{
	return matrix->tiles[column * matrix->count + row];
}

static inline starpu_data_handle_t dense_handle(const struct dense_matrix *matrix, int row, int column)
{
	return matrix->handles[column * matrix->count + row];
}

/* The whole of a matrix that is one array. */
static inline struct blas_tile dense_whole(const struct dense_matrix *matrix)
{
	return blas_part(matrix->tiles[0], 0, 0, matrix->shape.size, matrix->shape.size);
}

/* Registers one matrix; with no base, it has no home and the runtime allocates it where it is used. */
starpu_data_handle_t dense_register(struct blas_tile tile);

/* The same for a tile that only `owner` holds. */
starpu_data_handle_t dense_register_at(struct blas_tile tile, int owner);

/* Submits a task whose buffers are `handles`, with the codelet's own modes. */
void dense_submit(struct starpu_codelet *codelet, int priority, const starpu_data_handle_t *handles);

/* Whether any worker, on any rank, has a memory of its own. */
bool dense_has_devices(void);

#endif
