/* Codelets for direct N-body sums and their integrators, on CPU, CUDA and OpenCL workers. layout.h describes
 * their buffers, which are all vectors. They work in units where the system's mass and size are near 1. */
#ifndef NBODY_H
#define NBODY_H

#include "codelets/nbody/layout.h"

#include <stdbool.h>
#include <stddef.h>

enum nbody_precision { NBODY_SINGLE, NBODY_MIXED, NBODY_DOUBLE };

/* The instruction sets of the CPU force kernels, in rising order. */
enum nbody_isa { NBODY_PORTABLE, NBODY_AVX2, NBODY_AVX512 };

enum {
	NBODY_MOST_IN_BLOCK = 1 << 18,
	NBODY_MOST_THREADS = 1024,
	NBODY_MOST_BEST_THREADS = 256, /* NBODY_BEST needs too many registers for more */
};

/* What stays the same for all tasks between nbody_start and nbody_stop. */
struct nbody_method {
	enum nbody_precision precision;
	enum nbody_law law; /* NBODY_ACCELERATION or NBODY_JERK */
	enum nbody_kernel kernel;
	unsigned threads; /* to a GPU group: a multiple of 32 */
	enum nbody_isa isa;
};

/* A body as the host sees it, whatever the precision. */
struct nbody_body {
	double position[3], velocity[3], acceleration[3], jerk[3];
	double mass;
	double potential;
};

/* Each codelet takes one of these as its cl_arg. */
struct nbody_forces {
	enum nbody_law law; /* the method's, or NBODY_POTENTIAL */
	unsigned count[2];  /* the bodies in the first and the last block of the task */
	double softening;
};

struct nbody_move {
	unsigned actions; /* of enum nbody_action */
	double dt;
	double eta;
};

struct nbody_tick {
	bool first; /* of the blocks */
};

extern struct starpu_codelet nbody_within;  /* sources R, sums RW: the forces inside a block */
extern struct starpu_codelet nbody_between; /* the same for two blocks: their forces on each other */
extern struct starpu_codelet nbody_move;    /* state RW, sources RW, sums RW, clock R */
extern struct starpu_codelet nbody_tick;    /* sources RW, clock RW */
extern struct starpu_codelet nbody_capture; /* state R, sums R, a copy of the state W; no cl_arg */

/* Prepares the codelets, after starpu_init. */
void nbody_start(const struct nbody_method *chosen);
/* Frees what nbody_start made, once no task is left. */
void nbody_stop(void);

/* Whether the worker is a GPU that can run the codelets. */
bool nbody_is_gpu(unsigned worker);

/* The best instruction set that this processor has. */
enum nbody_isa nbody_best_isa(void);

/* The bytes of a number in the sources and sums, of a number in the state, and of a body in the state. */
size_t nbody_force_size(enum nbody_precision precision);
size_t nbody_state_size(enum nbody_precision precision);
size_t nbody_body_size(enum nbody_precision precision);

/* Convert between the host's bodies and a block's state. `first_step` bounds a body's first Hermite step. */
void nbody_pack(void *state, size_t index, const struct nbody_body *body, double first_step);
void nbody_unpack(const void *state, size_t index, struct nbody_body *body);

#endif
