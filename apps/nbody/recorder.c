/* What happens to the bodies each time that they reach the host. */
#include "apps/nbody/recorder.h"

#include "apps/common/options.h"
#include "apps/common/progress.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { CHECKED_BODIES = 16 };

struct note {
	struct recorder *recorder;
	double time;
	enum record_kind kind;
	bool check;
};

__attribute__((format(printf, 2, 3))) static void fail(struct recorder *recorder, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(recorder->failure, sizeof recorder->failure, format, arguments);
	va_end(arguments);
	recorder->failed = true;
}

const char *accuracy_advice(const struct physics *physics)
{
	if (physics->integrator == LEAPFROG)
		return "use a smaller --time_step, a larger --softening, or --integrator hermite";
	if (physics->precision != NBODY_DOUBLE)
		return "use a smaller --eta, a larger --softening, or --precision double";
	return "use a smaller --eta or --interval, or a larger --softening";
}

static void check_forces(struct recorder *recorder)
{
	struct nbody_method method = settings_method(recorder->settings);
	double error = bodies_force_error(recorder->bodies, &method, recorder->header.physics.softening,
					  CHECKED_BODIES);
	recorder->force_error = fmax(recorder->force_error, error);
	if (!(error <= force_tolerance(&method)))
		fail(recorder, "at t = %g the forces differ from a plain FP64 sum by %.1e%s",
		     recorder->bodies->time, error,
		     method.precision == NBODY_DOUBLE ? ""
						      : "; the system's scales may need --precision double");
}

static void add_sample(struct recorder *recorder)
{
	const struct ledger *ledger = &recorder->header.ledger;
	size_t count = recorder->sample_count++;
	if ((count & (count - 1)) == 0) {
		recorder->samples = reallocarray(recorder->samples, 2 * count + 1, sizeof *recorder->samples);
		if (!recorder->samples)
			app_fatal("out of memory");
	}
	recorder->samples[count] =
		(struct sample){recorder->bodies->time, ledger->error[ENERGY],
				ledger->potential < 0 ? ledger->kinetic / -ledger->potential : 0};
	recorder->energy_error = ledger->error[ENERGY];
}

static void print_xdmf(FILE *out, const void *context)
{
	const struct recorder *recorder = context;
	snapshot_describe(recorder->encoder, basename(recorder->last_path), out);
}

static void write_snapshot(struct recorder *recorder, enum record_kind kind)
{
	char stem[PATH_SIZE];
	if (kind == RECORD_STOP)
		output_stop_stem(recorder->output, stem);
	else
		output_snapshot_stem(recorder->output, ++recorder->header.number, stem);
	size_t size = 0;
	const void *bytes = snapshot_encode(recorder->encoder, &recorder->header, &size);
	/* Waiting for the disk each time would slow a fast run. This way a power cut costs about a second of
	 * it. */
	bool durable = kind == RECORD_STOP || app_seconds() > recorder->synced_at + 1;

	char path[sizeof recorder->last_path];
	snprintf(path, sizeof path, "%s.h5", stem);
	int error = write_whole(path, bytes, size, durable);
	if (durable)
		recorder->synced_at = app_seconds();
	if (!error) {
		recorder->written++;
		memcpy(recorder->last_path, path, sizeof path);
		snprintf(path, sizeof path, "%s.xdmf", stem);
		error = print_whole(path, print_xdmf, recorder);
	}
	if (error)
		fail(recorder, "cannot write %s: %s", path, strerror(error));
}

static void observe(void *argument)
{
	const struct note *note = argument;
	struct recorder *recorder = note->recorder;
	if (recorder->failed)
		return;
	recorder->bodies->time = note->time;
	ledger_enter(&recorder->header.ledger, recorder->bodies);
	if (!isfinite(recorder->header.ledger.error[ENERGY])) {
		fail(recorder, "the energy is no longer finite at t = %g: %s", note->time,
		     accuracy_advice(&recorder->header.physics));
		return;
	}
	add_sample(recorder);
	if (note->check)
		check_forces(recorder);
	if (recorder->encoder && note->kind != RECORD_SILENT && !recorder->failed)
		write_snapshot(recorder, note->kind);
}

void record(struct recorder *recorder, struct system *system, double time, enum record_kind kind, bool check)
{
	struct note note = {recorder, time, kind, check};
	system_observe(system, observe, &note, sizeof note);
}
