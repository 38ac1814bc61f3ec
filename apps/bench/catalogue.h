/* What orrery-bench compares: the peers, and groups of rows. */
#ifndef BENCH_CATALOGUE_H
#define BENCH_CATALOGUE_H

#include <stdbool.h>

#include "work.h"

enum peer { PEER_ORRERY, PEER_STARPU, PEER_GCC, PEER_LLVM, PEER_BY_HAND, PEERS };

struct peer_names {
	const char *option;
	const char *heading;
	const char *runner; /* its path below the folder of runners */
};

struct unit {
	const char *name;
	double scale; /* how many make one of the outcome's units */
};

struct row {
	const char *name;
	struct work work; /* with no task count, each peer gets as many as fill the time of a run */
	struct unit unit; /* ns a task, if not set */
	bool slow;        /* --quick leaves it out */
	bool alone;       /* it measures a feature that only Orrery has */
};

enum summary { SUMMARY_NONE, SUMMARY_MEAN, SUMMARY_FLATNESS };

struct group {
	const char *name;
	const char *title;
	const struct row *rows; /* ends with one that has no name */
	bool peers[PEERS];
	enum device device;
	bool under_dmda;
	enum summary summary;
};

extern const struct peer_names peer_names[PEERS];
extern const struct group groups[]; /* ends with one that has no name */

#endif
