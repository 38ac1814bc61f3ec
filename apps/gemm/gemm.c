/* C += A B, as one task for each product of two tiles. */
#include "apps/gemm/gemm.h"

#include "apps/common/ranks.h"
#include "apps/dense/host.h"

#include <math.h>

enum { A, B, C };

/* On a block of C this many elements a side, a fast GPU multiplies tiles about as fast as they arrive. */
enum { BLOCK_SIDE = 8192 };

static int choose_tile(int size)
{
	/* A device wants large tiles, and enough of them that copies overlap products. */
	if (dense_has_devices())
		return dense_tile_near(size, 8, 512, 2048);
	return dense_tile_near(size, ceil(2 * sqrt(app_workers(false))), 128, 1024);
}

static uint64_t count_tasks(uint64_t tiles)
{
	return tiles * tiles * tiles;
}

/* With devices, C is finished a block at a time: a device can start after a few copies, needs little memory,
 * and sends one block home while it works on the next. CPUs share the work best with all of C open. */
static int block_tiles(const struct dense_matrix *c)
{
	if (!dense_has_devices())
		return c->count;
	return blas_min(dense_tile_count(c->count, 2), dense_tile_count(BLOCK_SIDE, c->shape.tile));
}

/* Submits all the products for the tiles of C in rows [top, bottom) and columns [left, right), one tile
 * column of A after another, with falling priorities. */
static void submit_block(const struct dense_matrix *matrices, int top, int bottom, int left, int right,
			 int *priority)
{
	int count = matrices[C].count;
	for (int k = 0; k < count; k++, --*priority)
		for (int j = left; j < right; j++)
			for (int i = top; i < bottom; i++) {
				starpu_data_handle_t handles[] = {dense_handle(&matrices[A], i, k),
								  dense_handle(&matrices[B], k, j),
								  dense_handle(&matrices[C], i, j)};
				dense_submit(&blas_gemm, *priority, handles);
				if (k == count - 1 && dense_owner(i, j) == app_rank)
					starpu_data_wont_use(handles[C]);
				if (j == count - 1)
					app_flush(handles[A]);
				if (i == count - 1)
					app_flush(handles[B]);
			}
}

static void solve(struct dense_problem *problem)
{
	int count = problem->matrices[C].count;
	int block = block_tiles(&problem->matrices[C]);
	int blocks = dense_tile_count(count, block);
	int priority = (blocks * blocks + block) * count;
	for (int left = 0; left < count; left += block)
		for (int top = 0; top < count; top += block) {
			int bottom = blas_min(top + block, count);
			int right = blas_min(left + block, count);
			/* Nothing hides the last block's way home, so it is finished a column at a time. */
			int width = blocks > 1 && bottom == count && right == count ? 1 : right - left;
			for (int j = left; j < right; j += width)
				submit_block(problem->matrices, top, bottom, j, j + width, &priority);
		}
	app_wait_for_all();
}

static void expect(const struct dense_problem *problem, double *y)
{
	dense_multiply_twice(&problem->matrices[A], DENSE_ALL, &problem->matrices[B], DENSE_ALL, problem->x,
			     y);
	dense_multiply(&problem->matrices[C], DENSE_ALL, problem->x, y);
}

static void observe(const struct dense_problem *problem, double *y)
{
	dense_multiply(&problem->matrices[C], DENSE_ALL, problem->x, y);
}

const struct dense_method gemm_method = {
	.program = "orrery-gemm",
	.summary = "Computes C += A B for random matrices on CPU, CUDA and OpenCL workers, and checks the "
		   "result.",
	.job = BLAS_PRODUCT,
	.flops_per_cube = 2,
	.choose_tile = choose_tile,
	.count_tasks = count_tasks,
	.solve = solve,
	.expect = expect,
	.observe = observe,
};
