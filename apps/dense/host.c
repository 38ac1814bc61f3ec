/* Passes over the tiles of a matrix on the host, shared among threads. */
#include "apps/dense/host.h"

#include "apps/common/memory.h"
#include "apps/common/random.h"
#include "apps/common/ranks.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MAX_THREADS = 64 };

struct pass {
	const struct dense_matrix *matrix;
	/* `top` and `left` place the tile in the matrix. */
	void (*visit)(struct pass *pass, struct blas_tile tile, int top, int left);
	atomic_int next_tile;

	uint64_t seed;
	double diagonal;

	enum dense_part part;
	const double *x;
	double *y;
	pthread_mutex_t y_lock;
};

static void *visit_tiles(void *argument)
{
	struct pass *pass = argument;
	const struct dense_matrix *matrix = pass->matrix;
	for (int i = pass->next_tile++; i < matrix->count * matrix->count; i = pass->next_tile++)
		if (matrix->tiles[i].base)
			pass->visit(pass, matrix->tiles[i], i % matrix->count * matrix->shape.tile,
				    i / matrix->count * matrix->shape.tile);
	return NULL;
}

static void run(struct pass *pass)
{
	cpu_set_t allowed;
	int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : MAX_THREADS;
	int wanted = blas_min(blas_min(cores, MAX_THREADS), pass->matrix->count * pass->matrix->count) - 1;
	pthread_t threads[MAX_THREADS];
	int started = 0;
	while (started < wanted && pthread_create(&threads[started], NULL, visit_tiles, pass) == 0)
		started++;
	visit_tiles(pass);
	for (int i = 0; i < started; i++)
		pthread_join(threads[i], NULL);
}

/* It has 24 bits, so a float holds it exactly. */
static float entry(uint64_t seed, uint64_t index)
{
	return (float)(int32_t)(app_random_at(seed, index) >> 40) * 0x1p-24F - 0.5F;
}

static void fill_tile(struct pass *pass, struct blas_tile tile, int top, int left)
{
	uint64_t seed = pass->seed;
	for (int j = 0; j < tile.columns; j++) {
		uint64_t first = (uint64_t)(left + j) * (uint64_t)pass->matrix->shape.size + (uint64_t)top;
		for (int i = 0; i < tile.rows; i++)
			blas_set(tile, i, j, entry(seed, first + (uint64_t)i));
		if (top == left)
			blas_set(tile, j, j, blas_get(tile, j, j) + pass->diagonal);
	}
}

void dense_fill(const struct dense_matrix *matrix, uint64_t seed, double diagonal)
{
	run(&(struct pass){.matrix = matrix, .visit = fill_tile, .seed = seed, .diagonal = diagonal});
}

/* y += column `column` of the tile, from row `first` down, times x. */
static void add_column(struct blas_tile tile, int column, int first, double x, double *y)
{
	for (int i = first; i < tile.rows; i++)
		y[i] += blas_get(tile, i, column) * x;
}

static double dot_column(struct blas_tile tile, int column, int first, const double *x)
{
	double sum = 0;
	for (int i = first; i < tile.rows; i++)
		sum += blas_get(tile, i, column) * x[i];
	return sum;
}

static void multiply_tile(struct pass *pass, struct blas_tile tile, int top, int left)
{
	enum dense_part part = pass->part;
	bool triangle = part != DENSE_ALL && top == left;
	double *by_row = app_calloc((size_t)tile.rows + (size_t)tile.columns, sizeof *by_row);
	double *by_column = by_row + tile.rows;
	for (int j = 0; j < tile.columns; j++) {
		if (part != DENSE_LOWER_TRANSPOSED)
			add_column(tile, j, triangle ? j : 0, pass->x[left + j], by_row);
		if (part == DENSE_LOWER_TRANSPOSED)
			by_column[j] = dot_column(tile, j, triangle ? j : 0, pass->x + top);
		if (part == DENSE_SYMMETRIC)
			by_column[j] = dot_column(tile, j, triangle ? j + 1 : 0, pass->x + top);
	}
	pthread_mutex_lock(&pass->y_lock);
	for (int i = 0; i < tile.rows; i++)
		pass->y[top + i] += by_row[i];
	for (int j = 0; j < tile.columns; j++)
		pass->y[left + j] += by_column[j];
	pthread_mutex_unlock(&pass->y_lock);
	free(by_row);
}

void dense_multiply(const struct dense_matrix *matrix, enum dense_part part, const double *x, double *y)
{
	int size = matrix->shape.size;
	struct pass pass = {.matrix = matrix,
			    .visit = multiply_tile,
			    .part = part,
			    .x = x,
			    .y_lock = PTHREAD_MUTEX_INITIALIZER};
	pass.y = app_calloc((size_t)size, sizeof *y);
	run(&pass);
	app_sum(pass.y, size);
	for (int i = 0; i < size; i++)
		y[i] += pass.y[i];
	free(pass.y);
}

void dense_multiply_twice(const struct dense_matrix *outer, enum dense_part outer_part,
			  const struct dense_matrix *inner, enum dense_part inner_part, const double *x,
			  double *y)
{
	double *between = app_calloc((size_t)inner->shape.size, sizeof *between);
	dense_multiply(inner, inner_part, x, between);
	dense_multiply(outer, outer_part, between, y);
	free(between);
}
