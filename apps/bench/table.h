/* Prints a group's figures as they arrive, with each peer's ratio to Orrery, and sums them up. */
#ifndef BENCH_TABLE_H
#define BENCH_TABLE_H

#include "sample.h"

struct table {
	const struct group *group;
	struct runner *const *runners; /* a column for each that is not null */
	int rows;
	int compared[PEERS];
	double log_ratios[PEERS]; /* their sum */
	double least, most;       /* of Orrery's medians */
};

void table_add_row(struct table *table, const struct row *row, const struct figure figures[PEERS]);
void table_finish(const struct table *table);

#endif
