/* Advances a system in time, by leapfrog or by Hermite's scheme. */
#ifndef NBODY_INTEGRATOR_H
#define NBODY_INTEGRATOR_H

#include "apps/nbody/system.h"

struct integration {
	struct system *system;
	struct physics physics;
	size_t bodies;
	double time; /* that the submitted tasks reach */

	/* Called some ten times a second with the time reached. The integration stops early if it returns
	 * false. */
	bool (*proceed)(double time, void *context);
	void *context;

	uint64_t steps;
	uint64_t updates; /* the steps of all bodies together */

	/* Private; start at zero. */
	unsigned batch;   /* steps to submit before waiting for them */
	unsigned pending; /* steps submitted since the last wait */
	double waited_at;
	struct nbody_clock clock;
};

/* Submits the steps up to `until`, and returns true. If told to stop, it returns false, with the bodies all
 * at `integration->time`. */
bool integrate(struct integration *integration, double until);

#endif
