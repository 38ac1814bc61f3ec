/* Whole tiled problems on every worker at once, and the check that guards their results. */
#include "apps/cholesky/cholesky.h"
#include "apps/common/shares.h"
#include "apps/gemm/gemm.h"
#include "tests/support/suite.h"

#include <math.h>

enum { SIZE = 83, TILE = 24 };

static const struct dense_method *const methods[] = {&gemm_method, &cholesky_method};
static size_t element;

/* A factorisation's set-up serves a product too. */
static void begin(bool doubles)
{
	element = doubles ? sizeof(double) : sizeof(float);
	blas_start(&(struct blas_setup){BLAS_CHOLESKY, BLAS_LOCAL, element, .tile = 64, .edge = 1});
}

static struct dense_shape create_solved(struct dense_problem *problem, const struct dense_method *method,
					int size, int tile)
{
	struct dense_shape shape = {size, tile, element, .symmetric = method == &cholesky_method};
	dense_problem_create(problem, method, &shape, (uint64_t)size, shape.symmetric ? 1 + sqrt(size) : 0);
	ck_assert_double_gt(dense_residual(problem), dense_residual_limit(&shape));
	app_shares_reset();
	dense_problem_solve(problem);
	ck_assert_uint_eq(app_tasks_counted(), method->count_tasks((uint64_t)dense_tile_count(size, tile)));
	return shape;
}

START_TEST(ragged_problems_pass_their_check)
{
	static const int cases[][2] = {{1, 1}, {5, 1}, {65, 64}, {96, 32}};
	begin(_i);
	for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
		struct dense_problem problem;
		struct dense_shape shape =
			create_solved(&problem, methods[i % 2], cases[i / 2][0], cases[i / 2][1]);
		ck_assert_double_le(dense_residual(&problem), dense_residual_limit(&shape));
		dense_problem_destroy(&problem);
	}
	blas_stop();
}
END_TEST

START_TEST(one_wrong_element_in_any_tile_fails_the_check)
{
	struct dense_problem problem;
	begin(_i / 2);
	struct dense_shape shape = create_solved(&problem, methods[_i % 2], SIZE, TILE);
	blas_stop();
	const struct dense_matrix *result = dense_result(&problem);
	for (int j = 0; j < result->count; j++)
		for (int i = shape.symmetric ? j : 0; i < result->count; i++) {
			struct blas_tile tile = dense_tile(result, i, j);
			double right = blas_get(tile, tile.rows - 1, j);
			blas_set(tile, tile.rows - 1, j, right + 1e-3);
			ck_assert_double_gt(dense_residual(&problem), dense_residual_limit(&shape));
			blas_set(tile, tile.rows - 1, j, NAN);
			ck_assert_double_gt(dense_residual(&problem), dense_residual_limit(&shape));
			blas_set(tile, tile.rows - 1, j, right);
		}
	ck_assert_double_le(dense_residual(&problem), dense_residual_limit(&shape));
	dense_problem_destroy(&problem);
}
END_TEST

START_TEST(chosen_tiles_stay_near_their_range)
{
	for (int size = 1; size < 100000; size += 1 + size / 7) {
		int tile = dense_tile_near(size, 8, 512, 2048);
		ck_assert_int_le(tile, 2048 + 128);
		ck_assert_int_ge(tile, blas_min(size, 384));
	}
	ck_assert_int_eq(dense_tile_near(16384, 8, 512, 2048), 2048);
}
END_TEST

__attribute__((constructor)) static void add_tests(void)
{
	suite_add_loop("dense", EVERYWHERE, ragged_problems_pass_their_check, 2);
	suite_add_loop("dense", ON_CPUS, one_wrong_element_in_any_tile_fails_the_check, 4);
	suite_add("dense", UNSTARTED, chosen_tiles_stay_near_their_range, NULL);
}
