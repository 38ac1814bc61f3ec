/* How a block of bodies lies in memory, in the language that C, CUDA and OpenCL share.
 *
 * A block is three buffers:
 *  - its state, an array of `struct body` (motion.h), which only the integrator touches;
 *  - its sources, what the force kernels read: a census, then chunks of 32 bodies, field by field. The bodies
 *    whose forces are wanted come first. Massless bodies pad it to a multiple of NBODY_PADDING;
 *  - its sums, what the force kernels add to, in chunks that match the sources. */
#ifndef NBODY_LAYOUT_H
#define NBODY_LAYOUT_H

/* What a force kernel sums. NBODY_JERK is the acceleration and its time derivative. */
enum nbody_law { NBODY_ACCELERATION, NBODY_JERK, NBODY_POTENTIAL };

/* The GPU force kernels, each a refinement of the one before. */
enum nbody_kernel { NBODY_PLAIN, NBODY_RSQRT, NBODY_SHARED, NBODY_BEST };

/* What one pass over a block's bodies does. Several may be combined; they happen in this order. */
enum nbody_action {
	NBODY_KICK = 1,      /* take the summed forces, and kick for half of dt */
	NBODY_DRIFT = 2,     /* kick for half of dt, then drift for dt */
	NBODY_PUBLISH = 4,   /* copy every body to the sources, and clear the sums */
	NBODY_PLAN = 8,      /* Hermite: start a span of NBODY_TICKS ticks, each dt long */
	NBODY_PREDICT = 16,  /* Hermite: publish every body as it will be at the clock's time */
	NBODY_CORRECT = 32,  /* Hermite: finish the step of the bodies that are due */
	NBODY_EVERYONE = 64, /* Hermite: count every body as due */
};

enum {
	NBODY_CHUNK = 32,
	NBODY_PADDING = 512,
	NBODY_CENSUS_SIZE = 64,  /* in numbers of the sources' type */
	NBODY_SOURCE_FIELDS = 7, /* position, mass, velocity */
	NBODY_SUM_FIELDS = 6,    /* acceleration and jerk, or the potential alone */
	NBODY_STAGED = 512,      /* the sources that a GPU group keeps in local memory */
	NBODY_TICKS = 1 << 30,
};

#define NBODY_NEVER 0xffffffffU

/* Opens the sources. */
struct nbody_census {
	unsigned active; /* the bodies whose forces are wanted */
	unsigned idle;
	unsigned due; /* the earliest tick at which one of the block's bodies ends its step */
};

/* Hermite's time. It stays beside the bodies, so the host submits steps without knowing where they lead.
 * Steps submitted after the span has ended do nothing. */
struct nbody_clock {
	unsigned now; /* the tick that the next step reaches; beyond NBODY_TICKS once the span has ended */
	unsigned previous; /* what `now` was for the last step */
	unsigned steps;    /* both counts wrap */
	unsigned updates;
};

/* Where a body's first field is. Its other fields follow, NBODY_CHUNK apart. */
#define NBODY_SOURCE_AT(slot)                                                                                \
	(NBODY_CENSUS_SIZE + (slot) / NBODY_CHUNK * (NBODY_CHUNK * NBODY_SOURCE_FIELDS) +                    \
	 (slot) % NBODY_CHUNK)
#define NBODY_SUM_AT(slot) ((slot) / NBODY_CHUNK * (NBODY_CHUNK * NBODY_SUM_FIELDS) + (slot) % NBODY_CHUNK)

/* Where each field is, from the first. */
enum {
	NBODY_X = 0,
	NBODY_Y = NBODY_CHUNK,
	NBODY_Z = 2 * NBODY_CHUNK,
	NBODY_MASS = 3 * NBODY_CHUNK,
	NBODY_VELOCITY = 4 * NBODY_CHUNK, /* add NBODY_X, NBODY_Y or NBODY_Z */
	NBODY_SUM_JERK = 3 * NBODY_CHUNK, /* likewise */
};

#endif
