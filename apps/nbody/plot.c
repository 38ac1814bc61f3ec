/* Draws the energy error and the virial ratio against time, and the bodies seen down the z axis. */
#include "apps/nbody/plot.h"

#include "apps/common/memory.h"
#include "apps/nbody/output.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_POINTS = 2000, MOST_DOTS = 8192 };

struct axis {
	double low, high;
	bool logarithmic; /* low and high are then exponents */
};

struct panel {
	double left, top, width, height;
	struct axis x, y;
};

static double across(const struct panel *panel, double x)
{
	return panel->left + panel->width * (x - panel->x.low) / (panel->x.high - panel->x.low);
}

static double down(const struct panel *panel, double y)
{
	return panel->top + panel->height * (panel->y.high - y) / (panel->y.high - panel->y.low);
}

/* 1, 2 or 5 times a power of ten, for four to ten ticks. */
static double tick_spacing(struct axis axis)
{
	double rough = (axis.high - axis.low) / 4;
	double power = pow(10, floor(log10(rough)));
	double spacing = power * (rough >= 5 * power ? 5 : 1 + (rough >= 2 * power));
	return axis.logarithmic ? ceil(spacing) : spacing;
}

static void draw_ticks(FILE *out, const struct panel *panel, bool vertical)
{
	struct axis axis = vertical ? panel->y : panel->x;
	double spacing = tick_spacing(axis);
	double first = ceil(axis.low / spacing);
	for (int i = 0; i <= 10 && (first + i) * spacing <= axis.high + 1e-9 * spacing; i++) {
		double value = (first + i) * spacing;
		if (vertical)
			fprintf(out,
				"<path class=\"grid\" d=\"M%g %.1fh%g\"/><text x=\"%g\" y=\"%.1f\" "
				"text-anchor=\"end\">",
				panel->left, down(panel, value), panel->width, panel->left - 6,
				down(panel, value) + 4);
		else
			fprintf(out,
				"<path class=\"grid\" d=\"M%.1f %gv%g\"/><text x=\"%.1f\" y=\"%g\" "
				"text-anchor=\"middle\">",
				across(panel, value), panel->top, panel->height, across(panel, value),
				panel->top + panel->height + 16);
		fprintf(out, axis.logarithmic ? "1e%g</text>\n" : "%g</text>\n", value);
	}
}

static void draw_frame(FILE *out, const struct panel *panel, const char *heading, const char *x_label)
{
	draw_ticks(out, panel, false);
	draw_ticks(out, panel, true);
	fprintf(out, "<rect class=\"frame\" x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\"/>\n", panel->left,
		panel->top, panel->width, panel->height);
	fprintf(out, "<text class=\"heading\" x=\"%g\" y=\"%g\">%s</text>\n", panel->left, panel->top - 8,
		heading);
	fprintf(out, "<text x=\"%g\" y=\"%g\" text-anchor=\"middle\">%s</text>\n",
		panel->left + panel->width / 2, panel->top + panel->height + 32, x_label);
}

static void draw_level(FILE *out, const struct panel *panel, double y, const char *label)
{
	fprintf(out, "<path class=\"level\" d=\"M%g %.1fh%g\"/>\n", panel->left, down(panel, y),
		panel->width);
	fprintf(out, "<text class=\"note\" x=\"%g\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
		panel->left + panel->width - 6, down(panel, y) - 5, label);
}

static double log_error(const struct sample *sample)
{
	return log10(fabs(sample->energy_error));
}

static double virial_ratio(const struct sample *sample)
{
	return sample->virial_ratio;
}

/* The curve leaves out what has no value, such as the logarithm of the first error, zero. */
static void draw_curve(FILE *out, const struct panel *panel, const struct plot *plot,
		       double (*value)(const struct sample *sample))
{
	size_t stride = plot->sample_count / MOST_POINTS + 1;
	fputs("<polyline class=\"curve\" points=\"", out);
	for (size_t i = (plot->sample_count - 1) % stride; i < plot->sample_count; i += stride) {
		const struct sample *sample = &plot->samples[i];
		if (isfinite(value(sample)))
			fprintf(out, "%.1f,%.1f ", across(panel, sample->time), down(panel, value(sample)));
	}
	fputs("\"/>\n", out);
}

/* Widens `axis` to hold the curve. */
static struct axis hold(struct axis axis, const struct plot *plot,
			double (*value)(const struct sample *sample))
{
	for (const struct sample *sample = plot->samples; sample < plot->samples + plot->sample_count;
	     sample++) {
		if (isfinite(value(sample))) {
			axis.low = fmin(axis.low, value(sample));
			axis.high = fmax(axis.high, value(sample));
		}
	}
	if (axis.logarithmic)
		return (struct axis){floor(axis.low), ceil(axis.high), true};
	return (struct axis){axis.low, 1.05 * axis.high, false};
}

static void draw_history(FILE *out, const struct plot *plot)
{
	struct axis time = {plot->samples[0].time, plot->samples[plot->sample_count - 1].time, false};
	if (time.high <= time.low)
		time.high = 2 * time.low + 1;
	struct panel energy = {70, 90, 430, 180, time, hold((struct axis){-4, -1, true}, plot, log_error)};
	draw_frame(out, &energy, "Energy error |E/E₀ − 1|", "time");
	draw_level(out, &energy, log10(GOOD_ENERGY_ERROR), "a good run stays below 0.005");
	draw_curve(out, &energy, plot, log_error);

	struct panel virial = {70,  340,  430,
			       180, time, hold((struct axis){0, 0.75, false}, plot, virial_ratio)};
	draw_frame(out, &virial, "Virial ratio K/|W|", "time");
	draw_level(out, &virial, 0.5, "equilibrium");
	draw_curve(out, &virial, plot, virial_ratio);
}

static int by_size(const void *left, const void *right)
{
	double a = *(const double *)left;
	double b = *(const double *)right;
	return (a > b) - (a < b);
}

/* A square round the centre of mass. In a large system it leaves out the escapers, which would shrink the
 * rest to a dot. */
static void frame_bodies(struct panel *panel, const struct bodies *bodies, size_t stride)
{
	double mass = 0;
	double x = 0;
	double y = 0;
	for (size_t i = 0; i < bodies->count; i++) {
		mass += bodies->body[i].mass;
		x += bodies->body[i].mass * bodies->body[i].position[0];
		y += bodies->body[i].mass * bodies->body[i].position[1];
	}
	x /= mass;
	y /= mass;
	double *reach = app_calloc(MOST_DOTS, sizeof *reach);
	size_t count = 0;
	for (size_t i = 0; i < bodies->count; i += stride)
		reach[count++] =
			fmax(fabs(bodies->body[i].position[0] - x), fabs(bodies->body[i].position[1] - y));
	qsort(reach, count, sizeof *reach, by_size);
	double half = 1.25 * reach[count < 100 ? count - 1 : count * 85 / 100];
	free(reach);
	if (x + half == x || y + half == y)
		half = 1 + fabs(x) + fabs(y);
	panel->x = (struct axis){x - half, x + half, false};
	panel->y = (struct axis){y - half, y + half, false};
}

static void draw_bodies(FILE *out, const struct bodies *bodies)
{
	size_t stride = (bodies->count + MOST_DOTS - 1) / MOST_DOTS;
	struct panel panel = {.left = 580, .top = 90, .width = 430, .height = 430};
	frame_bodies(&panel, bodies, stride);
	char heading[128];
	int length = snprintf(heading, sizeof heading, "Bodies at t = %g, y against x", bodies->time);
	if (stride > 1)
		snprintf(heading + length, sizeof heading - (size_t)length, " (one in %zu)", stride);
	draw_frame(out, &panel, heading, "x");
	double radius = fmin(4, fmax(1, 50 / sqrt((double)bodies->count)));
	fputs("<g class=\"dots\" transform=\"scale(0.1)\">\n", out);
	for (size_t i = 0; i < bodies->count; i += stride) {
		const double *at = bodies->body[i].position;
		/* Whole tenths of a pixel, which print several times faster than reals. */
		if (at[0] > panel.x.low && at[0] < panel.x.high && at[1] > panel.y.low &&
		    at[1] < panel.y.high)
			fprintf(out, "<circle cx=\"%ld\" cy=\"%ld\" r=\"%ld\"/>\n",
				lround(10 * across(&panel, at[0])), lround(10 * down(&panel, at[1])),
				lround(10 * radius));
	}
	fputs("</g>\n", out);
}

void plot_print(FILE *out, const void *context)
{
	const struct plot *plot = context;
	fputs("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"1040\" height=\"570\" viewBox=\"0 0 1040 "
	      "570\">\n"
	      "<style>\n"
	      "text { font-family: sans-serif; font-size: 12px; fill: #444 }\n"
	      ".title { font-size: 20px; font-weight: bold; fill: #111 }\n"
	      ".heading { font-size: 14px; font-weight: bold; fill: #111 }\n"
	      ".note { fill: #a33 }\n"
	      ".grid { stroke: #e6e6e6 }\n"
	      ".frame { fill: none; stroke: #888 }\n"
	      ".level { stroke: #a33; stroke-dasharray: 5 4 }\n"
	      ".curve { fill: none; stroke: #1f5fa8; stroke-width: 2; stroke-linejoin: round; "
	      "stroke-linecap: round }\n"
	      ".dots { fill: #1f5fa8; fill-opacity: 0.55 }\n"
	      "</style>\n"
	      "<rect width=\"1040\" height=\"570\" fill=\"white\"/>\n"
	      "<text class=\"title\" x=\"70\" y=\"32\">",
	      out);
	put_xml_text(plot->title, out);
	fputs("</text>\n<text x=\"70\" y=\"52\">", out);
	put_xml_text(plot->subtitle, out);
	fputs("</text>\n", out);
	draw_history(out, plot);
	draw_bodies(out, plot->bodies);
	fputs("</svg>\n", out);
}
