/* Simulated GPUs on a virtual clock, behind the real driver table. The whole runtime runs on them, on the
 * calling thread alone, so that a run is repeatable and takes no longer than its scheduling does. No data is
 * really held.
 *
 * Each GPU runs one kernel at a time, and copies over a link in and a link out. Times are in microseconds. */
#ifndef TESTS_SIM_SIMULATOR_H
#define TESTS_SIM_SIMULATOR_H

#include <starpu.h>
#include <stdbool.h>

enum { SIM_MOST_GPUS = 8 };

struct sim_machine {
	unsigned gpu_count;
	double slowness[SIM_MOST_GPUS]; /* multiplies a GPU's kernel times; 0 stands for 1 */
	double host_rate;               /* bytes a microsecond to or from main RAM */
	double peer_rate;               /* the same between GPUs, or 0 for no direct link */
	double launch_time;             /* that a worker spends on enqueuing a kernel or a copy */
	unsigned slow_starts;           /* the first kernels on the last GPU that take 500 times as long */
};

struct sim_totals {
	double time;
	size_t bytes_copied;
	unsigned kernels[SIM_MOST_GPUS];
};

/* Starts the runtime with no CPU worker. `settings` is "NAME=VALUE;...", and holds until sim_stop. */
void sim_start(const struct sim_machine *machine, const char *settings);
/* In a CUDA codelet: enqueues a kernel. */
void sim_launch(double length);
/* Runs until every job has ended, and returns what has happened since the last call. */
struct sim_totals sim_run(void);
void sim_stop(void);

#endif
