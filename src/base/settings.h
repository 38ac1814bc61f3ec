/* The one table of environment variables: names, meanings, limits and values. */
#ifndef BASE_SETTINGS_H
#define BASE_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>

enum setting_id {
	SETTING_NCPU,
	SETTING_NCPUS,
	SETTING_RESERVE_NCPU,
	SETTING_NCUDA,
	SETTING_NOPENCL,
	SETTING_DEVICES,
	SETTING_NWORKER_PER_CUDA,
	SETTING_WORKERS_CUDAID,
	SETTING_WORKERS_OPENCLID,
	SETTING_WORKERS_CPUID,
	SETTING_WORKERS_NOBIND,
	SETTING_OPENCL_ON_CPUS,
	SETTING_OPENCL_ONLY_ON_CPUS,
	SETTING_OPENCL_PROGRAM_DIR,
	SETTING_KERNEL_CACHE,
	SETTING_CUDA_PIPELINE,
	SETTING_OPENCL_PIPELINE,
	SETTING_ENABLE_CUDA_GPU_GPU_DIRECT,
	SETTING_SCHED,
	SETTING_SCHED_LIB,
	SETTING_SINGLE_COMBINED_WORKER,
	SETTING_PREFETCH,
	SETTING_SCHED_ALPHA,
	SETTING_SCHED_BETA,
	SETTING_CALIBRATE,
	SETTING_HOME,
	SETTING_PERF_MODEL_DIR,
	SETTING_LIMIT_CPU_MEM,
	SETTING_LIMIT_CUDA_MEM,
	SETTING_LIMIT_OPENCL_MEM,
	SETTING_DISK_SWAP,
	SETTING_DISK_SWAP_SIZE,
	SETTING_LIMIT_MAX_SUBMITTED_TASKS,
	SETTING_LIMIT_MIN_SUBMITTED_TASKS,
	SETTING_WATCHDOG_TIMEOUT,
	SETTING_WATCHDOG_CRASH,
	SETTING_TRACE,
	SETTING_FXT_TRACE,
	SETTING_FXT_PREFIX,
	SETTING_FXT_SUFFIX,
	SETTING_LOG_TASKS,
	SETTING_PROFILING,
	SETTING_WORKER_STATS,
	SETTING_BUS_STATS,
	SETTING_MPI_SHARE,
	SETTING_MPI_CACHE,
	SETTING_MPI_PRIORITIES,
	SETTING_MPI_GPUDIRECT,
	SETTING_MPI_RECEIVES,
	SETTING_MPI_DEADLOCK_TIME,
	SETTING_MPI_STATS,
	SETTING_SILENT,
	SETTING_COUNT
};

enum setting_type { SETTING_INTEGER, SETTING_REAL, SETTING_TEXT, SETTING_LIST };

/* A value may be this long, blanks around it aside. */
enum { SETTING_SIZE = 4096 };

struct setting {
	const char *name;
	enum setting_type type;
	double least, most; /* for a number, or each item of a list */
	double fallback;    /* a number's value when unset; -1 if the runtime works it out */
	const char *meaning;
	const char
		*per_device; /* a printf format for the name of a variable that overrides it on one device */
};

extern const struct setting settings[SETTING_COUNT];

/* Reads the environment. Returns 0, or -EINVAL or -ENOMEM after a message for each bad value. */
int settings_load(void);

/* The variable's text without the blanks around it, or null if it is unset or blank. */
const char *setting_text(enum setting_id id);
long setting_integer(enum setting_id id);
double setting_real(enum setting_id id);
long setting_for_device(enum setting_id id, int devid);
/* Expands a list such as "0 2,4-6 8-" into at most `size` items; an open range ends below `end`. */
size_t setting_list(enum setting_id id, unsigned end, unsigned *items, size_t size);

/* Parses all of `text` as a number, whatever the locale. */
bool parse_number(const char *text, double *number);

#endif
