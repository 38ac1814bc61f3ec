/* The N-body codelets: each unpacks its task and calls the kernel of the worker that runs it. */
#include "apps/common/shares.h"
#include "codelets/nbody/kernels.h"

#include <math.h>
#include <starpu.h>

enum {
	RESIDENT_THREADS = 512, /* of NBODY_BEST, on one multiprocessor */
	PAIRS_PER_WARP = 4096,  /* the least that is worth a warp */
	LEAST_SHARE = 128,      /* times that, for each warp of a further wave */
	MOST_WAVES = 8,
};

static struct nbody_method method;

static enum starpu_worker_archtype own_kind(void)
{
	return starpu_worker_get_type(starpu_worker_get_id());
}

/* Also counts the task. */
static const struct nbody_kernels *own_kernels(void)
{
	static const struct nbody_kernels *const kernels[] = {
		[STARPU_CPU_WORKER] = &nbody_cpu_kernels,
#ifdef HAVE_CUDA
		[STARPU_CUDA_WORKER] = &nbody_cuda_kernels,
#endif
#ifdef HAVE_OPENCL
		[STARPU_OPENCL_WORKER] = &nbody_opencl_kernels,
#endif
	};
	app_count_task();
	return kernels[own_kind()];
}

static void *memory_of(void *vector)
{
	uintptr_t address = own_kind() == STARPU_OPENCL_WORKER ? STARPU_VECTOR_GET_DEV_HANDLE(vector)
							       : STARPU_VECTOR_GET_PTR(vector);
	return (void *)address;
}

static void run_forces(void *first[], void *last[], const struct nbody_forces *forces)
{
	/* A softening too small to matter keeps r^-3 finite, so no kernel tests for a body that meets itself.
	 */
	double least = method.precision == NBODY_DOUBLE ? 0x1p-120 : 0x1p-80;
	struct nbody_force_call call = {
		.law = forces->law,
		.sources = {memory_of(first[0]), memory_of(last[0])},
		.sums = {memory_of(first[1]), memory_of(last[1])},
		.count = {forces->count[0], forces->count[1]},
		.softening2 = fmax(forces->softening * forces->softening, least),
	};
	/* The other kernels are there to compare forces. */
	struct nbody_method used = method;
	if (call.law == NBODY_POTENTIAL && used.kernel != NBODY_BEST) {
		used.kernel = NBODY_BEST;
		used.threads = NBODY_MOST_BEST_THREADS;
	}
	own_kernels()->forces(&used, &call);
}

static void run_within(void *buffers[], void *argument)
{
	run_forces(buffers, buffers, argument);
}

static void run_between(void *buffers[], void *argument)
{
	run_forces(buffers, buffers + 2, argument);
}

static void run_move(void *buffers[], void *argument)
{
	struct nbody_move_call call = {
		.state = memory_of(buffers[0]),
		.sources = memory_of(buffers[1]),
		.sums = memory_of(buffers[2]),
		.clock = memory_of(buffers[3]),
		.count = (unsigned)STARPU_VECTOR_GET_NX(buffers[0]),
		.move = *(const struct nbody_move *)argument,
	};
	own_kernels()->move(&method, &call);
}

static void run_tick(void *buffers[], void *argument)
{
	const struct nbody_tick *tick = argument;
	own_kernels()->tick(&method, memory_of(buffers[0]), memory_of(buffers[1]), tick->first);
}

static void run_capture(void *buffers[], void *argument)
{
	(void)argument;
	own_kernels()->capture(&method, memory_of(buffers[0]), memory_of(buffers[1]), memory_of(buffers[2]),
			       (unsigned)STARPU_VECTOR_GET_NX(buffers[0]));
}

/* Tasks on buffers of one size still differ in cost by their method, and force tasks by their law. */
static uint32_t footprint(struct starpu_task *task)
{
	uint32_t hash = starpu_hash_crc32c_be_n(&method, sizeof method, starpu_task_data_footprint(task));
	if (task->cl == &nbody_within || task->cl == &nbody_between)
		hash = starpu_hash_crc32c_be(((const struct nbody_forces *)task->cl_arg)->law, hash);
	return hash;
}

#define MODEL(name)                                                                                          \
	(&(struct starpu_perfmodel){.type = STARPU_HISTORY_BASED, .symbol = (name), .footprint = footprint})

struct starpu_codelet nbody_within = {
	.name = "nbody_within",
	.cpu_funcs = {run_within},
	.nbuffers = 2,
	.modes = {STARPU_R, STARPU_RW},
	.model = MODEL("nbody_within"),
};

struct starpu_codelet nbody_between = {
	.name = "nbody_between",
	.cpu_funcs = {run_between},
	.nbuffers = 4,
	.modes = {STARPU_R, STARPU_RW, STARPU_R, STARPU_RW},
	.model = MODEL("nbody_between"),
};

struct starpu_codelet nbody_move = {
	.name = "nbody_move",
	.cpu_funcs = {run_move},
	.nbuffers = 4,
	.modes = {STARPU_RW, STARPU_RW, STARPU_RW, STARPU_R},
	.model = MODEL("nbody_move"),
};

struct starpu_codelet nbody_tick = {
	.name = "nbody_tick",
	.cpu_funcs = {run_tick},
	.nbuffers = 2,
	.modes = {STARPU_RW, STARPU_RW},
	.model = MODEL("nbody_tick"),
};

struct starpu_codelet nbody_capture = {
	.name = "nbody_capture",
	.cpu_funcs = {run_capture},
	.nbuffers = 3,
	.modes = {STARPU_R, STARPU_R, STARPU_W},
	.model = MODEL("nbody_capture"),
};

#ifdef HAVE_OPENCL
static int can_execute(unsigned worker, struct starpu_task *task, unsigned implementation)
{
	(void)task;
	(void)implementation;
	return nbody_opencl_can_execute(worker);
}
#endif

void nbody_start(const struct nbody_method *chosen)
{
	struct starpu_codelet *codelets[] = {&nbody_within, &nbody_between, &nbody_move, &nbody_tick,
					     &nbody_capture};
	method = *chosen;
	/* Unequal workers need the freedom to add to a block's sums in any order. Equal cores are faster
	 * without it, and then repeat their results to the last bit. */
	bool equal = starpu_cpu_worker_get_count() == starpu_worker_get_count();
	enum starpu_data_access_mode adding = equal ? STARPU_RW : STARPU_RW | STARPU_COMMUTE;
	nbody_within.modes[1] = nbody_between.modes[1] = nbody_between.modes[3] = adding;
	for (size_t i = 0; i < sizeof codelets / sizeof(struct starpu_codelet *); i++) {
#ifdef HAVE_CUDA
		codelets[i]->cuda_funcs[0] = codelets[i]->cpu_funcs[0];
		codelets[i]->cuda_flags[0] = STARPU_CUDA_ASYNC;
#endif
#ifdef HAVE_OPENCL
		codelets[i]->opencl_funcs[0] = codelets[i]->cpu_funcs[0];
		codelets[i]->opencl_flags[0] = STARPU_OPENCL_ASYNC;
		codelets[i]->can_execute = starpu_opencl_worker_get_count() ? can_execute : NULL;
#endif
	}
#ifdef HAVE_OPENCL
	nbody_opencl_start(&method);
#endif
}

void nbody_stop(void)
{
#ifdef HAVE_OPENCL
	nbody_opencl_stop();
#endif
}

bool nbody_is_gpu(unsigned worker)
{
	enum starpu_worker_archtype kind = starpu_worker_get_type((int)worker);
#ifdef HAVE_OPENCL
	if (kind == STARPU_OPENCL_WORKER)
		return nbody_opencl_is_gpu(worker);
#endif
	return kind == STARPU_CUDA_WORKER;
}

unsigned nbody_gpu_groups(const struct nbody_method *chosen, const struct nbody_force_call *call,
			  unsigned processors)
{
	unsigned threads = chosen->threads;
	unsigned most = call->count[0] > call->count[1] ? call->count[0] : call->count[1];
	if (chosen->kernel != NBODY_BEST)
		return (most + threads - 1) / threads;
	double useful = ceil((double)most * most / PAIRS_PER_WARP * NBODY_CHUNK / threads);
	unsigned resident = processors * (RESIDENT_THREADS / threads);
	/* Groups in several waves keep the GPU full to the end, though some run faster than others. */
	double waves = fmin(fmax(floor(useful / resident / LEAST_SHARE), 1), MOST_WAVES);
	return (unsigned)fmin(useful, waves * resident);
}

size_t nbody_force_size(enum nbody_precision precision)
{
	return precision == NBODY_DOUBLE ? sizeof(double) : sizeof(float);
}

size_t nbody_state_size(enum nbody_precision precision)
{
	return precision == NBODY_SINGLE ? sizeof(float) : sizeof(double);
}

size_t nbody_body_size(enum nbody_precision precision)
{
	return nbody_cpu_motion(precision)->body_size;
}

void nbody_pack(void *state, size_t index, const struct nbody_body *body, double first_step)
{
	nbody_cpu_motion(method.precision)->pack(state, index, body, first_step);
}

void nbody_unpack(const void *state, size_t index, struct nbody_body *body)
{
	nbody_cpu_motion(method.precision)->unpack(state, index, body);
}
