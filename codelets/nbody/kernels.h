/* What the codelets call on each kind of worker. */
#ifndef NBODY_KERNELS_H
#define NBODY_KERNELS_H

#include "codelets/nbody/nbody.h"

/* Pointers, or cl_mem handles on OpenCL. For the forces inside one block, both blocks are the same. */
struct nbody_force_call {
	enum nbody_law law;
	void *sources[2];
	void *sums[2];
	unsigned count[2];
	double softening2;
};

struct nbody_move_call {
	void *state, *sources, *sums, *clock;
	unsigned count;
	struct nbody_move move;
};

struct nbody_kernels {
	void (*forces)(const struct nbody_method *method, const struct nbody_force_call *call);
	void (*move)(const struct nbody_method *method, const struct nbody_move_call *call);
	void (*tick)(const struct nbody_method *method, void *sources, void *clock, bool first);
	void (*capture)(const struct nbody_method *method, void *state, void *sums, void *copy,
			unsigned count);
};

extern const struct nbody_kernels nbody_cpu_kernels, nbody_cuda_kernels, nbody_opencl_kernels;

/* The groups that a GPU with `processors` multiprocessors launches for each pass of a call. */
unsigned nbody_gpu_groups(const struct nbody_method *chosen, const struct nbody_force_call *call,
			  unsigned processors);

void nbody_opencl_start(const struct nbody_method *method);
void nbody_opencl_stop(void);
bool nbody_opencl_can_execute(unsigned worker);
bool nbody_opencl_is_gpu(unsigned worker);

/* cpu_motion.h, compiled for each precision. */
struct nbody_cpu_motion {
	size_t body_size;
	void (*move)(const struct nbody_move_call *call);
	void (*tick)(void *sources, void *clock, bool first);
	void (*capture)(const void *state, const void *sums, void *copy, unsigned count);
	void (*pack)(void *state, size_t index, const struct nbody_body *body, double first_step);
	void (*unpack)(const void *state, size_t index, struct nbody_body *body);
};

extern const struct nbody_cpu_motion nbody_single_motion, nbody_mixed_motion, nbody_double_motion;
const struct nbody_cpu_motion *nbody_cpu_motion(enum nbody_precision precision);

/* cpu_forces.h, compiled for each instruction set and type. */
void nbody_portable_float(const struct nbody_force_call *call);
void nbody_portable_double(const struct nbody_force_call *call);
void nbody_avx2_float(const struct nbody_force_call *call);
void nbody_avx2_double(const struct nbody_force_call *call);
void nbody_avx512_float(const struct nbody_force_call *call);
void nbody_avx512_double(const struct nbody_force_call *call);

#endif
