/* The picture of a performance model. */
#include "apps/orrery/plot.h"

#include "apps/orrery/text.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { WIDTH = 760, LEFT = 80, RIGHT = 720, TOP = 44, BOTTOM = 400, LEGEND = 456, LINE = 18 };

/* It spans whole powers of its base. */
struct axis {
	double base;
	int least, most;
	double from, to; /* in pixels */
};

static double power_of(const struct axis *axis, double value)
{
	return log(fmax(value, 1)) / log(axis->base);
}

static void include(struct axis *axis, double value)
{
	int below = (int)floor(power_of(axis, value));
	axis->least = below < axis->least ? below : axis->least;
	axis->most = below + 1 > axis->most ? below + 1 : axis->most;
}

static double position(const struct axis *axis, double value)
{
	return axis->from +
	       (axis->to - axis->from) * (power_of(axis, value) - axis->least) / (axis->most - axis->least);
}

static void write_label(FILE *out, double x, double y, const char *attributes, const char *text)
{
	fprintf(out, "<text x='%.1f' y='%.1f' %s>", x, y, attributes);
	for (; *text; text++) {
		if (strchr("<>&", *text))
			fprintf(out, "&#%d;", *text);
		else
			fputc(*text, out);
	}
	fputs("</text>\n", out);
}

static void write_axes(FILE *out, const struct axis *x, const struct axis *y)
{
	for (int power = x->least; power <= x->most; power += 1 + (x->most - x->least) / 9) {
		double bytes = pow(x->base, power);
		fprintf(out, "<path d='M%.1f %dV%d' stroke='#ddd'/>\n", position(x, bytes), TOP, BOTTOM);
		write_label(out, position(x, bytes), BOTTOM + LINE, "text-anchor='middle'",
			    byte_size(bytes).text);
	}
	for (int power = y->least; power <= y->most; power++) {
		double ns = pow(y->base, power);
		fprintf(out, "<path d='M%d %.1fH%d' stroke='#ddd'/>\n", LEFT, position(y, ns), RIGHT);
		write_label(out, LEFT - 8, position(y, ns) + 4, "text-anchor='end'", duration(ns).text);
	}
	write_label(out, RIGHT, BOTTOM + 2 * LINE, "text-anchor='end'", "size of the task's data");
}

static void write_series(FILE *out, const struct axis *x, const struct axis *y, const struct point *points,
			 size_t count)
{
	static const char *const colours[] = {"#3572d6", "#e08a10", "#2fa87c",
					      "#b765c9", "#d23b4b", "#74839c"};
	unsigned series = 0;
	for (const struct point *point = points; point < points + count; point++) {
		bool first = point == points || strcmp(point[-1].series, point->series) != 0;
		series += first;
		const char *colour = colours[(series - 1) % (sizeof colours / sizeof *colours)];
		const struct point *before = first ? point : point - 1;
		fprintf(out,
			"<g fill='%s'><path d='M%.1f %.1fL%.1f %.1f' stroke='%s'/><circle cx='%.1f' "
			"cy='%.1f' r='3.5'/>",
			colour, position(x, before->bytes), position(y, before->ns),
			position(x, point->bytes), position(y, point->ns), colour, position(x, point->bytes),
			position(y, point->ns));
		if (first)
			write_label(out, LEFT, LEGEND + LINE * (series - 1), "", point->series);
		fputs("</g>\n", out);
	}
}

void write_plot(FILE *out, const char *title, const struct point *points, size_t count)
{
	struct axis x = {4, 1000, 0, LEFT, RIGHT};
	struct axis y = {10, 1000, 0, BOTTOM, TOP};
	unsigned series = 0;
	for (size_t i = 0; i < count; i++) {
		include(&x, points[i].bytes);
		include(&y, points[i].ns);
		series += i == 0 || strcmp(points[i - 1].series, points[i].series) != 0;
	}
	fprintf(out,
		"<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%u' font-family='sans-serif' "
		"font-size='12'>\n"
		"<rect width='100%%' height='100%%' fill='white'/>\n",
		WIDTH, LEGEND + LINE * series);
	write_label(out, LEFT, 26, "font-size='16' font-weight='bold'", title);
	write_axes(out, &x, &y);
	write_series(out, &x, &y, points, count);
	fputs("</svg>\n", out);
}
