/* Keeps the record of a run: its ledger, its history and its snapshots. The work is done in tasks. */
#ifndef NBODY_RECORDER_H
#define NBODY_RECORDER_H

#include "apps/nbody/output.h"
#include "apps/nbody/plot.h"
#include "apps/nbody/snapshot.h"
#include "apps/nbody/system.h"

#include <stdatomic.h>

enum record_kind {
	RECORD_REGULAR, /* the next numbered snapshot */
	RECORD_STOP,    /* a snapshot between those */
	RECORD_SILENT,  /* none, as the run starts from one */
};

struct recorder {
	const struct settings *settings;
	const struct output *output;
	struct bodies *bodies;
	struct snapshot_header header;
	struct snapshot_encoder *encoder; /* NULL when no snapshots are written */

	/* Any thread may read these two at any time; the rest only once the system is destroyed. */
	_Atomic double energy_error;
	atomic_bool failed;

	char failure[PATH_SIZE + 256];
	struct sample *samples;
	size_t sample_count;
	double force_error; /* the worst that a check found */
	long written;
	char last_path[PATH_SIZE + 8];
	double synced_at;
};

/* Submits the tasks that record the system at `time`. With `check`, its forces are those of its present
 * places, and some are compared with a plain sum. After a failure, nothing more is recorded. */
void record(struct recorder *recorder, struct system *system, double time, enum record_kind kind, bool check);

/* What to change when the energy is not conserved. */
const char *accuracy_advice(const struct physics *physics);

#endif
