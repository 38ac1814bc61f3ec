/* Draws times against sizes, on logarithmic axes, as SVG. */
#ifndef ORRERY_PLOT_H
#define ORRERY_PLOT_H

#include <stdio.h>

struct point {
	const char *series;
	double bytes, ns;
};

/* The points of a series are together, in order of size. There is at least one. */
void write_plot(FILE *out, const char *title, const struct point *points, size_t count);

#endif
