/* A run from its first snapshot to its summary. */
#include "apps/common/options.h"
#include "apps/common/progress.h"
#include "apps/common/ranks.h"
#include "apps/common/shares.h"
#include "apps/nbody/commands.h"
#include "apps/nbody/integrator.h"
#include "apps/nbody/recorder.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SNAPSHOTS = 10000000, SIGNAL_STATUS = 128 };

struct run {
	struct output output;
	struct recorder recorder;
	struct integration integration;
	double first_time;
	size_t blocks;
	double started, integrating_from, ended; /* by app_seconds */
	char description[256];
};

static atomic_int stop_signal;

static void note_signal(int number)
{
	stop_signal = number;
}

static void catch_signals(void)
{
	struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	/* A limit on file size then reads as any other failed write. */
	signal(SIGXFSZ, SIG_IGN);
}

static bool proceed(double time, void *context)
{
	struct run *run = context;
	char remark[64];
	snprintf(remark, sizeof remark, "dE/E %.1e, t = %.4g", fabs(atomic_load(&run->recorder.energy_error)),
		 time);
	app_progress_set((time - run->first_time) / (run->integration.physics.finish - run->first_time),
			 remark);
	return app_largest(stop_signal || run->recorder.failed) == 0;
}

/* How many whole intervals fit in `time`, allowing for its rounding. */
static double intervals_in(double time, const struct physics *physics)
{
	return floor(time / physics->interval + 1e-6);
}

static void require_span(const struct settings *settings, double time)
{
	const struct physics *physics = &settings->physics;
	if (physics->finish < time || (physics->finish == time && time > 0))
		app_usage_error("the bodies are at t = %g already: give a later --finish than %g", time,
				physics->finish);
	if (physics->finish / physics->interval > MOST_SNAPSHOTS)
		app_usage_error("--finish %g is more than %d times --interval %g", physics->finish,
				MOST_SNAPSHOTS, physics->interval);
	if (physics->integrator == LEAPFROG && physics->finish / physics->time_step > 1e12)
		app_usage_error("--finish %g is more than 1e12 times --time_step %g", physics->finish,
				physics->time_step);
}

/* Snapshots fall on multiples of the interval, and on the finish. */
static void advance(struct run *run)
{
	struct integration *integration = &run->integration;
	const struct physics *physics = &integration->physics;
	bool going = true;
	while (going && integration->time < physics->finish) {
		double next = (intervals_in(integration->time, physics) + 1) * physics->interval;
		if (next > physics->finish - 1e-6 * physics->interval)
			next = physics->finish;
		going = integrate(integration, next);
		bool last = !going || next == physics->finish;
		/* Hermite's forces are those of predicted places, so only its first can be checked. */
		record(&run->recorder, integration->system, integration->time,
		       integration->time == next ? RECORD_REGULAR : RECORD_STOP,
		       last && physics->integrator == LEAPFROG);
	}
}

static void describe(struct run *run, const struct physics *physics)
{
	bool hermite = physics->integrator == HERMITE;
	snprintf(run->description, sizeof run->description,
		 "%zu bodies, %s with %s %g, %s precision, softening %g", run->integration.bodies,
		 integrator_names[physics->integrator], hermite ? "eta" : "step",
		 hermite ? physics->eta : physics->time_step, precision_names[physics->precision],
		 physics->softening);
}

static double length_of(const double vector[3])
{
	return hypot(hypot(vector[0], vector[1]), vector[2]);
}

static double interactions(const struct integration *integration)
{
	return (double)integration->updates * (double)integration->bodies;
}

static void print_summary(const struct run *run)
{
	const struct recorder *recorder = &run->recorder;
	const struct ledger *ledger = &recorder->header.ledger;
	double rate = interactions(&run->integration) / (run->ended - run->integrating_from);
	printf("Reached t = %g in %ju steps and %.3f s, after %.3f s to start\n", run->integration.time,
	       (uintmax_t)run->integration.steps, run->ended - run->integrating_from,
	       run->integrating_from - run->started);
	printf("  speed             %.3e interactions/s, %.1f effective GFlop/s\n", rate,
	       1e-9 * rate * flops_per_interaction(&run->integration.physics));
	printf("  energy            %.9g; error %.2e, worst %.2e\n", ledger->current[ENERGY],
	       ledger->error[ENERGY], ledger->worst[ENERGY]);
	printf("  momentum          %.3g; error %.2e\n", length_of(&ledger->current[MOMENTUM]),
	       length_of(&ledger->error[MOMENTUM]));
	printf("  angular momentum  %.6g; error %.2e\n", length_of(&ledger->current[ANGULAR_MOMENTUM]),
	       length_of(&ledger->error[ANGULAR_MOMENTUM]));
	printf("  virial ratio      %.4f\n", recorder->samples[recorder->sample_count - 1].virial_ratio);
	printf("  forces            within %.1e of a plain FP64 sum\n", recorder->force_error);
	printf("Tasks, on %zu block%s of bodies\n", run->blocks, run->blocks == 1 ? "" : "s");
	app_shares_print(stdout);
}

static void write_results(struct run *run, const struct settings *settings)
{
	const struct recorder *recorder = &run->recorder;
	const struct ledger *ledger = &recorder->header.ledger;
	struct log_row row = {run->integration.bodies, run->ended - run->started,
			      run->integration.steps,  interactions(&run->integration),
			      ledger->error[ENERGY],   ledger->worst[ENERGY]};
	output_log(&run->output, settings, &row);

	char path[PATH_SIZE];
	snprintf(path, sizeof path, "%.*s.svg", (int)strlen(run->output.log_path) - 4, run->output.log_path);
	struct plot plot = {run->output.name, run->description, recorder->samples, recorder->sample_count,
			    recorder->bodies};
	int error = print_whole(path, plot_print, &plot);
	if (error)
		app_fatal("cannot write %s: %s", path, strerror(error));
	printf("Wrote %s and %s\n", run->output.log_path, path);
	if (recorder->written)
		printf("Wrote %ld snapshot%s, up to %s\n", recorder->written,
		       recorder->written == 1 ? "" : "s", recorder->last_path);
}

/* Says how the run ended, and returns the exit status. */
static int conclude(struct run *run, const struct settings *settings)
{
	const struct recorder *recorder = &run->recorder;
	int status = EXIT_SUCCESS;
	if (recorder->failed) {
		app_warn("%s", recorder->failure);
		status = EXIT_FAILURE;
	} else {
		print_summary(run);
		write_results(run, settings);
		app_flush_output();
		double worst = fabs(recorder->header.ledger.worst[ENERGY]);
		if (worst > GOOD_ENERGY_ERROR)
			app_warn("the energy error reached %.2g, above %g, so do not trust this run: %s",
				 worst, GOOD_ENERGY_ERROR, accuracy_advice(&settings->physics));
	}
	if (!recorder->failed && run->integration.time < settings->physics.finish) {
		app_warn("interrupted at t = %g", run->integration.time);
		status = SIGNAL_STATUS + stop_signal;
	}
	if (status != EXIT_SUCCESS && recorder->written)
		app_warn("to go on, use --restart with %s", recorder->last_path);
	return status;
}

int simulate(const struct settings *settings, struct bodies *bodies, const struct snapshot_header *header,
	     double started)
{
	const struct physics *physics = &settings->physics;
	require_span(settings, bodies->time);
	bodies_require_sound(bodies, physics->softening);
	struct run run = {
		.recorder = {settings, &run.output, bodies, *header, .synced_at = started},
		.integration = {.physics = *physics,
				.bodies = bodies->count,
				.time = bodies->time,
				.proceed = proceed,
				.context = &run},
		.first_time = bodies->time,
		.started = started,
	};
	run.recorder.header.physics = *physics;
	if (header->number < 0)
		run.recorder.header.number = (long)intervals_in(bodies->time, physics) - !settings->restart;
	output_open(&run.output, settings, run.recorder.header.number + 1);
	describe(&run, physics);
	printf("%s: %s\n", run.output.name, run.description);
	app_flush_output();
	if (!settings->no_snapshots && app_rank == 0)
		run.recorder.encoder = snapshot_encoder_create(bodies, physics);

	engine_start(settings, bodies->count);
	catch_signals();
	app_progress_start(run.output.name);
	run.integrating_from = app_seconds();
	struct system *system = system_create(settings, bodies);
	system_prime(system);
	run.integration.system = system;
	run.blocks = system_blocks(system);
	record(&run.recorder, system, run.first_time, settings->restart ? RECORD_SILENT : RECORD_REGULAR,
	       true);
	advance(&run);
	system_destroy(system);
	run.ended = app_seconds();
	app_progress_stop();

	int status = app_rank ? EXIT_SUCCESS : conclude(&run, settings);
	engine_stop();
	if (run.recorder.encoder)
		snapshot_encoder_destroy(run.recorder.encoder);
	free(run.recorder.samples);
	output_close(&run.output);
	return status;
}
