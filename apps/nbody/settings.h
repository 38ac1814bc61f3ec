/* What the user asked orrery-nbody for. */
#ifndef NBODY_SETTINGS_H
#define NBODY_SETTINGS_H

#include "codelets/nbody/nbody.h"

enum integrator { LEAPFROG, HERMITE };
enum model { UNIFORM_SPHERE, PLUMMER_SPHERE };

extern const char *const integrator_names[], *const precision_names[];

/* What a snapshot carries over to a restart. */
struct physics {
	int integrator; /* enum integrator */
	int precision;  /* enum nbody_precision */
	double softening, time_step, eta, interval, finish;
};

struct settings {
	const char *program; /* as it was invoked */
	struct physics physics;

	int model; /* enum model */
	long num, seed;
	double mass, radius;
	double virial; /* negative for the model's own */
	const char *initial, *restart;

	const char *file; /* NULL for the first free name */
	bool overwrite, no_snapshots;

	int kernel; /* enum nbody_kernel */
	long threads;
	int isa;     /* enum nbody_isa */
	long blocks; /* 0 to suit the workers */

	bool benchmark;
	double num_min, num_max, elapse_min;
	long num_bin;
};

struct settings settings_default(void);

/* Sets what the command line gives and leaves the rest. Ends the program on a bad line. */
void settings_parse(struct settings *settings, int argc, char **argv);

struct nbody_method settings_method(const struct settings *settings);

#endif
