/* A = L L', as tasks on the tiles of the lower triangle.
 *
 * Step (j, k) brings tile column j up to date with the finished column k, or finishes it when j = k. Steps go
 * in waves of equal j + k, which are also their priorities. That is close to the order of the critical path,
 * and it first touches column j in wave j, so a device has work while later columns are still arriving. */
#include "apps/cholesky/cholesky.h"

#include "apps/common/memory.h"
#include "apps/common/options.h"
#include "apps/common/ranks.h"
#include "apps/dense/host.h"

#include <math.h>
#include <stdlib.h>

/* Inverting a diagonal tile's blocks pays only if this many tiles lie below it. */
enum { FEWEST_INVERTED = 4 };

struct factorisation {
	const struct dense_matrix *a;
	starpu_data_handle_t workspace, scratch;
	struct pivot {
		int failed_row;
		starpu_data_handle_t status;
	} * pivots; /* one for each diagonal tile */
};

static int choose_tile(int size)
{
	if (dense_has_devices())
		return dense_tile_near(size, 16, 512, 2048);
	return dense_tile_near(size, 6 * sqrt(app_workers(false)), 128, 512);
}

static uint64_t count_tasks(uint64_t tiles)
{
	return tiles * (tiles + 1) * (tiles + 2) / 6 +
	       (dense_has_devices() && tiles > FEWEST_INVERTED ? tiles - FEWEST_INVERTED : 0);
}

static starpu_data_handle_t register_temporary(const struct dense_matrix *a, int rows, int columns)
{
	return dense_register((struct blas_tile){
		.element = a->shape.element, .rows = rows, .columns = columns, .ld = rows});
}

static void submit_panel(const struct factorisation *state, int k, int priority)
{
	const struct dense_matrix *a = state->a;
	starpu_data_handle_t diagonal = dense_handle(a, k, k);
	dense_submit(&blas_potrf, priority + 1,
		     (starpu_data_handle_t[]){diagonal, state->pivots[k].status, state->workspace});
	starpu_data_handle_t inverses = NULL;
	if (dense_has_devices() && k + FEWEST_INVERTED < a->count) {
		inverses = register_temporary(a, blas_min(a->shape.tile, BLAS_INVERTED_BLOCK), a->shape.tile);
		app_spread(inverses, dense_owner(k, k));
		dense_submit(&blas_invert, priority + 1, (starpu_data_handle_t[]){diagonal, inverses});
	}
	for (int i = k + 1; i < a->count; i++)
		dense_submit(
			inverses ? &blas_trsm_inverted : &blas_trsm, priority,
			(starpu_data_handle_t[]){diagonal, dense_handle(a, i, k), inverses, state->scratch});
	if (inverses)
		starpu_data_unregister_submit(inverses);
	app_flush(diagonal);
	/* The column is final, so it can go home while the rest is computed. */
	for (int i = k; i < a->count; i++)
		if (dense_owner(i, k) == app_rank)
			starpu_data_wont_use(dense_handle(a, i, k));
	if (dense_owner(k, k) == app_rank)
		starpu_data_wont_use(state->pivots[k].status);
}

static void submit_update(const struct dense_matrix *a, int j, int k, int priority)
{
	starpu_data_handle_t factor = dense_handle(a, j, k);
	dense_submit(&blas_syrk, priority + 1, (starpu_data_handle_t[]){factor, dense_handle(a, j, j)});
	for (int i = j + 1; i < a->count; i++)
		dense_submit(&blas_update, priority,
			     (starpu_data_handle_t[]){dense_handle(a, i, k), factor, dense_handle(a, i, j)});
	app_flush(factor);
}

static void submit_waves(const struct factorisation *state)
{
	int count = state->a->count;
	int waves = 2 * count - 1;
	for (int wave = 0; wave < waves; wave++) {
		/* Tasks on diagonal tiles, which the others wait for, add one to this. */
		int priority = 2 * (waves - wave);
		for (int k = wave / 2; k >= 0 && wave - k < count; k--)
			if (wave == 2 * k)
				submit_panel(state, k, priority);
			else
				submit_update(state->a, wave - k, k, priority);
	}
}

static void solve(struct dense_problem *problem)
{
	const struct dense_matrix *a = dense_result(problem);
	struct factorisation state = {
		.a = a,
		.workspace = register_temporary(a, blas_workspace_size(), 1),
		.scratch = register_temporary(a, a->shape.tile, a->shape.tile),
		.pivots = app_calloc((size_t)a->count, sizeof(struct pivot)),
	};
	for (int k = 0; k < a->count; k++)
		state.pivots[k].status =
			dense_register_at(blas_status(&state.pivots[k].failed_row), dense_owner(k, k));
	app_spread(state.workspace, APP_EVERY_RANK);
	app_spread(state.scratch, APP_EVERY_RANK);
	submit_waves(&state);
	app_wait_for_all();

	double first_failure = INFINITY;
	for (int k = 0; k < a->count; k++) {
		starpu_data_unregister(state.pivots[k].status);
		if (state.pivots[k].failed_row)
			first_failure = fmin(first_failure, k * a->shape.tile + state.pivots[k].failed_row);
	}
	first_failure = -app_largest(-first_failure);
	if (isfinite(first_failure))
		app_fatal("the matrix is not positive definite: the pivot of row %.0f is not positive",
			  first_failure);
	starpu_data_unregister(state.scratch);
	starpu_data_unregister(state.workspace);
	free(state.pivots);
}

static void expect(const struct dense_problem *problem, double *y)
{
	dense_multiply(&problem->matrices[0], DENSE_SYMMETRIC, problem->x, y);
}

static void observe(const struct dense_problem *problem, double *y)
{
	const struct dense_matrix *l = &problem->matrices[0];
	dense_multiply_twice(l, DENSE_LOWER, l, DENSE_LOWER_TRANSPOSED, problem->x, y);
}

const struct dense_method cholesky_method = {
	.program = "orrery-cholesky",
	.summary =
		"Factors a random symmetric matrix on CPU, CUDA and OpenCL workers, and checks the result.",
	.job = BLAS_CHOLESKY,
	.flops_per_cube = 1.0 / 3,
	.choose_tile = choose_tile,
	.count_tasks = count_tasks,
	.solve = solve,
	.expect = expect,
	.observe = observe,
};
