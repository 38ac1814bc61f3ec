/* Measures one row on every peer, by turns. */
#ifndef BENCH_SAMPLE_H
#define BENCH_SAMPLE_H

#include "runner.h"

enum { MAX_RUNS = 101 };

struct effort {
	long runs;
	double seconds; /* of one run */
	long tasks;     /* in one run, in place of `seconds`; 0 if not given */
};

struct figure {
	enum verdict verdict;
	double median;
	double spread; /* half the range of the runs, as a part of the median */
	bool beyond;   /* the search for the smallest task reached its largest size */
};

/* Peers with a null runner are VERDICT_ABSENT. */
void sample_row(const struct row *row, struct runner *const runners[PEERS], const struct effort *effort,
		struct figure figures[PEERS]);

#endif
