/* The bound on a run's length that its work sets, whatever the dependencies: the linear program
 *
 *     minimise T,  where  sum over k of x[c][k] = tasks[c]                     for each codelet c,
 *                         sum over c of cost[c][k] x[c][k] <= devices[k] T     for each class k.
 *
 * It is solved in the form "which fraction z of the work fits in the time that the run took", since that has
 * only constraints that 0 satisfies, and the simplex method can start there. */
#include "trace/reading.h"

#include <inttypes.h>
#include <math.h>

#define EPSILON 1e-11

/* The last row is the objective, and the last column the right-hand side. */
struct tableau {
	double *cells;
	size_t rows, columns;
};

static double *cell(const struct tableau *tableau, size_t row, size_t column)
{
	return &tableau->cells[row * tableau->columns + column];
}

static uint64_t tasks_of(const struct run *run, uint32_t codelet)
{
	uint64_t tasks = 0;
	for (uint32_t k = 0; k < run->class_count; k++)
		tasks += run->costs[codelet][k].tasks;
	return tasks;
}

static void pivot(struct tableau *tableau, size_t pivot_row, size_t pivot_column)
{
	double scale = *cell(tableau, pivot_row, pivot_column);
	for (size_t column = 0; column < tableau->columns; column++)
		*cell(tableau, pivot_row, column) /= scale;
	for (size_t row = 0; row < tableau->rows; row++) {
		double factor = *cell(tableau, row, pivot_column);
		for (size_t column = 0; row != pivot_row && factor != 0 && column < tableau->columns;
		     column++)
			*cell(tableau, row, column) -= factor * *cell(tableau, pivot_row, column);
	}
}

/* One step of the simplex method. False at the optimum. */
static bool improve(struct tableau *tableau)
{
	size_t objective = tableau->rows - 1;
	size_t right = tableau->columns - 1;
	size_t entering = 0;
	for (size_t column = 1; column < right; column++)
		if (*cell(tableau, objective, column) < *cell(tableau, objective, entering))
			entering = column;
	if (*cell(tableau, objective, entering) > -EPSILON)
		return false;
	size_t leaving = objective;
	double smallest = INFINITY;
	for (size_t row = 0; row < objective; row++) {
		double entry = *cell(tableau, row, entering);
		if (entry > EPSILON && *cell(tableau, row, right) / entry < smallest) {
			smallest = *cell(tableau, row, right) / entry;
			leaving = row;
		}
	}
	if (leaving != objective)
		pivot(tableau, leaving, entering);
	return leaving != objective;
}

/* Column 0 is z; then come the fractions of each codelet on each class, and the slack variables. */
static void fill(struct tableau *tableau, const struct run *run)
{
	size_t right = tableau->columns - 1;
	size_t column = 1;
	for (uint32_t c = 0; c < run->codelet_count; c++) {
		*cell(tableau, c, 0) = tasks_of(run, c) > 0;
		/* Distinct right-hand sides in place of the zeros keep the method from cycling. */
		*cell(tableau, c, right) = 1e-10 * (c + 1);
		for (uint32_t k = 0; k < run->class_count; k++, column++) {
			if (!run->costs[c][k].tasks)
				continue;
			*cell(tableau, c, column) = -1;
			*cell(tableau, run->codelet_count + k, column) =
				run_mean_cost(run, c, k) * (double)tasks_of(run, c) /
				((double)run->length * fmax(run->classes[k].devices, 1));
		}
	}
	for (uint32_t k = 0; k < run->class_count; k++)
		*cell(tableau, run->codelet_count + k, right) = 1;
	for (size_t row = 0; row < tableau->rows - 1; row++)
		*cell(tableau, row, column++) = 1;
	*cell(tableau, tableau->rows - 1, 0) = -1;
}

bool run_solve_work_bound(struct run *run)
{
	if (!run->tasks_run || !run->length)
		return true;
	size_t constraints = run->codelet_count + run->class_count;
	struct tableau tableau = {.rows = constraints + 1,
				  .columns = 2 + (size_t)run->codelet_count * run->class_count + constraints};
	struct table cells = {0};
	tableau.cells = table_add(&cells, tableau.rows * tableau.columns, sizeof(double));
	if (!tableau.cells)
		return false;
	fill(&tableau, run);
	size_t steps_left = 20 * constraints;
	while (steps_left && improve(&tableau))
		steps_left--;
	/* The run itself shows that z is at least 1. Short of the optimum, nothing is known. */
	double z = *cell(&tableau, tableau.rows - 1, tableau.columns - 1);
	run->work_bound = steps_left && z > 0.5 ? (double)run->length / fmax(z, 1) : 0;
	table_free(&cells);
	return true;
}

static void write_legend(const struct run *run, FILE *out, const char *comment)
{
	fprintf(out, "%s T is the time in ms, and cNkM the number of tasks of codelet N on class M.\n",
		comment);
	for (uint32_t c = 0; c < run->codelet_count; c++)
		fprintf(out, "%s codelet %u: %.60s\n", comment, c, run_text(run, run->codelets[c]));
	for (uint32_t k = 0; k < run->class_count; k++)
		fprintf(out, "%s class %u: %.60s\n", comment, k, run_text(run, run->classes[k].name));
}

void run_write_lp(const struct run *run, FILE *out)
{
	write_legend(run, out, "//");
	fputs("min: T;\n", out);
	for (uint32_t k = 0; k < run->class_count; k++) {
		fprintf(out, "k%u:", k);
		for (uint32_t c = 0; c < run->codelet_count; c++)
			if (run->costs[c][k].tasks)
				fprintf(out, " +%.9g c%uk%u", run_mean_cost(run, c, k) / 1e6, c, k);
		fprintf(out, " -%u T <= 0;\n", run->classes[k].devices);
	}
	for (uint32_t c = 0; c < run->codelet_count; c++) {
		if (!tasks_of(run, c))
			continue;
		fprintf(out, "c%u:", c);
		for (uint32_t k = 0; k < run->class_count; k++)
			if (run->costs[c][k].tasks)
				fprintf(out, " +c%uk%u", c, k);
		fprintf(out, " = %" PRIu64 ";\n", tasks_of(run, c));
	}
}

static void write_mps_entry(FILE *out, const char *column, char row_kind, uint32_t row, double value)
{
	fprintf(out, "    %-8s  %c%-7u  %12.6g\n", column, row_kind, row, value);
}

void run_write_mps(const struct run *run, FILE *out)
{
	write_legend(run, out, "*");
	fputs("NAME          ORRERY\nROWS\n N  t0\n", out);
	for (uint32_t k = 0; k < run->class_count; k++)
		fprintf(out, " L  k%u\n", k);
	for (uint32_t c = 0; c < run->codelet_count; c++)
		fprintf(out, " E  c%u\n", c);
	fputs("COLUMNS\n", out);
	write_mps_entry(out, "T", 't', 0, 1);
	for (uint32_t k = 0; k < run->class_count; k++)
		write_mps_entry(out, "T", 'k', k, -(double)run->classes[k].devices);
	for (uint32_t c = 0; c < run->codelet_count; c++)
		for (uint32_t k = 0; k < run->class_count; k++) {
			if (!run->costs[c][k].tasks)
				continue;
			char column[32];
			snprintf(column, sizeof column, "c%uk%u", c, k);
			write_mps_entry(out, column, 'k', k, run_mean_cost(run, c, k) / 1e6);
			write_mps_entry(out, column, 'c', c, 1);
		}
	fputs("RHS\n", out);
	for (uint32_t c = 0; c < run->codelet_count; c++)
		write_mps_entry(out, "TASKS", 'c', c, (double)tasks_of(run, c));
	fputs("ENDATA\n", out);
}
