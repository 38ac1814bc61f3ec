/* The SVG that sums up a run. */
#ifndef NBODY_PLOT_H
#define NBODY_PLOT_H

#include "apps/nbody/bodies.h"

#include <stdio.h>

#define GOOD_ENERGY_ERROR 0.005

struct sample {
	double time, energy_error, virial_ratio;
};

struct plot {
	const char *title;
	const char *subtitle;
	const struct sample *samples; /* at least one; all finite */
	size_t sample_count;
	const struct bodies *bodies;
};

/* `context` is a struct plot. */
void plot_print(FILE *out, const void *context);

#endif
