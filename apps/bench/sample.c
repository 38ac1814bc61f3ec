/* Costs differ a hundredfold between peers, so a trial sizes each peer's runs to last about the same time. */
#include "sample.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "graph.h"

static const double shortest_task = 0x1p-24; /* seconds: about 60 ns */

/* One peer's runs of one row. */
struct series {
	struct runner *runner;
	struct work work;
	enum verdict verdict;
	double task_seconds; /* where the search for the smallest task starts */
	double gave_up_at;   /* a length of task that was too small, and too long to double; 0 if none was */
	double values[MAX_RUNS];
};

static double ask(struct series *series)
{
	double value = NAN;
	if (series->verdict == VERDICT_MEASURED)
		series->verdict = runner_ask(series->runner, &series->work, &value);
	return value;
}

/* Grows a trial until it lasts a sixteenth of a run, and scales from there. */
static void size_by_time(struct series *series, double seconds)
{
	double tasks = 256;
	for (;;) {
		series->work.tasks = (uint64_t)tasks;
		double fitting = seconds / ask(series);
		/* One trial may be slow because it was cold or interrupted. */
		if (fitting <= 16 * tasks)
			fitting = fmax(fitting, seconds / ask(series));
		if (series->verdict != VERDICT_MEASURED)
			return;
		if (fitting <= 16 * tasks) {
			series->work.tasks = (uint64_t)fmax(fitting, 256);
			return;
		}
		tasks = fmin(fitting / 4, 32 * tasks);
	}
}

/* Timed here, while every runner is stopped. */
static double burn_rounds_per_second(void)
{
	enum { ROUNDS = 1 << 23, TRIALS = 5 };
	static double best;
	if (best > 0)
		return best;
	for (int trial = 0; trial < TRIALS; trial++) {
		clock_t start = clock();
		work_burn(ROUNDS);
		clock_t used = clock() - start;
		best = fmax(best, ROUNDS / fmax((double)used, 1) * CLOCKS_PER_SEC);
	}
	return best;
}

/* The part of the workers' time that goes into tasks of that length. */
static double efficiency(struct series *series, double task_seconds, const struct effort *effort)
{
	double workers = fmax(series->runner->workers, 1);
	double tasks = effort->seconds * workers / 2 / fmax(task_seconds, 1e-6);
	/* Whole factorisations, since the parallelism falls from start to end. */
	double multiple = series->work.shape == SHAPE_CHOLESKY ? GRAPH_CHOLESKY_TASKS : 1024;
	series->work.tasks =
		(uint64_t)(effort->tasks ? (double)effort->tasks : ceil(tasks / multiple) * multiple);
	series->work.rounds = (uint64_t)(task_seconds * burn_rounds_per_second());
	double seconds_a_task = ask(series);
	return task_seconds / (seconds_a_task * series->runner->workers);
}

/* On a busy machine no task is efficient, so the search stops where a run would take seconds. */
static double longest_task(const struct series *series, const struct effort *effort)
{
	return fmax(effort->seconds, 0.1) * 10 * series->runner->workers / GRAPH_CHOLESKY_TASKS;
}

/* Halves or doubles the task until the efficiency crosses one half, then interpolates. */
static double smallest_task(struct series *series, const struct effort *effort)
{
	double length = series->task_seconds;
	double here = efficiency(series, length, effort);
	double factor = here < 0.5 ? 2 : 0.5;
	while (series->verdict == VERDICT_MEASURED && length * factor >= shortest_task) {
		if (factor > 1 && length * factor > longest_task(series, effort)) {
			series->gave_up_at = length;
			break;
		}
		double next = efficiency(series, length * factor, effort);
		if ((next < 0.5) != (here < 0.5)) {
			series->task_seconds = length;
			return length * pow(factor, (0.5 - here) / (next - here));
		}
		length *= factor;
		here = next;
	}
	series->task_seconds = length;
	return length;
}

static struct series prepare(const struct row *row, struct runner *runner, const struct effort *effort)
{
	struct series series = {.runner = runner, .work = row->work, .task_seconds = 0x1p-18};
	if (!runner || (row->alone && runner->peer != PEER_ORRERY)) {
		series.verdict = VERDICT_ABSENT;
		return series;
	}
	series.work.device = runner->group->device;
	series.work.seconds = effort->seconds;
	if (runner->group->under_dmda)
		series.work.way = WAY_MODELLED;
	if (series.work.measure == MEASURE_TASK_COST && series.work.tasks == 0) {
		series.work.tasks = (uint64_t)effort->tasks;
		if (series.work.tasks == 0)
			size_by_time(&series, effort->seconds);
	}
	return series;
}

static int by_value(const void *left, const void *right)
{
	double a = *(const double *)left;
	double b = *(const double *)right;
	return (a > b) - (a < b);
}

static struct figure summarise(struct series *series, size_t runs)
{
	struct figure figure = {.verdict = series->verdict};
	if (figure.verdict != VERDICT_MEASURED)
		return figure;
	double *values = series->values;
	qsort(values, runs, sizeof *values, by_value);
	figure.median = (values[(runs - 1) / 2] + values[runs / 2]) / 2;
	figure.spread = figure.median > 0 ? (values[runs - 1] - values[0]) / 2 / figure.median : 0;
	figure.beyond = series->gave_up_at > 0 && figure.median >= series->gave_up_at;
	return figure;
}

void sample_row(const struct row *row, struct runner *const runners[PEERS], const struct effort *effort,
		struct figure figures[PEERS])
{
	struct series all[PEERS];
	for (size_t peer = 0; peer < PEERS; peer++)
		all[peer] = prepare(row, runners[peer], effort);

	/* A process has one peak. */
	size_t runs = row->work.measure == MEASURE_PEAK_MEMORY ? 1 : (size_t)effort->runs;
	for (size_t run = 0; run < runs; run++)
		for (size_t turn = 0; turn < PEERS; turn++) {
			struct series *series = &all[(run + turn) % PEERS];
			if (series->verdict == VERDICT_MEASURED)
				series->values[run] = row->work.measure == MEASURE_SMALLEST_TASK
							      ? smallest_task(series, effort)
							      : ask(series);
		}

	for (size_t peer = 0; peer < PEERS; peer++)
		figures[peer] = summarise(&all[peer], runs);
}
