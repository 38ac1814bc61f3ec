/* Makes a problem, times its solution and checks the result. */
#include "apps/dense/problem.h"

#include "apps/common/memory.h"
#include "apps/common/progress.h"
#include "apps/common/random.h"
#include "apps/common/ranks.h"
#include "apps/dense/host.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* GPU kernels work on blocks of LARGE_STEP a side. */
enum { SMALL_STEP = 32, LARGE_STEP = 128 };

static int matrix_count(const struct dense_problem *problem)
{
	return blas_matrix_count(problem->method->job);
}

static size_t size_of(const struct dense_problem *problem)
{
	return (size_t)problem->matrices[0].shape.size;
}

/* Each matrix, and the vector after them, draws from a sequence of its own. */
static uint64_t seed_of(const struct dense_problem *problem, int index)
{
	return app_random_at(problem->seed, (uint64_t)index);
}

struct dense_matrix *dense_result(struct dense_problem *problem)
{
	return &problem->matrices[matrix_count(problem) - 1];
}

void dense_problem_reset(struct dense_problem *problem)
{
	dense_fill(dense_result(problem), seed_of(problem, matrix_count(problem) - 1), problem->diagonal);
}

void dense_problem_create(struct dense_problem *problem, const struct dense_method *method,
			  const struct dense_shape *shape, uint64_t seed, double diagonal)
{
	*problem = (struct dense_problem){.method = method, .seed = seed, .diagonal = diagonal};
	for (int i = 0; i < matrix_count(problem); i++)
		dense_matrix_create(&problem->matrices[i], shape);
	for (int i = 0; i < matrix_count(problem) - 1; i++)
		dense_fill(&problem->matrices[i], seed_of(problem, i), 0);
	dense_problem_reset(problem);

	size_t size = size_of(problem);
	struct app_random random = {.seed = seed_of(problem, BLAS_MAX_MATRICES)};
	problem->x = app_calloc(size, sizeof(double));
	for (size_t i = 0; i < size; i++) {
		double centred = app_random_uniform(&random) - 0.5;
		problem->x[i] = centred + copysign(0.5, centred);
	}
	problem->expected = app_calloc(size, sizeof(double));
	method->expect(problem, problem->expected);
}

void dense_problem_destroy(struct dense_problem *problem)
{
	for (int i = 0; i < matrix_count(problem); i++)
		dense_matrix_destroy(&problem->matrices[i]);
	free(problem->expected);
	free(problem->x);
}

double dense_problem_solve(struct dense_problem *problem)
{
	starpu_fxt_start_profiling();
	app_wait_for_all();
	double start = app_seconds();
	for (int i = 0; i < matrix_count(problem); i++)
		dense_matrix_register(&problem->matrices[i]);
	problem->method->solve(problem);
	for (int i = 0; i < matrix_count(problem); i++)
		dense_matrix_unregister(&problem->matrices[i]);
	starpu_fxt_stop_profiling();
	return app_largest(app_seconds() - start);
}

double dense_residual(const struct dense_problem *problem)
{
	size_t size = size_of(problem);
	double *observed = app_calloc(size, sizeof(double));
	problem->method->observe(problem, observed);
	double worst = 0;
	/* The terms are of order 1 even where a tiny problem's sums cancel. */
	double scale = 1;
	for (size_t i = 0; i < size; i++) {
		double difference = fabs(observed[i] - problem->expected[i]);
		worst = isnan(difference) ? INFINITY : fmax(worst, difference);
		scale = fmax(scale, fabs(problem->expected[i]));
	}
	free(observed);
	return worst / scale;
}

/* Rounding errors in a sum of n random terms grow as the square root of n. The worst-case bound, which grows
 * as n, would hide real errors in single precision. */
double dense_residual_limit(const struct dense_shape *shape)
{
	double epsilon = shape->element == sizeof(double) ? DBL_EPSILON : FLT_EPSILON;
	return 4 * epsilon * sqrt(shape->size + 16);
}

int dense_tile_near(int size, double count, int least, int most)
{
	double wanted = fmin(fmax(size / count, least), most);
	double even = size / fmax(round(size / wanted), 1);
	double step = wanted >= 4 * LARGE_STEP ? LARGE_STEP : SMALL_STEP;
	return (int)(ceil(even / step) * step);
}
