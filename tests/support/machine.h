/* The sets of workers that tests run on, and starting and stopping the runtime on one of them. */
#ifndef TESTS_MACHINE_H
#define TESTS_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

struct machine {
	const char *name;
	const char *settings;
	unsigned cuda, opencl; /* Its device nodes, at least. */
	bool opencl_on_gpu;
};

/* The setting that leaves each device the least memory. */
#define ONE_MIB_DEVICES "STARPU_LIMIT_CUDA_MEM=1;STARPU_LIMIT_OPENCL_MEM=1"

extern const char *const policies[9];

/* Selects a machine by its name, or by a path whose last part is that name with any extension. Exits with a
 * message if there is none of that name, and as a skip if its hardware is absent. */
const struct machine *machine_select(const char *name);

/* Makes sure that the runtime runs on the selected machine with these further settings ("A=1;B=2", or ""),
 * restarting it only if it has others. */
void runtime_start(const char *settings);

/* Stops it, if runtime_start started it, and puts back the machine's own settings. */
void runtime_stop(void);

/* Puts back the machine's own settings, after a test has changed them. */
void machine_reset(void);

int worker_count(void);

int cpu_worker(void);

/* The worker with the highest id that is not a CPU thread, else the last CPU thread. */
int device_worker(void);
unsigned device_node(void);

/* The `where` bit of a worker's kind. */
uint32_t kind_of(int worker);

#endif
