/* Splits the bodies into blocks that suit the workers, and submits the tasks on them. Each rank owns a run of
 * the blocks, and the first one observes them all. */
#include "apps/nbody/system.h"

#include "apps/common/memory.h"
#include "apps/common/options.h"
#include "apps/common/ranks.h"
#include "apps/common/shares.h"
#include "apps/nbody/partial.h"

#include <math.h>
#include <starpu.h>
#include <stdlib.h>
#include <string.h>

enum {
	FRAMES = 2, /* captured copies, so that one is taken while another goes to the host */
	ALIGNMENT = 256,
	LEAST_CPU_BLOCK = 128,
	USUAL_CPU_BLOCK = 8192,
	MOST_CPU_BLOCKS = 256,
};

/* Powers of two that keep G = 1, so conversion is exact and FP32 has room whatever the user's units. */
struct units {
	double mass, length, time;
};

struct block {
	size_t first, count;
	int owner;
	starpu_data_handle_t state, sources, sums, frames[FRAMES];
};

struct system {
	struct physics physics;
	struct nbody_method method;
	struct units units;
	struct bodies *bodies;
	unsigned long long where; /* the kinds of worker that integrate */

	size_t block_count;
	struct block *blocks;
	starpu_data_handle_t clock;
	starpu_data_handle_t desk; /* stands for `bodies`, and orders the tasks that use them */
	size_t observations;

	char *memory; /* the home of every handle, since pinning has a high cost per call */
	size_t memory_size, memory_used;
	const struct nbody_clock *clock_home;
};

static size_t divide_up(size_t amount, size_t unit)
{
	return (amount + unit - 1) / unit;
}

static size_t clamp(size_t value, size_t least, size_t most)
{
	value = value > most ? most : value;
	return value < least ? least : value;
}

static struct units units_for(const struct bodies *bodies, double softening)
{
	double mass = 0;
	double extent = fmax(softening, 1 / LARGEST_VALUE);
	for (size_t i = 0; i < bodies->count; i++) {
		mass += bodies->body[i].mass;
		for (int k = 0; k < 3; k++)
			extent = fmax(extent, fabs(bodies->body[i].position[k]));
	}
	int length_power = bodies->count > 1 ? ilogb(extent) : 0;
	int time_power = (3 * length_power - ilogb(mass)) / 2;
	return (struct units){ldexp(1, 3 * length_power - 2 * time_power), ldexp(1, length_power),
			      ldexp(1, time_power)};
}

static void rescale(struct nbody_body *body, struct units by)
{
	double speed = by.length / by.time;
	double acceleration = speed / by.time;
	double jerk = acceleration / by.time;
	for (int k = 0; k < 3; k++) {
		body->position[k] *= by.length;
		body->velocity[k] *= speed;
		body->acceleration[k] *= acceleration;
		body->jerk[k] *= jerk;
	}
	body->mass *= by.mass;
	body->potential *= speed * speed;
}

static size_t count_gpus(void)
{
	double gpus = 0;
	for (unsigned worker = 0; worker < starpu_worker_get_count(); worker++)
		gpus += nbody_is_gpu(worker);
	app_sum(&gpus, 1);
	return (size_t)gpus;
}

/* A GPU is hundreds of times faster than a core, and is at its best on few, large blocks, so GPUs work alone
 * unless the user has asked for blocks or for other devices. A task holds two blocks, so each worker needs
 * two. */
static void choose_blocks(struct system *system, size_t asked)
{
	size_t count = system->bodies->count;
	size_t workers = app_workers(false);
	size_t gpus = count_gpus();
	size_t blocks = asked;
	system->where = STARPU_CPU | STARPU_CUDA | STARPU_OPENCL;
	if (!asked && gpus && gpus + app_workers(true) == workers) {
		if (starpu_worker_get_count() > starpu_cpu_worker_get_count())
			system->where = STARPU_CUDA | STARPU_OPENCL;
		blocks = gpus == 1 ? 1 : clamp(2 * gpus, 1, count / LEAST_GPU_BLOCK);
	} else if (!asked) {
		/* Short tasks even out unequal workers, but their number grows as the square of the blocks.
		 */
		size_t busy = workers == 1 ? 1 : clamp(4 * workers, 1, count / LEAST_CPU_BLOCK);
		blocks = clamp(count / USUAL_CPU_BLOCK, busy, MOST_CPU_BLOCKS);
	}
	system->block_count =
		clamp(blocks, divide_up(count, NBODY_MOST_IN_BLOCK), divide_up(count, NBODY_CHUNK));
}

static void *add_vector(struct system *system, int owner, starpu_data_handle_t *handle, size_t count,
			size_t size)
{
	char *home = system->memory + system->memory_used;
	system->memory_used += divide_up(count * size, ALIGNMENT) * ALIGNMENT;
	starpu_vector_data_register(handle, STARPU_MAIN_RAM, (uintptr_t)home, (uint32_t)count, size);
	app_spread(*handle, owner);
	return home;
}

static void add_block(struct system *system, struct block *block)
{
	size_t slots = divide_up(block->count, NBODY_PADDING) * NBODY_PADDING;
	size_t number = nbody_force_size(system->method.precision);
	size_t body_size = nbody_body_size(system->method.precision);
	void *state = add_vector(system, block->owner, &block->state, block->count, body_size);
	struct nbody_census *census =
		add_vector(system, block->owner, &block->sources, NBODY_SOURCE_AT(slots), number);
	add_vector(system, block->owner, &block->sums, NBODY_SUM_AT(slots), number);
	for (size_t frame = 0; frame < FRAMES; frame++)
		add_vector(system, block->owner, &block->frames[frame], block->count, body_size);

	if (app_ranks > 1)
		partial_sums_allow(block->sums);

	census->due = NBODY_NEVER;
	struct units inverse = {1 / system->units.mass, 1 / system->units.length, 1 / system->units.time};
	/* Hermite's criterion needs a step to judge by. So all start with a very short one, and double it. */
	double first_step = 0x1p-18 * fmin(1, system->physics.interval * inverse.time);
	for (size_t i = 0; i < block->count; i++) {
		struct nbody_body body = system->bodies->body[block->first + i];
		rescale(&body, inverse);
		nbody_pack(state, i, &body, first_step);
	}
}

static void add_blocks(struct system *system)
{
	size_t count = system->bodies->count;
	size_t chunks = divide_up(count, NBODY_CHUNK);
	size_t slots = count + system->block_count * (NBODY_PADDING + NBODY_CENSUS_SIZE);
	size_t slot_size =
		(1 + FRAMES) * nbody_body_size(system->method.precision) +
		(NBODY_SOURCE_FIELDS + NBODY_SUM_FIELDS) * nbody_force_size(system->method.precision);
	system->memory_size = slots * slot_size;
	if (starpu_malloc((void **)&system->memory, system->memory_size) != 0)
		app_fatal("there is not enough memory for %zu bodies", count);
	memset(system->memory, 0, system->memory_size);
	system->memory_used = -(uintptr_t)system->memory % ALIGNMENT;

	struct nbody_clock *clock = add_vector(system, 0, &system->clock, 1, sizeof *clock);
	clock->now = NBODY_NEVER;
	system->clock_home = clock;
	starpu_void_data_register(&system->desk);
	app_spread(system->desk, 0);
	system->blocks = app_calloc(system->block_count, sizeof *system->blocks);
	for (size_t b = 0; b < system->block_count; b++) {
		struct block *block = &system->blocks[b];
		block->first = b * chunks / system->block_count * NBODY_CHUNK;
		block->count =
			clamp((b + 1) * chunks / system->block_count * NBODY_CHUNK, 0, count) - block->first;
		block->owner = (int)(b * (size_t)app_ranks / system->block_count);
		add_block(system, block);
	}
}

struct system *system_create(const struct settings *settings, struct bodies *bodies)
{
	struct system *system = app_calloc(1, sizeof *system);
	system->physics = settings->physics;
	system->method = settings_method(settings);
	system->units = units_for(bodies, settings->physics.softening);
	system->bodies = bodies;
	choose_blocks(system, (size_t)settings->blocks);
	add_blocks(system);
	return system;
}

void system_destroy(struct system *system)
{
	app_wait_for_all();
	for (struct block *block = system->blocks; block < system->blocks + system->block_count; block++) {
		starpu_data_unregister_no_coherency(block->state);
		starpu_data_unregister_no_coherency(block->sources);
		starpu_data_unregister_no_coherency(block->sums);
		for (size_t frame = 0; frame < FRAMES; frame++)
			starpu_data_unregister_no_coherency(block->frames[frame]);
	}
	starpu_data_unregister_no_coherency(system->clock);
	starpu_data_unregister(system->desk);
	starpu_free_noflag(system->memory, system->memory_size);
	free(system->blocks);
	free(system);
}

size_t system_blocks(const struct system *system)
{
	return system->block_count;
}

/* Every task goes through here. `handles` are in the codelet's order; the task gets a copy of `argument`. */
static void submit(int rank, struct starpu_codelet *codelet, unsigned long long where,
		   const starpu_data_handle_t *handles, const void *argument, size_t size)
{
	struct starpu_data_descr accesses[STARPU_NMAXBUFS];
	bool partial = app_ranks > 1 && (codelet == &nbody_within || codelet == &nbody_between);
	for (int i = 0; i < codelet->nbuffers; i++)
		accesses[i] = (struct starpu_data_descr){handles[i], partial && (codelet->modes[i] & STARPU_W)
									     ? STARPU_MPI_REDUX
									     : codelet->modes[i]};
	void *copy = size && rank == app_rank ? memcpy(app_calloc(1, size), argument, size) : NULL;
	int status = app_task_insert(codelet, STARPU_EXECUTE_ON_NODE, rank, STARPU_DATA_MODE_ARRAY, accesses,
				     codelet->nbuffers, STARPU_CL_ARGS, copy, size, STARPU_EXECUTE_WHERE,
				     where, 0);
	if (status != 0)
		app_fatal("no worker can run %s: %s", codelet->name, strerror(-status));
}

void system_move(struct system *system, unsigned actions, double dt)
{
	struct nbody_move move = {actions, dt / system->units.time, system->physics.eta};
	for (struct block *block = system->blocks; block < system->blocks + system->block_count; block++)
		submit(block->owner, &nbody_move, system->where,
		       (starpu_data_handle_t[]){block->state, block->sources, block->sums, system->clock},
		       &move, sizeof move);
}

/* Pairs of blocks go in the rounds of a tournament, so that those submitted together can run together. */
static void submit_forces(struct system *system, enum nbody_law law)
{
	size_t count = system->block_count;
	for (size_t round = 0; round < count; round++) {
		for (size_t i = 0; i < count; i++) {
			const struct block *a = &system->blocks[i];
			const struct block *b = &system->blocks[(round + count - i) % count];
			if (b < a)
				continue;
			struct nbody_forces forces = {law,
						      {(unsigned)a->count, (unsigned)b->count},
						      system->physics.softening / system->units.length};
			submit(round % 2 ? a->owner : b->owner, a == b ? &nbody_within : &nbody_between,
			       system->where,
			       (starpu_data_handle_t[]){a->sources, a->sums, b->sources, b->sums}, &forces,
			       sizeof forces);
		}
	}
}

void system_forces(struct system *system)
{
	submit_forces(system, system->method.law);
}

void system_prime(struct system *system)
{
	system_move(system, NBODY_PUBLISH, 0);
	system_forces(system);
	system_move(system, NBODY_KICK, 0);
}

void system_tick(struct system *system)
{
	for (size_t b = 0; b < system->block_count; b++) {
		struct nbody_tick tick = {.first = b == 0};
		submit(system->blocks[b].owner, &nbody_tick, system->where,
		       (starpu_data_handle_t[]){system->blocks[b].sources, system->clock}, &tick,
		       sizeof tick);
	}
}

struct nbody_clock system_clock(struct system *system)
{
	app_broadcast(system->clock);
	starpu_data_acquire(system->clock, STARPU_R);
	struct nbody_clock clock = *system->clock_home;
	starpu_data_release(system->clock);
	return clock;
}

struct collection {
	const struct system *system;
	const struct block *block;
};

struct observation {
	void (*observer)(void *note);
	max_align_t note[];
};

static void collect(const struct collection *collection, const void *frame)
{
	const struct block *block = collection->block;
	struct nbody_body *bodies = &collection->system->bodies->body[block->first];
	for (size_t i = 0; i < block->count; i++) {
		nbody_unpack(frame, i, &bodies[i]);
		rescale(&bodies[i], collection->system->units);
	}
}

static void run_collect(void *buffers[], void *argument)
{
	app_count_task();
	collect(argument, (const void *)STARPU_VECTOR_GET_PTR(buffers[0]));
}

static void run_observe(void *buffers[], void *argument)
{
	(void)buffers;
	struct observation *observation = argument;
	app_count_task();
	observation->observer(observation->note);
}

static struct starpu_codelet collect_codelet = {
	.name = "nbody_collect",
	.cpu_funcs = {run_collect},
	.nbuffers = 2,
	.modes = {STARPU_R, STARPU_RW},
};

static struct starpu_codelet observe_codelet = {
	.name = "nbody_observe",
	.cpu_funcs = {run_observe},
	.nbuffers = 1,
	.modes = {STARPU_RW},
};

/* Without CPU workers, the program's own thread does their part. */
static void bring_home(struct system *system, const struct block *block, starpu_data_handle_t frame)
{
	struct collection collection = {system, block};
	if (starpu_cpu_worker_get_count()) {
		submit(0, &collect_codelet, STARPU_CPU, (starpu_data_handle_t[]){frame, system->desk},
		       &collection, sizeof collection);
		return;
	}
	starpu_data_acquire(frame, STARPU_R);
	collect(&collection, starpu_data_get_local_ptr(frame));
	starpu_data_release(frame);
}

void system_observe(struct system *system, void (*observer)(void *note), const void *note, size_t size)
{
	size_t frame = system->observations++ % FRAMES;
	system_move(system, NBODY_PUBLISH, 0);
	submit_forces(system, NBODY_POTENTIAL);
	for (struct block *block = system->blocks; block < system->blocks + system->block_count; block++) {
		submit(block->owner, &nbody_capture, system->where,
		       (starpu_data_handle_t[]){block->state, block->sums, block->frames[frame]}, NULL, 0);
		bring_home(system, block, block->frames[frame]);
	}
	struct observation *observation = app_calloc(1, sizeof *observation + size);
	observation->observer = observer;
	memcpy(observation->note, note, size);
	if (starpu_cpu_worker_get_count())
		submit(0, &observe_codelet, STARPU_CPU, &system->desk, observation,
		       sizeof *observation + size);
	else
		observer(observation->note);
	free(observation);
}
