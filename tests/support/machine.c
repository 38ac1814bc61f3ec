/* The table of machines, and the runtime's life on the selected one. */
#include "machine.h"
#include "mix.h"
#include "process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define POCL "STARPU_OPENCL_ON_CPUS=1;STARPU_OPENCL_ONLY_ON_CPUS=1;POCL_DEVICES=pthread pthread"

static const struct machine machines[] = {
	{"cpu", "STARPU_NCPU=4;STARPU_NCUDA=0;STARPU_NOPENCL=0", .cuda = 0},
	{"opencl-cpu", "STARPU_NCPU=2;STARPU_NCUDA=0;" POCL, .opencl = 2},
	{"opencl-gpu", "STARPU_NCPU=2;STARPU_NCUDA=0", .opencl = 1, .opencl_on_gpu = true},
	{"cuda", "STARPU_NCPU=2;STARPU_NOPENCL=0", .cuda = 1},
	{"cuda-twice", "STARPU_NCPU=2;STARPU_NOPENCL=0;STARPU_NCUDA=2;STARPU_WORKERS_CUDAID=0,0", .cuda = 2},
	{"mixed", "STARPU_NCPU=2;" POCL, .cuda = 1, .opencl = 2},
};

const char *const policies[] = {"eager", "prio", "random", "ws", "lws", "dm", "dmda", "dmdar", "dmdas"};

static const struct machine *selected;
static char *running; /* The further settings, while the runtime runs. */
static char *home;
static pid_t home_owner;

/* The hardware is counted through its own API: a runtime that misses a device must fail, not be skipped. */
static unsigned count_cuda_devices(void)
{
	int count = 0;
#ifdef HAVE_CUDA
	if (cudaGetDeviceCount(&count) != cudaSuccess)
		return 0;
#endif
	return (unsigned)count;
}

static unsigned count_opencl_devices(bool gpus)
{
	unsigned total = 0;
#ifdef HAVE_OPENCL
	cl_platform_id platforms[16];
	cl_uint platform_count = 0;
	if (clGetPlatformIDs(COUNT_OF(platforms), platforms, &platform_count) != CL_SUCCESS)
		return 0;
	for (cl_uint i = 0; i < platform_count && i < COUNT_OF(platforms); i++) {
		cl_uint count = 0;
		cl_device_type type = gpus ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
		if (clGetDeviceIDs(platforms[i], type, 0, NULL, &count) == CL_SUCCESS)
			total += count;
	}
#else
	(void)gpus;
#endif
	return total;
}

static const char *what_is_missing(const struct machine *machine)
{
	if (machine->cuda > 0 && count_cuda_devices() == 0)
		return "a CUDA device";
	if (machine->opencl > 0 && count_opencl_devices(machine->opencl_on_gpu) < machine->opencl)
		return machine->opencl_on_gpu ? "an OpenCL GPU" : "PoCL";
	if (!ON_ORRERY && strstr(machine->settings, "CUDAID=0,0"))
		return "a runtime that opens one GPU twice";
	return NULL;
}

static const struct machine *find_machine(const char *path)
{
	const char *name = basename(path);
	size_t length = strcspn(name, ".");
	for (size_t i = 0; i < COUNT_OF(machines); i++)
		if (strlen(machines[i].name) == length && strncmp(machines[i].name, name, length) == 0)
			return &machines[i];
	fprintf(stderr, "There is no machine \"%s\". Choose from:", name);
	for (size_t i = 0; i < COUNT_OF(machines); i++)
		fprintf(stderr, " %s", machines[i].name);
	fputc('\n', stderr);
	exit(EXIT_FAILURE);
}

static void remove_home(void)
{
	if (getpid() == home_owner)
		remove_folder(home);
}

const struct machine *machine_select(const char *name)
{
	selected = find_machine(name);
	set_variables(selected->settings);
	const char *missing = what_is_missing(selected);
	if (missing) {
		printf("%s: skipped: it needs %s\n", selected->name, missing);
		exit(EXIT_SKIP);
	}
	if (!getenv("STARPU_HOME")) {
		home = make_scratch_folder();
		home_owner = getpid();
		require(setenv("STARPU_HOME", home, 1) == 0 && atexit(remove_home) == 0,
			"cannot set STARPU_HOME");
	}
	return selected;
}

void machine_reset(void)
{
	set_variables(selected->settings);
}

void runtime_start(const char *settings)
{
	if (running && strcmp(running, settings) == 0)
		return;
	runtime_stop();
	set_variables(settings);
	int status = starpu_init(NULL);
	require(status == 0, "starpu_init returned %d with %s;%s", status, selected->settings, settings);
	require(starpu_cuda_worker_get_count() >= selected->cuda, "a CUDA device has no worker");
	require(starpu_opencl_worker_get_count() >= selected->opencl, "an OpenCL device has no worker");
	mix_load();
	running = strdup(settings);
}

void runtime_stop(void)
{
	if (!running)
		return;
	require(starpu_task_wait_for_all() == 0, "starpu_task_wait_for_all failed");
	mix_unload();
	starpu_shutdown();
	unset_variables(running);
	machine_reset();
	free(running);
	running = NULL;
}

int worker_count(void)
{
	return (int)starpu_worker_get_count();
}

int cpu_worker(void)
{
	return starpu_worker_get_by_type(STARPU_CPU_WORKER, 0);
}

int device_worker(void)
{
	for (int worker = worker_count() - 1; worker >= 0; worker--)
		if (starpu_worker_get_type(worker) != STARPU_CPU_WORKER)
			return worker;
	return worker_count() - 1;
}

unsigned device_node(void)
{
	return starpu_worker_get_memory_node((unsigned)device_worker());
}

uint32_t kind_of(int worker)
{
	switch (starpu_worker_get_type(worker)) {
	case STARPU_CUDA_WORKER:
		return STARPU_CUDA;
	case STARPU_OPENCL_WORKER:
		return STARPU_OPENCL;
	default:
		return STARPU_CPU;
	}
}
