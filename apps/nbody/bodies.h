/* The bodies as the host holds them, in the user's units with G = 1, and what can be computed from them. */
#ifndef NBODY_BODIES_H
#define NBODY_BODIES_H

#include "codelets/nbody/nbody.h"

#include <stdint.h>

enum { MOST_BODIES = 1 << 30 };
#define LARGEST_VALUE 1e30 /* of a mass or a coordinate, so that FP32 snapshots hold it */

struct bodies {
	size_t count;
	struct nbody_body *body;
	uint32_t *id; /* NULL when the bodies are known by their order */
	double time;
};

enum conserved { ENERGY, MOMENTUM, ANGULAR_MOMENTUM = MOMENTUM + 3, CONSERVED = ANGULAR_MOMENTUM + 3 };

/* The conserved quantities through a run. The energy's error is relative; the others' are absolute. */
struct ledger {
	bool opened; /* `initial` is set */
	double kinetic, potential;
	double energy_scale; /* what the energy's error is relative to */
	double initial[CONSERVED], current[CONSERVED], error[CONSERVED], worst[CONSERVED];
};

/* Zeroed bodies. Ends the program if they do not fit in memory. */
struct bodies bodies_allocate(size_t count);
void bodies_free(struct bodies *bodies);

/* Why the body cannot be integrated, or NULL. */
const char *body_fault(const struct nbody_body *body);

/* Ends the program if there is no mass, or if two bodies share a place and nothing softens their force. */
void bodies_require_sound(const struct bodies *bodies, double softening);

/* Enters the bodies, whose potentials are known. The first entry sets the initial values. */
void ledger_enter(struct ledger *ledger, const struct bodies *bodies);

/* The worst error, over `samples` bodies, of their acceleration, potential and (for NBODY_JERK) jerk against
 * a plain FP64 sum. Each is relative to the sum of its terms' sizes. NaN if any is NaN. */
double bodies_force_error(const struct bodies *bodies, const struct nbody_method *method, double softening,
			  size_t samples);

/* The error that rounding may explain in bodies_force_error. */
double force_tolerance(const struct nbody_method *method);

#endif
