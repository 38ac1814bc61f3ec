/* The work that is measured, as orrery-bench describes it to a runner: a program that does it on one runtime.
 */
#ifndef BENCH_WORK_H
#define BENCH_WORK_H

#include <stdint.h>

/* Which cells the tasks read and update. */
enum shape {
	SHAPE_INDEPENDENT, /* each of `size` cells in turn, with no inputs */
	SHAPE_CHAIN,
	SHAPE_STENCIL,
	SHAPE_CHOLESKY,
	SHAPE_RANDOM,
	SHAPE_WIDE,     /* `size` cells a task */
	SHAPE_FEEDBACK, /* each of `size` cells in turn, as its own input */
};

/* How the tasks are given to the runtime. */
enum way {
	WAY_INSERT,
	WAY_CREATE,
	WAY_VALUES,
	WAY_TYPED, /* the same values, by orrery_submit */
	WAY_PRIORITIES,
	WAY_CALLBACKS,
	WAY_COMMUTE,
	WAY_THREADS,
	WAY_SHORT_LIVED, /* the input passes through a new handle, which takes a second task */
	WAY_MODELLED,    /* the codelet has a history-based model */
	WAY_WAIT_EACH,
	WAY_RECORDED, /* replayed from a recorded graph, on a runtime that has them */
};

enum device { DEVICE_CPU, DEVICE_CUDA, DEVICE_OPENCL };

enum measure {
	MEASURE_TASK_COST,
	MEASURE_SMALLEST_TASK, /* orrery-bench searches for it with runs of MEASURE_TASK_COST */
	MEASURE_START_STOP,
	MEASURE_IDLE,
	MEASURE_PEAK_MEMORY,
};

struct work {
	enum measure measure;
	enum device device;
	enum shape shape;
	enum way way;
	uint32_t size;
	uint64_t tasks;
	uint64_t rounds; /* of work_burn, in each task */
	double seconds;  /* how long MEASURE_IDLE watches */
};

struct outcome {
	double value;     /* seconds a task, seconds, cores or bytes, by the measure */
	unsigned workers; /* that could run the tasks. With none, nothing was measured. */
};

/* Keeps a core busy for a time proportional to `rounds`, touching no shared memory. */
void work_burn(uint64_t rounds);

/* A runner's main loop: answers each `struct work` that arrives on standard input, which is a socket, with a
 * `struct outcome`, until the other end closes. A wrong result ends the runner instead. */
void work_serve(struct outcome (*perform)(const struct work *work));

#endif
