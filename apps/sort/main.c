/* orrery-sort: sorts random keys with tasks, and checks and times them against qsort and CUB. */
#include "apps/common/engine.h"
#include "apps/common/memory.h"
#include "apps/common/options.h"
#include "apps/common/progress.h"
#include "apps/common/random.h"
#include "apps/common/shares.h"
#include "apps/sort/cub.h"
#include "codelets/sort/sort.h"

#include <starpu.h>
#include <string.h>

enum check { CHECK_QSORT, CHECK_SUMS };
enum pattern { RANDOM, FEW, RISING, FALLING };
static const char *const check_names[] = {"qsort", "sums", NULL};
static const char *const pattern_names[] = {"random", "few", "rising", "falling", NULL};

struct problem {
	long size, parts, runs, seed;
	int check, pattern;
	bool compare;
	uint32_t *keys;
	uint32_t *expected; /* from qsort, or null */
	uint64_t sum;
};

static void parse(struct problem *problem, int argc, char **argv)
{
	*problem = (struct problem){.size = 1 << 24, .runs = 1, .seed = 1};
	const struct app_option options[] = {
		{"size", "N", "keys to sort", .integer = &problem->size, .max = UINT32_MAX},
		{"parts", "P", "parts to sort apart and then merge (default: chosen for the workers)",
		 .integer = &problem->parts, .min = 1, .max = SORT_MAX_PARTS},
		{"keys", "K", "their pattern", .choice = &problem->pattern, .choices = pattern_names},
		{"check", "C", "against qsort's result, or by order and checksum", .choice = &problem->check,
		 .choices = check_names},
		{"runs", "R", "times to sort and check", .integer = &problem->runs, .min = 1, .max = 1e6},
		{"seed", "S", "of the random keys", .integer = &problem->seed, .max = INT32_MAX},
		{"compare", NULL, "also time CUB's radix sort on the first CUDA device",
		 .flag = &problem->compare},
		{0},
	};
	app_parse(&(struct app_command){.name = "orrery-sort",
					.summary = "Sort 32-bit keys on CPU, CUDA and OpenCL workers.",
					.options = options,
					.epilogue = APP_EPILOGUE},
		  argc, argv);
	if (problem->parts && problem->size > problem->parts * SORT_MAX_PART)
		app_usage_error("--parts %ld is too few: a part may have up to %d keys", problem->parts,
				SORT_MAX_PART);
	/* The keys and their spares, and qsort's result. */
	app_require_memory((problem->check == CHECK_QSORT ? 3 : 2) * (double)problem->size * sizeof(uint32_t),
			   "this --size");
}

/* It is the same for any order of the same keys. */
static uint64_t sum_of(const struct problem *problem)
{
	uint64_t sum = 0;
	for (long i = 0; i < problem->size; i++)
		sum += app_random_at(0, problem->keys[i]);
	return sum;
}

static void fill(const struct problem *problem, uint32_t *keys)
{
	for (long i = 0; i < problem->size; i++) {
		uint32_t bits = (uint32_t)app_random_at((uint64_t)problem->seed, (uint64_t)i);
		keys[i] = problem->pattern == RANDOM   ? bits
			  : problem->pattern == FEW    ? bits % 4 - 2
			  : problem->pattern == RISING ? (uint32_t)i
						       : ~(uint32_t)i;
	}
}

static void print_time(const struct problem *problem, const char *label, double seconds)
{
	printf("%s: %.4f s, %.1f Mkeys/s\n", label, seconds, (double)problem->size / seconds / 1e6);
	fflush(stdout);
}

static void check(const struct problem *problem, const char *label)
{
	const uint32_t *keys = problem->keys;
	for (long i = 0; i < problem->size; i++)
		if (problem->expected ? keys[i] != problem->expected[i] : i && keys[i - 1] > keys[i])
			app_fatal("%s: wrong result at key %ld", label, i);
	if (!problem->expected && sum_of(problem) != problem->sum)
		app_fatal("%s: wrong result: the keys have changed", label);
}

static int compare_keys(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left;
	uint32_t b = *(const uint32_t *)right;
	return (a > b) - (a < b);
}

static void prepare_check(struct problem *problem)
{
	if (problem->check == CHECK_SUMS) {
		fill(problem, problem->keys);
		problem->sum = sum_of(problem);
		return;
	}
	problem->expected = app_calloc((size_t)problem->size + 1, sizeof(uint32_t));
	fill(problem, problem->expected);
	double start = app_seconds();
	qsort(problem->expected, (size_t)problem->size, sizeof(uint32_t), compare_keys);
	print_time(problem, "qsort", app_seconds() - start);
}

static void run_tasks(const struct problem *problem)
{
	for (long run = 1; run <= problem->runs; run++) {
		char label[32];
		snprintf(label, sizeof label, "run %ld", run);
		fill(problem, problem->keys);
		double start = app_seconds();
		int status = sort_keys(problem->keys, (uint32_t)problem->size, (uint32_t)problem->parts);
		double seconds = app_seconds() - start;
		if (status)
			app_fatal("cannot sort: %s", strerror(-status));
		check(problem, label);
		print_time(problem, label, seconds);
	}
	app_shares_print(stdout);
}

/* Its first run loads its kernels, so it has two, and the second counts. */
static void run_cub(const struct problem *problem)
{
#ifdef HAVE_CUDA
	if (starpu_cuda_worker_get_count() && problem->size) {
		int device = starpu_worker_get_devid(starpu_worker_get_by_type(STARPU_CUDA_WORKER, 0));
		struct cub_times times;
		for (int run = 0; run < 2; run++) {
			fill(problem, problem->keys);
			const char *failure =
				cub_sort(device, problem->keys, (uint32_t)problem->size, &times);
			if (failure)
				app_fatal("CUB: %s", failure);
		}
		check(problem, "CUB");
		print_time(problem, "CUB", times.total);
		print_time(problem, "CUB without its copies", times.sorting);
		return;
	}
#endif
	app_warn("CUB is not timed: it needs %s", problem->size ? "a CUDA worker" : "keys");
}

int main(int argc, char **argv)
{
	struct problem problem;
	parse(&problem, argc, argv);
	app_require_started(starpu_init(NULL));
	problem.parts = problem.parts ? problem.parts : sort_choose_parts((uint32_t)problem.size);
	printf("size %ld, %ld parts\n", problem.size, problem.parts);
	double start = app_seconds();
	sort_start();
	printf("kernels loaded in %.3f s\n", app_seconds() - start);

	problem.keys = app_pinned((size_t)problem.size * sizeof(uint32_t));
	prepare_check(&problem);
	run_tasks(&problem);
	if (problem.compare)
		run_cub(&problem);
	free(problem.expected);
	starpu_free(problem.keys);
	starpu_shutdown();
	app_flush_output();
	return 0;
}
