#include "base/settings.h"

#include <starpu_config.h>

#define MOST_MIB 1e9

const struct setting settings[SETTING_COUNT] = {
	[SETTING_NCPU] = {"STARPU_NCPU", SETTING_INTEGER, 0, STARPU_NMAXWORKERS, -1,
			  "CPU workers. Default: one for each allowed core that no device worker needs.",
			  NULL},
	[SETTING_NCPUS] = {"STARPU_NCPUS", SETTING_INTEGER, 0, STARPU_NMAXWORKERS, -1,
			   "StarPU's older name for STARPU_NCPU.", NULL},
	[SETTING_RESERVE_NCPU] = {"STARPU_RESERVE_NCPU", SETTING_INTEGER, 0, STARPU_NMAXWORKERS, 0,
				  "Cores to leave to the program when STARPU_NCPU is unset.", NULL},
	[SETTING_NCUDA] = {"STARPU_NCUDA", SETTING_INTEGER, 0, STARPU_MAXCUDADEVS, -1,
			   "CUDA devices to use at most. Default: all that CUDA_VISIBLE_DEVICES shows.",
			   NULL},
	[SETTING_NOPENCL] =
		{"STARPU_NOPENCL", SETTING_INTEGER, 0, STARPU_MAXOPENCLDEVS, -1,
		 "OpenCL devices to use at most. Default: all GPUs and accelerators that CUDA does not use.",
		 NULL},
	[SETTING_NWORKER_PER_CUDA] = {"STARPU_NWORKER_PER_CUDA", SETTING_INTEGER, 1, 16, 1,
				      "Workers on each CUDA device, each with its own thread and stream.",
				      NULL},
	[SETTING_WORKERS_CUDAID] = {"STARPU_WORKERS_CUDAID", SETTING_LIST, 0, STARPU_MAXCUDADEVS - 1, 0,
				    "The CUDA devices to use. One named twice becomes two memory nodes.",
				    NULL},
	[SETTING_WORKERS_OPENCLID] = {"STARPU_WORKERS_OPENCLID", SETTING_LIST, 0, STARPU_MAXOPENCLDEVS - 1, 0,
				      "The OpenCL devices to use, even those that CUDA uses too.", NULL},
	[SETTING_WORKERS_CPUID] = {"STARPU_WORKERS_CPUID", SETTING_LIST, 0, 65535, 0,
				   "The logical CPUs to bind workers to, in order. Default: no binding.",
				   NULL},
	[SETTING_WORKERS_NOBIND] = {"STARPU_WORKERS_NOBIND", SETTING_INTEGER, 0, 1, 0,
				    "1: bind no worker, whatever else asks for it.", NULL},
	[SETTING_OPENCL_ON_CPUS] = {"STARPU_OPENCL_ON_CPUS", SETTING_INTEGER, 0, 1, 0,
				    "1: also use OpenCL devices that are CPUs.", NULL},
	[SETTING_OPENCL_ONLY_ON_CPUS] = {"STARPU_OPENCL_ONLY_ON_CPUS", SETTING_INTEGER, 0, 1, 0,
					 "1: use only OpenCL devices that are CPUs.", NULL},
	[SETTING_OPENCL_PROGRAM_DIR] = {"STARPU_OPENCL_PROGRAM_DIR", SETTING_TEXT, 0, 0, 0,
					"A further folder in which to look for OpenCL source files.", NULL},
	[SETTING_CUDA_PIPELINE] = {"STARPU_CUDA_PIPELINE", SETTING_INTEGER, 0, 1024, 2,
				   "0: each CUDA task completes before its worker starts another.", NULL},
	[SETTING_OPENCL_PIPELINE] = {"STARPU_OPENCL_PIPELINE", SETTING_INTEGER, 0, 1024, 2,
				     "0: each OpenCL task completes before its worker starts another.", NULL},
	[SETTING_ENABLE_CUDA_GPU_GPU_DIRECT] = {"STARPU_ENABLE_CUDA_GPU_GPU_DIRECT", SETTING_INTEGER, 0, 1, 1,
						"0: copies between CUDA devices go through main RAM.", NULL},
	[SETTING_SCHED] = {"STARPU_SCHED", SETTING_TEXT, 0, 0, 0,
			   "The scheduling policy; `help` lists them. Default: auto.", NULL},
	[SETTING_SCHED_ALPHA] = {"STARPU_SCHED_ALPHA", SETTING_REAL, 0, 1e6, 1,
				 "The weight of a task's own time in placing it.", NULL},
	[SETTING_SCHED_BETA] = {"STARPU_SCHED_BETA", SETTING_REAL, 0, 1e6, 1,
				"The weight of the time to copy a task's data in placing it.", NULL},
	[SETTING_CALIBRATE] =
		{"STARPU_CALIBRATE", SETTING_INTEGER, 0, 2, 0,
		 "1: try each codelet on all hardware, at any cost. 2: also drop stored models.", NULL},
	[SETTING_HOME] = {"STARPU_HOME", SETTING_TEXT, 0, 0, 0,
			  "The folder that holds .orrery. Default: HOME.", NULL},
	[SETTING_PERF_MODEL_DIR] =
		{"STARPU_PERF_MODEL_DIR", SETTING_TEXT, 0, 0, 0,
		 "The folder of performance models. Default: .orrery/models in STARPU_HOME.", NULL},
	[SETTING_LIMIT_CPU_MEM] =
		{"STARPU_LIMIT_CPU_MEM", SETTING_INTEGER, 0, MOST_MIB, -1,
		 "MiB of main RAM that the runtime may allocate for data. Default or 0: no limit.", NULL},
	[SETTING_LIMIT_CUDA_MEM] =
		{"STARPU_LIMIT_CUDA_MEM", SETTING_INTEGER, 0, MOST_MIB, -1,
		 "MiB to use at most on each CUDA device. Default or 0: 90% of its memory.",
		 "STARPU_LIMIT_CUDA_%d_MEM"},
	[SETTING_LIMIT_OPENCL_MEM] =
		{"STARPU_LIMIT_OPENCL_MEM", SETTING_INTEGER, 0, MOST_MIB, -1,
		 "MiB to use at most on each OpenCL device. Default or 0: 90% of its memory.",
		 "STARPU_LIMIT_OPENCL_%d_MEM"},
	[SETTING_LIMIT_MAX_SUBMITTED_TASKS] =
		{"STARPU_LIMIT_MAX_SUBMITTED_TASKS", SETTING_INTEGER, 0, 1e9, -1,
		 "Unfinished tasks at which submission waits. Default or 0: 32768.", NULL},
	[SETTING_LIMIT_MIN_SUBMITTED_TASKS] =
		{"STARPU_LIMIT_MIN_SUBMITTED_TASKS", SETTING_INTEGER, 0, 1e9, -1,
		 "Unfinished tasks at which submission goes on. Default: 3/4 of that.", NULL},
	[SETTING_WATCHDOG_TIMEOUT] =
		{"STARPU_WATCHDOG_TIMEOUT", SETTING_INTEGER, 0, 1e15, 0,
		 "Microseconds with no task ending after which to say who waits for what.", NULL},
	[SETTING_WATCHDOG_CRASH] = {"STARPU_WATCHDOG_CRASH", SETTING_INTEGER, 0, 1, 0,
				    "1: abort after that report.", NULL},
	[SETTING_SILENT] = {"STARPU_SILENT", SETTING_INTEGER, 0, 1, 0, "1: print errors only.", NULL},
};
