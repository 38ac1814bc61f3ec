/* Submits the integrators' steps in batches. The host waits only between batches, to show progress and to
 * notice Ctrl-C, so a GPU runs each batch without a pause. */
#include "apps/nbody/integrator.h"

#include "apps/common/progress.h"
#include "apps/common/ranks.h"

#include <math.h>

enum { MOST_LEAPFROG_BATCH = 4096, MOST_HERMITE_BATCH = 64 };

static const double batch_seconds = 0.1;

/* Waits for the last tick, and sizes the next batch by how long this one took. */
static void finish_batch(struct integration *run, unsigned most)
{
	struct nbody_clock clock = system_clock(run->system);
	run->steps += clock.steps - run->clock.steps;
	run->updates += clock.updates - run->clock.updates;
	run->clock = clock;

	double now = app_seconds();
	double fitting = run->pending * batch_seconds / app_largest(now - run->waited_at);
	run->batch = (unsigned)fmax(1, fmin(fmin(fitting, 4.0 * run->batch), most));
	run->pending = 0;
	run->waited_at = now;
}

/* Kick, drift, kick. One pass over the bodies ends a step and begins the next. */
static bool leapfrog(struct integration *run, double until)
{
	double start = run->time;
	double steps = ceil((until - start) / run->physics.time_step * (1 - 1e-12));
	double dt = (until - start) / steps;
	bool proceed = true;
	uint64_t done = 0;
	while (proceed && (double)done < steps) {
		system_move(run->system, (done ? NBODY_KICK : 0) | NBODY_DRIFT | NBODY_PUBLISH, dt);
		system_forces(run->system);
		done++;
		run->time = (double)done < steps ? start + (double)done * dt : until;
		if (++run->pending >= run->batch) {
			system_tick(run->system);
			finish_batch(run, MOST_LEAPFROG_BATCH);
			proceed = run->proceed(run->time, run->context);
		}
	}
	system_move(run->system, NBODY_KICK, dt);
	run->steps += done;
	run->updates += done * run->bodies;
	return proceed;
}

static void hermite_step(struct integration *run, unsigned who, double tick)
{
	system_move(run->system, NBODY_PREDICT | who, tick);
	system_forces(run->system);
	system_move(run->system, NBODY_CORRECT | who, tick);
	system_tick(run->system);
	run->pending++;
}

/* The tasks themselves find out which bodies are due, so the host only guesses how many steps the span has
 * left. */
static bool hermite(struct integration *run, double until)
{
	double start = run->time;
	double tick = (until - start) / NBODY_TICKS;
	bool proceed = true;
	system_move(run->system, NBODY_PLAN, tick);
	system_tick(run->system);
	run->clock = system_clock(run->system);
	while (proceed && run->clock.now <= NBODY_TICKS) {
		unsigned now = run->clock.now;
		unsigned stride = now - (run->clock.previous < now ? run->clock.previous : 0);
		unsigned left = (NBODY_TICKS - now) / stride + 1;
		do
			hermite_step(run, 0, tick);
		while (run->pending < left && run->pending < run->batch);
		finish_batch(run, MOST_HERMITE_BATCH);
		proceed = run->proceed(fmin(start + run->clock.now * tick, until), run->context);
	}
	run->time = run->clock.now < NBODY_TICKS ? start + run->clock.now * tick : until;
	if (run->clock.now <= NBODY_TICKS) {
		hermite_step(run, NBODY_EVERYONE, tick);
		finish_batch(run, MOST_HERMITE_BATCH);
	}
	return proceed;
}

bool integrate(struct integration *integration, double until)
{
	return integration->physics.integrator == HERMITE ? hermite(integration, until)
							  : leapfrog(integration, until);
}
