/* Where tiles live, and how they and their tasks are handed to the runtime. */
#include "apps/dense/matrix.h"

#include "apps/common/memory.h"
#include "apps/common/options.h"
#include "apps/common/ranks.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Tiles start on cache lines of their own. HANDLE_BYTES is a generous guess at the runtime's record. */
enum { TILE_ALIGNMENT = 64, HANDLE_BYTES = 2048 };

int dense_tile_count(int size, int tile)
{
	return (size + tile - 1) / tile;
}

int dense_tile_side(const struct dense_shape *shape, int index)
{
	return blas_min(shape->tile, shape->size - index * shape->tile);
}

/* The grid is as nearly square as the ranks allow, and no wider than tall. */
int dense_owner(int row, int column)
{
	int width = 1;
	for (int side = 2; side * side <= app_ranks; side++)
		width = app_ranks % side ? width : side;
	return row % (app_ranks / width) * width + column % width;
}

double dense_matrix_bytes(const struct dense_shape *shape)
{
	double count = dense_tile_count(shape->size, shape->tile);
	double stored = shape->symmetric && !shape->one_array ? (count + 1) / (2 * count) : 1;
	return stored * ((double)shape->size * shape->size * (double)shape->element / app_ranks +
			 count * count * HANDLE_BYTES);
}

static bool exists(const struct dense_matrix *matrix, int row, int column)
{
	return row >= column || !matrix->shape.symmetric;
}

static bool is_held(const struct dense_matrix *matrix, int row, int column)
{
	return exists(matrix, row, column) && dense_owner(row, column) == app_rank;
}

/* Gives each tile its size and offset, and returns the bytes that they span. */
static size_t lay_out(struct dense_matrix *matrix)
{
	const struct dense_shape *shape = &matrix->shape;
	const struct blas_tile whole = {.element = shape->element, .ld = shape->size};
	size_t line = TILE_ALIGNMENT / shape->element;
	size_t used = line; /* so that a rank with no tile still gets memory */
	for (int j = 0; j < matrix->count; j++)
		for (int i = 0; i < matrix->count; i++) {
			struct blas_tile *tile = &matrix->tiles[j * matrix->count + i];
			*tile = blas_part(whole, i * shape->tile, j * shape->tile, dense_tile_side(shape, i),
					  dense_tile_side(shape, j));
			if (shape->one_array)
				continue;
			tile->offset = used;
			tile->ld = tile->rows;
			if (is_held(matrix, i, j))
				used += ((size_t)tile->rows * (size_t)tile->columns + line - 1) / line * line;
		}
	return (shape->one_array ? (size_t)shape->size * (size_t)shape->size : used) * shape->element;
}

void dense_matrix_create(struct dense_matrix *matrix, const struct dense_shape *shape)
{
	int count = dense_tile_count(shape->size, shape->tile);
	*matrix = (struct dense_matrix){.shape = *shape, .count = count};
	matrix->tiles = app_calloc((size_t)count * (size_t)count, sizeof *matrix->tiles);
	matrix->handles = app_calloc((size_t)count * (size_t)count, sizeof(starpu_data_handle_t));
	matrix->bytes = lay_out(matrix);
	if (shape->pageable)
		matrix->memory = malloc(matrix->bytes);
	else if (starpu_malloc(&matrix->memory, matrix->bytes) != 0)
		matrix->memory = NULL;
	if (!matrix->memory)
		app_fatal("not enough memory for a matrix of %zu bytes", matrix->bytes);
	for (int j = 0; j < count; j++)
		for (int i = 0; i < count; i++)
			if (is_held(matrix, i, j))
				matrix->tiles[j * count + i].base = (uintptr_t)matrix->memory;
}

void dense_matrix_destroy(struct dense_matrix *matrix)
{
	if (matrix->shape.pageable)
		free(matrix->memory);
	else
		starpu_free_noflag(matrix->memory, matrix->bytes);
	free(matrix->handles);
	free(matrix->tiles);
}

starpu_data_handle_t dense_register(struct blas_tile tile)
{
	starpu_data_handle_t handle = NULL;
	starpu_matrix_data_register(&handle, tile.base ? STARPU_MAIN_RAM : -1,
				    tile.base ? (uintptr_t)blas_data(tile) : 0, (uint32_t)tile.ld,
				    (uint32_t)tile.rows, (uint32_t)tile.columns, tile.element);
	return handle;
}

starpu_data_handle_t dense_register_at(struct blas_tile tile, int owner)
{
	tile.base = owner == app_rank ? tile.base : 0;
	starpu_data_handle_t handle = dense_register(tile);
	app_spread(handle, owner);
	return handle;
}

void dense_matrix_register(struct dense_matrix *matrix)
{
	for (int j = 0; j < matrix->count; j++)
		for (int i = 0; i < matrix->count; i++)
			if (exists(matrix, i, j))
				matrix->handles[j * matrix->count + i] =
					dense_register_at(dense_tile(matrix, i, j), dense_owner(i, j));
}

void dense_matrix_unregister(struct dense_matrix *matrix)
{
	for (int i = 0; i < matrix->count * matrix->count; i++)
		if (matrix->handles[i])
			starpu_data_unregister(matrix->handles[i]);
}

void dense_submit(struct starpu_codelet *codelet, int priority, const starpu_data_handle_t *handles)
{
	struct starpu_data_descr buffers[STARPU_NMAXBUFS];
	for (int i = 0; i < codelet->nbuffers; i++)
		buffers[i] = (struct starpu_data_descr){.handle = handles[i], .mode = codelet->modes[i]};
	int status = app_task_insert(codelet, STARPU_PRIORITY, priority, STARPU_DATA_MODE_ARRAY, buffers,
				     codelet->nbuffers, 0);
	if (status != 0)
		app_fatal("cannot submit %s: %s", codelet->name,
			  status == -ENODEV ? "no worker can run it" : strerror(-status));
}

bool dense_has_devices(void)
{
	return app_workers(false) > app_workers(true);
}
