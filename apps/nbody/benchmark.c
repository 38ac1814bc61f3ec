/* Times the forces of all bodies on each other, over a range of N, and checks each result. */
#include "apps/common/options.h"
#include "apps/common/progress.h"
#include "apps/common/ranks.h"
#include "apps/common/shares.h"
#include "apps/nbody/commands.h"
#include "apps/nbody/models.h"
#include "apps/nbody/output.h"
#include "apps/nbody/system.h"

#include <math.h>
#include <stdlib.h>

enum { CHECKED_BODIES = 16, MOST_AT_ONCE = 8192 };

/* Each evaluation includes publishing the bodies and clearing their sums, as a step does. */
static void evaluate(struct system *system, uint64_t times)
{
	for (uint64_t i = 0; i < times; i++) {
		system_move(system, NBODY_PUBLISH, 0);
		system_forces(system);
	}
	system_tick(system);
	system_clock(system);
}

static struct log_row measure(struct system *system, size_t count, double least_seconds)
{
	struct log_row row = {.bodies = count, .steps = 1};
	double start = app_seconds();
	evaluate(system, 1);
	row.seconds = app_largest(app_seconds() - start);
	/* The first also pays for copies and for loading kernels, so it counts only if it dwarfs them. */
	if (row.seconds < 1) {
		row = (struct log_row){.bodies = count};
		start = app_seconds();
	}
	for (uint64_t batch = 1; row.steps == 0 || row.seconds < least_seconds;) {
		evaluate(system, batch);
		row.steps += batch;
		row.seconds = app_seconds() - start;
		double missing = ceil((least_seconds / row.seconds - 1) * (double)row.steps);
		batch = (uint64_t)fmax(1, fmin(fmin(missing, 4 * (double)batch), MOST_AT_ONCE));
	}
	row.interactions = (double)row.steps * (double)count * (double)count;
	return row;
}

static void ignore(void *note)
{
	(void)note;
}

static void time_one(const struct settings *settings, struct output *output, size_t count)
{
	struct bodies bodies = model_draw(settings, count);
	struct system *system = system_create(settings, &bodies);
	struct log_row row = measure(system, count, settings->elapse_min);
	system_move(system, NBODY_KICK, 0);
	system_observe(system, ignore, "", 0);
	system_destroy(system);
	struct nbody_method method = settings_method(settings);
	double error =
		app_rank ? 0
			 : bodies_force_error(&bodies, &method, settings->physics.softening, CHECKED_BODIES);
	bodies_free(&bodies);
	app_progress_stop();
	if (!(error <= force_tolerance(&method)))
		app_fatal("at N = %zu the forces differ from a plain FP64 sum by %.1e", count, error);

	double rate = row.interactions / row.seconds;
	printf("%9zu %12.3e %15.3e %18.1f %9.1e\n", count, row.seconds / (double)row.steps, rate,
	       1e-9 * rate * flops_per_interaction(&settings->physics), error);
	app_flush_output();
	output_log(output, settings, &row);
}

int benchmark(const struct settings *settings)
{
	struct output output;
	output_open(&output, settings, 0);
	engine_start(settings, (size_t)settings->num_max);
	printf("%s forces, %s precision\n", integrator_names[settings->physics.integrator],
	       precision_names[settings->physics.precision]);
	printf("%9s %12s %15s %18s %9s\n", "N", "seconds", "interactions/s", "effective GFlop/s", "error");
	for (long bin = 0; bin < settings->num_bin; bin++) {
		double part = bin ? (double)bin / (double)(settings->num_bin - 1) : 0;
		size_t count =
			(size_t)lround(settings->num_min * pow(settings->num_max / settings->num_min, part));
		char remark[32];
		snprintf(remark, sizeof remark, "N = %zu", count);
		app_progress_start("benchmark");
		app_progress_set((double)bin / (double)settings->num_bin, remark);
		time_one(settings, &output, count);
	}
	app_shares_print(stdout);
	printf("Wrote %s\n", output.log_path);
	engine_stop();
	output_close(&output);
	return EXIT_SUCCESS;
}
