/* StarPU's C API as Orrery implements it. This header brings in the rest, and starts and stops the runtime.
 */
#ifndef ORRERY_STARPU_H
#define ORRERY_STARPU_H

#include <starpu_config.h>

#include <starpu_bitmap.h>
#include <starpu_bound.h>
#include <starpu_cublas.h>
#include <starpu_cuda.h>
#include <starpu_data.h>
#include <starpu_data_filters.h>
#include <starpu_data_interfaces.h>
#include <starpu_disk.h>
#include <starpu_fxt.h>
#include <starpu_hash.h>
#include <starpu_helper.h>
#include <starpu_perfmodel.h>
#include <starpu_profiling.h>
#include <starpu_rand.h>
#include <starpu_sched_ctx.h>
#include <starpu_scheduler.h>
#include <starpu_stdlib.h>
#include <starpu_task.h>
#include <starpu_task_dep.h>
#include <starpu_task_list.h>
#include <starpu_task_util.h>
#include <starpu_thread.h>
#include <starpu_thread_util.h>
#include <starpu_util.h>
#include <starpu_worker.h>
#ifndef __CUDACC__
#include <starpu_opencl.h>
#endif

ORRERY_BEGIN_DECLS

/* Options for starpu_init. Fill it with starpu_conf_init, then change fields. A count of -1 means the
 * default. An environment variable overrides its field unless precedence_over_environment_variables is set.
 */
struct starpu_conf {
	int magic;
	const char *sched_policy_name;
	struct starpu_sched_policy *sched_policy;        /* if there is no name */
	void (*sched_policy_callback)(unsigned context); /* heteroprio calls it as it starts */
	int precedence_over_environment_variables;
	int ncpus;
	int reserve_ncpus;
	int ncuda;
	int nopencl;
	unsigned use_explicit_workers_bindid;
	unsigned workers_bindid[STARPU_NMAXWORKERS];
	unsigned use_explicit_workers_cuda_gpuid;
	unsigned workers_cuda_gpuid[STARPU_NMAXWORKERS];
	unsigned use_explicit_workers_opencl_gpuid;
	unsigned workers_opencl_gpuid[STARPU_NMAXWORKERS];
	int calibrate;
	int single_combined_worker; /* one parallel task at a time */
	int global_sched_ctx_min_priority;
	int global_sched_ctx_max_priority;
	const char *orrery_devices; /* as ORRERY_DEVICES, or null */

	/* Hints and hardware that Orrery has no use for. Programs may set them. */
	int will_use_mpi;
	int nhip;
	int nmax_fpga;
	int nmpi_ms;
	int ntcpip_ms;
	int bus_calibrate;
	int disable_asynchronous_copy;
	int disable_asynchronous_cuda_copy;
	int disable_asynchronous_opencl_copy;
	int catch_signals;
	uint64_t trace_buffer_size;
};

/* Sets every field to its default. Returns 0, or -EINVAL for a null pointer. */
int starpu_conf_init(struct starpu_conf *conf);
/* Asks for no worker of any kind, so that the program can then turn some kinds on. */
int starpu_conf_noworker(struct starpu_conf *conf);

/* Starts the workers; conf may be null. Calls nest: the last matching starpu_shutdown stops them.
 * Returns 0, -EINVAL for a bad setting, -ENODEV if there would be no worker, or -ENOMEM. */
int starpu_init(struct starpu_conf *conf) __attribute__((warn_unused_result));
int starpu_is_initialized(void);
/* Waits for all tasks, stores the performance models and stops the workers. */
void starpu_shutdown(void);

/* While paused, no codelet starts. Submission, copies and acquires go on. Calls nest. */
void starpu_pause(void);
void starpu_resume(void);
int starpu_is_paused(void);

/* The version of the StarPU API that the library implements. */
void starpu_get_version(int *major, int *minor, int *release);
/* Prints each worker with its memory node and binding. */
void starpu_topology_print(FILE *output);

ORRERY_END_DECLS

#endif
