/* The layout of the results. */
#include "table.h"

#include <math.h>
#include <stdio.h>

enum { LABEL_WIDTH = 26, FIGURE_WIDTH = 17, RATIO_WIDTH = 9 };

/* Three significant digits, with no exponent. */
static int decimals(double value)
{
	if (value >= 100)
		return 0;
	return value >= 10 ? 1 : 2;
}

static void print_ratio(double ratio)
{
	if (isfinite(ratio) && ratio > 0)
		printf("%*.*fx", RATIO_WIDTH - 1, decimals(ratio), ratio);
	else
		printf("%*s", RATIO_WIDTH, "");
}

static void print_figure(const struct figure *figure, double scale)
{
	if (figure->verdict != VERDICT_MEASURED) {
		printf("%*s", FIGURE_WIDTH, figure->verdict == VERDICT_FAILED ? "FAILED" : "-");
		return;
	}
	double value = figure->median * scale;
	char median[32];
	char spread[32];
	snprintf(median, sizeof median, "%s%.*f", figure->beyond ? ">" : "", decimals(value), value);
	snprintf(spread, sizeof spread, "~%.0f%%", 100 * figure->spread);
	printf("%*s %5s", FIGURE_WIDTH - 6, median, spread);
}

/* After the first row, when the runners have said how many workers they have. */
static void print_headings(const struct table *table)
{
	printf("\n%s: %s\n%*s", table->group->name, table->group->title, LABEL_WIDTH, "(workers)");
	for (enum peer peer = 0; peer < PEERS; peer++) {
		if (!table->runners[peer])
			continue;
		char heading[64];
		snprintf(heading, sizeof heading, "%s (%u)", peer_names[peer].heading,
			 table->runners[peer]->workers);
		printf("%*s", FIGURE_WIDTH, heading);
		if (peer != PEER_ORRERY)
			printf("%*s", RATIO_WIDTH, "ratio");
	}
	putchar('\n');
}

static bool anything_to_show(const struct figure figures[PEERS])
{
	for (enum peer peer = 0; peer < PEERS; peer++)
		if (figures[peer].verdict != VERDICT_ABSENT)
			return true;
	return false;
}

void table_add_row(struct table *table, const struct row *row, const struct figure figures[PEERS])
{
	if (!anything_to_show(figures))
		return;
	if (table->rows++ == 0)
		print_headings(table);

	const struct figure *ours = &figures[PEER_ORRERY];
	if (ours->verdict == VERDICT_MEASURED) {
		table->least = table->least > 0 ? fmin(table->least, ours->median) : ours->median;
		table->most = fmax(table->most, ours->median);
	}

	struct unit unit = row->unit.name ? row->unit : (struct unit){"ns a task", 1e9};
	printf("  %-*s%12s", LABEL_WIDTH - 14, row->name, unit.name);
	for (enum peer peer = 0; peer < PEERS; peer++) {
		if (!table->runners[peer])
			continue;
		print_figure(&figures[peer], unit.scale);
		if (peer == PEER_ORRERY)
			continue;
		bool comparable = figures[peer].median > 0 && ours->median > 0;
		double ratio = comparable ? figures[peer].median / ours->median : NAN;
		print_ratio(ratio);
		if (comparable) {
			table->compared[peer]++;
			table->log_ratios[peer] += log(ratio);
		}
	}
	putchar('\n');
	fflush(stdout);
}

static void print_means(const struct table *table)
{
	int indent = 0;
	bool labelled = false;
	for (enum peer peer = 0; peer < PEERS; peer++) {
		if (!table->runners[peer])
			continue;
		indent += FIGURE_WIDTH;
		if (table->compared[peer] == 0) {
			indent += peer == PEER_ORRERY ? 0 : RATIO_WIDTH;
			continue;
		}
		if (!labelled)
			printf("%-*s", LABEL_WIDTH, "  geometric mean");
		labelled = true;
		printf("%*s", indent, "");
		indent = 0;
		print_ratio(exp(table->log_ratios[peer] / table->compared[peer]));
	}
	if (labelled)
		putchar('\n');
}

void table_finish(const struct table *table)
{
	const struct group *group = table->group;
	if (table->rows == 0)
		printf("\n%s: skipped, for want of such a worker\n", group->name);
	else if (table->rows > 1 && group->summary == SUMMARY_MEAN)
		print_means(table);
	else if (table->rows > 1 && group->summary == SUMMARY_FLATNESS && table->least > 0)
		printf("%-*s%*.2fx\n", LABEL_WIDTH, "  dearest over cheapest", FIGURE_WIDTH - 6,
		       table->most / table->least);
}
