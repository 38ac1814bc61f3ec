/* <starpu_bound.h>. The tasks are recorded as in a trace, and each question reads them back. */
#include "api/check.h"
#include "api/tracing.h"
#include "trace/observe.h"
#include "trace/run.h"
#include <math.h>
#include <starpu.h>

static struct {
	int64_t from, until; /* the second is 0 until starpu_bound_stop */
	bool dependencies;
} window;

void starpu_bound_start(int dependencies, int priorities)
{
	(void)priorities;
	require(check_running(__func__));
	require(tracing_file() < 0 ? -EIO : 0);
	window.from = clock_now();
	window.until = 0;
	window.dependencies = dependencies;
	observer_set(OBSERVER_BOUND, true);
}

/* The window's tasks may run after it has closed, so recording lasts until none can be left. */
static void stop_recording_if_idle(void)
{
	if (window.until && starpu_task_nsubmitted() == 0)
		observer_set(OBSERVER_BOUND, false);
}

void starpu_bound_stop(void)
{
	require(check_running(__func__));
	window.until = clock_now();
	stop_recording_if_idle();
}

static struct run *read_window(const char *call)
{
	require(check_running(call));
	int fd = tracing_file();
	require(fd < 0 ? fd : 0);
	stop_recording_if_idle();
	recorder_settle();
	int64_t until = window.until ? window.until : clock_now();
	struct run_source source = {&fd, 1, (uint64_t)(window.from ? window.from : until), (uint64_t)until};
	struct run_error error;
	struct run *run = run_read(&source, &error);
	if (!run)
		fatal("%s: %s", call, error.reason);
	return run;
}

static double bound_of(const struct run *run, bool integer)
{
	double bound = window.dependencies ? run_lower_bound(run) : run->work_bound;
	for (uint32_t c = 0; integer && c < run->codelet_count; c++) {
		double best = INFINITY;
		for (uint32_t k = 0; k < run->class_count; k++)
			best = fmin(best, run_mean_cost(run, c, k));
		bound = isfinite(best) ? fmax(bound, best) : bound;
	}
	return bound / MILLISECOND;
}

void starpu_bound_compute(double *bound, double *integer_bound, int integer)
{
	struct run *run = read_window(__func__);
	if (bound)
		*bound = bound_of(run, false);
	if (integer && integer_bound)
		*integer_bound = bound_of(run, true);
	run_free(run);
}

void starpu_bound_print(FILE *output, int integer)
{
	struct run *run = read_window(__func__);
	fprintf(output, "%llu tasks took %.3f ms; no schedule of them takes less than %.3f ms\n",
		(unsigned long long)run->tasks_run, (double)run->length / MILLISECOND,
		bound_of(run, integer));
	run_free(run);
}

static void print_with(void (*write)(const struct run *, FILE *), FILE *output, const char *call)
{
	struct run *run = read_window(call);
	write(run, output);
	run_free(run);
}

void starpu_bound_print_lp(FILE *output)
{
	print_with(run_write_lp, output, __func__);
}

void starpu_bound_print_mps(FILE *output)
{
	print_with(run_write_mps, output, __func__);
}

void starpu_bound_print_dot(FILE *output)
{
	print_with(run_write_dot, output, __func__);
}
