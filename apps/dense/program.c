/* The command line and the report that orrery-gemm and orrery-cholesky share. */
#include "apps/common/engine.h"
#include "apps/common/memory.h"
#include "apps/common/options.h"
#include "apps/common/progress.h"
#include "apps/common/ranks.h"
#include "apps/common/shares.h"
#include "apps/dense/problem.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_SIZE = 1 << 24, MAX_TILES_A_SIDE = 1024, MAX_RUNS = 1000000, MAX_SEED = INT32_MAX };
enum precision { SINGLE, DOUBLE };
static const char *const precision_names[] = {"single", "double", NULL};

struct settings {
	long size, tile, runs, seed;
	int precision, kernel;
	double diagonal;
	bool pageable, compare;
};

static void parse(const struct dense_method *method, struct settings *settings, int argc, char **argv)
{
	bool factorises = method->job == BLAS_CHOLESKY;
	*settings = (struct settings){.size = 4096,
				      .runs = 1,
				      .seed = 1,
				      .precision = DOUBLE,
				      .kernel = BLAS_LOCAL,
				      .diagonal = NAN};
	const struct app_option options[] = {
		{"size", "N", "rows and columns of a matrix", .integer = &settings->size, .min = 1,
		 .max = MAX_SIZE},
		{"tile", "T", "rows and columns of a tile (default: chosen for the workers)",
		 .integer = &settings->tile, .min = 1, .max = MAX_SIZE},
		{"precision", "P", "of the elements", .choice = &settings->precision,
		 .choices = precision_names},
		{"kernel", "K", "OpenCL GEMM", .choice = &settings->kernel, .choices = blas_kernel_names},
		{"runs", "R", "times to solve and check the problem", .integer = &settings->runs, .min = 1,
		 .max = MAX_RUNS},
		{"seed", "S", "of the random matrices", .integer = &settings->seed, .min = 0,
		 .max = MAX_SEED},
		{"pageable", NULL, "take the matrices from malloc, not from pinned memory",
		 .flag = &settings->pageable},
		{"compare", NULL, "also time the one plain library call", .flag = &settings->compare},
		/* Without a name, this ends the table. */
		{factorises ? "diagonal" : NULL, "D",
		 "added to the random matrix's diagonal (default: 1 + sqrt N)", .real = &settings->diagonal,
		 .min = -1e9, .max = 1e9},
		{0},
	};
	const struct app_command command = {
		.name = method->program,
		.summary = method->summary,
		.options = options,
		.epilogue = APP_EPILOGUE,
	};
	app_parse(&command, argc, argv);
	if (settings->compare && app_ranks > 1)
		app_usage_error("--compare works in one process only");
	if (isnan(settings->diagonal))
		settings->diagonal = factorises ? 1 + sqrt((double)settings->size) : 0;
	if (settings->tile && dense_tile_count((int)settings->size, (int)settings->tile) > MAX_TILES_A_SIDE)
		app_usage_error("--tile %ld is too small for --size %ld: a side may have up to %d tiles",
				settings->tile, settings->size, MAX_TILES_A_SIDE);
#ifndef HAVE_CLBLAST
	if (settings->kernel == BLAS_LIBRARY)
		app_usage_error("--kernel library needs CLBlast, which this build lacks");
#endif
}

static struct dense_shape choose_shape(const struct dense_method *method, const struct settings *settings)
{
	int size = (int)settings->size;
	struct dense_shape shape = {
		.size = size,
		.tile = blas_min(size, settings->tile ? (int)settings->tile : method->choose_tile(size)),
		.element = settings->precision == DOUBLE ? sizeof(double) : sizeof(float),
		.symmetric = method->job == BLAS_CHOLESKY,
		.pageable = settings->pageable,
	};
	struct dense_shape largest = shape;
	largest.one_array = settings->compare;
	app_require_memory(blas_matrix_count(method->job) * dense_matrix_bytes(&largest), "this --size");
	return shape;
}

static void start_codelets(const struct dense_method *method, const struct settings *settings,
			   const struct dense_shape *shape)
{
	double start = app_seconds();
	blas_start(&(struct blas_setup){
		.job = method->job,
		.kernel = (enum blas_kernel)settings->kernel,
		.element = shape->element,
		.tile = shape->tile,
		.edge = dense_tile_side(shape, dense_tile_count(shape->size, shape->tile) - 1),
	});
	printf("libraries and kernels loaded in %.3f s\n", app_seconds() - start);
}

/* Checks a result and prints its line. A wrong one ends the program. */
static void report(const char *label, const struct dense_problem *problem, double seconds)
{
	const struct dense_shape *shape = &problem->matrices[0].shape;
	double residual = dense_residual(problem);
	double limit = dense_residual_limit(shape);
	if (!(residual <= limit))
		app_fatal("%s: wrong result: its residual is %.1e, and rounding explains %.1e", label,
			  residual, limit);
	double gigaflops = problem->method->flops_per_cube * pow(shape->size, 3) / seconds / 1e9;
	bool tera = gigaflops >= 1000;
	printf("%s: %.4f s, %.2f %s, residual %.1e (limit %.1e)\n", label, seconds,
	       tera ? gigaflops / 1000 : gigaflops, tera ? "TFlop/s" : "GFlop/s", residual, limit);
	fflush(stdout);
}

/* Returns the best run's seconds. */
static double run_tasks(struct dense_problem *problem, long runs)
{
	uint64_t tasks = problem->method->count_tasks((uint64_t)dense_result(problem)->count);
	double best = INFINITY;
	for (long run = 1; run <= runs; run++) {
		char label[32];
		snprintf(label, sizeof label, "run %ld", run);
		if (run > 1)
			dense_problem_reset(problem);
		app_progress_follow_tasks(label, tasks / (uint64_t)app_ranks);
		double seconds = dense_problem_solve(problem);
		app_progress_stop();
		report(label, problem, seconds);
		best = fmin(best, seconds);
	}
	if (app_ranks > 1)
		printf("on the first of %d ranks:\n", app_ranks);
	app_shares_print(stdout);
	return best;
}

/* The library has as many runs as the tasks had, on the same numbers. */
static void run_library(struct dense_problem *problem, long runs, double tasks_seconds)
{
	enum blas_job job = problem->method->job;
	struct blas_tile matrices[BLAS_MAX_MATRICES];
	for (int i = 0; i < blas_matrix_count(job); i++)
		matrices[i] = dense_whole(&problem->matrices[i]);
	double best = INFINITY;
	for (long run = 1; run <= runs; run++) {
		if (run > 1)
			dense_problem_reset(problem);
		double seconds = blas_time_library(job, matrices);
		if (isnan(seconds))
			return;
		report(blas_library_name(), problem, seconds);
		best = fmin(best, seconds);
	}
	printf("the tasks ran %.2f times as fast as the plain call\n", best / tasks_seconds);
}

/* A call of cuBLAS takes its thread longer than a small tile takes the GPU, so several threads must launch.
 */
static void ask_for_launchers(const struct settings *settings)
{
	enum { SMALL_TILE = 1024, CORES_NEEDED = 8 };
	if (settings->tile && settings->tile < SMALL_TILE && sysconf(_SC_NPROCESSORS_ONLN) >= CORES_NEEDED)
		setenv("STARPU_NWORKER_PER_CUDA", "4", false);
}

int dense_main(const struct dense_method *method, int argc, char **argv)
{
	struct settings settings;
	app_join_ranks();
	parse(method, &settings, argc, argv);
	starpu_fxt_autostart_profiling(0); /* a trace holds what is timed */
	ask_for_launchers(&settings);
	app_require_started(app_start_runtime());

	struct dense_shape shape = choose_shape(method, &settings);
	printf("size %d, tile %d, %s precision, %" PRIu64 " tasks a run\n", shape.size, shape.tile,
	       precision_names[settings.precision],
	       method->count_tasks((uint64_t)dense_tile_count(shape.size, shape.tile)));
	start_codelets(method, &settings, &shape);

	struct dense_problem problem;
	dense_problem_create(&problem, method, &shape, (uint64_t)settings.seed, settings.diagonal);
	double best = run_tasks(&problem, settings.runs);
	dense_problem_destroy(&problem);
	if (settings.compare) {
		shape.one_array = true;
		dense_problem_create(&problem, method, &shape, (uint64_t)settings.seed, settings.diagonal);
		run_library(&problem, settings.runs, best);
		dense_problem_destroy(&problem);
	}

	blas_stop();
	app_stop_runtime();
	app_flush_output();
	return 0;
}
