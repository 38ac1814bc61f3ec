#include "tests/sim/simulator.h"

#include "graph/progress.h"
#include "worker/runtime.h"
#include "worker/worker.h"
#include <string.h>

enum engine { COMPUTE, COPY_IN, COPY_OUT, ENGINES, RECORD = ENGINES, WAIT };

struct event {
	double time; /* infinite until it is reached */
	struct event *older;
};

struct command {
	struct link link;
	enum engine engine;
	double enqueued, length, end; /* `end` is 0 until it starts */
	struct event *event;
};

struct stream {
	struct list commands;
};

static struct {
	struct sim_machine machine;
	struct sim_totals totals;
	char *settings;
	double now, run_start;
	double thread_time[STARPU_NMAXWORKERS]; /* when each worker's thread is next free */
	double engine_time[SIM_MOST_GPUS][ENGINES];
	uintptr_t next_address;
	struct event *events;
} sim;

static void enqueue(struct lane *lane, enum engine engine, double length, struct event *event)
{
	struct command *command = or_die(malloc(sizeof *command));
	double enqueued = sim.now;
	if (this_worker != NO_WORKER) {
		double *thread = &sim.thread_time[this_worker];
		enqueued = *thread =
			fmax(*thread, sim.now) + (engine < ENGINES ? sim.machine.launch_time : 0);
	}
	*command = (struct command){.engine = engine, .enqueued = enqueued, .length = length, .event = event};
	list_append(&((struct stream *)lane->stream)->commands, &command->link);
}

void sim_launch(double length)
{
	unsigned gpu = (unsigned)this_lane->device->devid;
	bool cold = gpu + 1 == sim.machine.gpu_count && sim.machine.slow_starts;
	sim.machine.slow_starts -= cold;
	sim.totals.kernels[gpu]++;
	enqueue(this_lane, COMPUTE, length * fmax(1, sim.machine.slowness[gpu]) * (cold ? 500 : 1), NULL);
}

static unsigned count(void)
{
	return sim.machine.gpu_count;
}

static bool describe(struct device *device)
{
	snprintf(device->name, sizeof device->name, "simulated, 1/%g",
		 fmax(1, sim.machine.slowness[device->devid]));
	device->memory = (size_t)80 << 30;
	device->speed = 1000;
	return true;
}

static bool open_device(struct device *device)
{
	return device->devid < SIM_MOST_GPUS;
}

static uintptr_t allocate(struct device *device, size_t size)
{
	(void)device;
	return (sim.next_address += size) - size;
}

static void release(struct device *device, uintptr_t base)
{
	(void)device;
	(void)base;
}

static void *create_stream(struct lane *lane)
{
	(void)lane;
	return or_die(calloc(1, sizeof(struct stream)));
}

static void destroy_stream(struct lane *lane)
{
	free(lane->stream);
}

static void copy_any(struct lane *lane, const struct copy *copy)
{
	enum { LATENCY = 5 };
	size_t size = copy->width * copy->rows;
	double rate = copy->from.device && copy->to.device ? sim.machine.peer_rate : sim.machine.host_rate;
	sim.totals.bytes_copied += size;
	enqueue(lane, copy->to.device ? COPY_IN : COPY_OUT, LATENCY + (double)size / rate, NULL);
}

static bool reaches(struct device *device, struct device *source)
{
	return device != source && sim.machine.peer_rate > 0;
}

/* Each record makes a new event, since a wait that is still enqueued refers to the old one. */
static void record(struct lane *lane, void **event, bool timed)
{
	(void)timed;
	struct event *fresh = or_die(malloc(sizeof *fresh));
	*fresh = (struct event){INFINITY, sim.events};
	*event = sim.events = fresh;
	enqueue(lane, RECORD, 0, fresh);
}

static void follow(struct lane *lane, void *event)
{
	enqueue(lane, WAIT, 0, event);
}

static bool completed(struct lane *lane, void *event)
{
	(void)lane;
	return ((struct event *)event)->time <= sim.now;
}

static double elapsed(struct lane *lane, void *start, void *end)
{
	(void)lane;
	return ((struct event *)end)->time - ((struct event *)start)->time;
}

static void destroy_event(struct lane *lane, void *event)
{
	(void)lane;
	(void)event;
}

static const struct driver simulated = {
	.kind = STARPU_CUDA_WORKER,
	.node_kind = STARPU_CUDA_RAM,
	.addressable = true,
	.concurrent = true,
	.count_setting = SETTING_NCUDA,
	.ids_setting = SETTING_WORKERS_CUDAID,
	.limit_setting = SETTING_LIMIT_CUDA_MEM,
	.pipeline_setting = SETTING_CUDA_PIPELINE,
	.count = count,
	.describe = describe,
	.open = open_device,
	.allocate = allocate,
	.release = release,
	.create_stream = create_stream,
	.destroy_stream = destroy_stream,
	.copy = copy_any,
	.reaches = reaches,
	.record = record,
	.follow = follow,
	.completed = completed,
	.elapsed = elapsed,
	.destroy_event = destroy_event,
};

/* Moves a stream as far as the present allows. Returns when it could next move by itself. */
static double advance(struct lane *lane, bool *moved)
{
	struct list *commands = &((struct stream *)lane->stream)->commands;
	while (commands->first) {
		struct command *first = container_of(commands->first, struct command, link);
		/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a freed command has left the list. */
		if (first->enqueued > sim.now)
			return first->enqueued;
		if (first->engine == WAIT && first->event->time > sim.now)
			return INFINITY;
		if (first->engine == RECORD)
			first->event->time = sim.now;
		if (first->engine < ENGINES && first->end == 0) {
			double *engine = &sim.engine_time[lane->device->devid][first->engine];
			first->end = *engine = fmax(*engine, sim.now) + first->length;
		}
		if (first->end > sim.now)
			return first->end;
		list_remove(commands, &first->link);
		free(first);
		*moved = true;
	}
	return INFINITY;
}

static double step_worker(struct worker *worker, bool *moved)
{
	if (sim.thread_time[worker->id] > sim.now)
		return sim.thread_time[worker->id];
	this_worker = (int)worker->id;
	bool worked = device_step(worker);
	for (unsigned i = 0; !worked && i < worker->device->lane_count; i++)
		if (worker->device->lanes[i].worker == this_worker)
			fence_mark(lane_end(&worker->device->lanes[i]));
	this_worker = NO_WORKER;
	*moved |= worked;
	return INFINITY;
}

struct sim_totals sim_run(void)
{
	for (double next = sim.now; !isinf(next);) {
		bool moved = false;
		sim.now = next;
		next = INFINITY;
		for (unsigned id = 0; id < machine.worker_count; id++)
			next = fmin(next, step_worker(&workers[id], &moved));
		for (unsigned node = 1; node < node_count; node++)
			for (unsigned i = 0; i < nodes[node].device->lane_count; i++)
				next = fmin(next, advance(&nodes[node].device->lanes[i], &moved));
		job_retry_deferred();
		next = moved ? sim.now : next;
	}
	if (progress_unfinished())
		fatal("the simulation is stuck with %d tasks unfinished", starpu_task_nsubmitted());
	struct sim_totals totals = sim.totals;
	totals.time = sim.now - sim.run_start;
	sim.run_start = sim.now;
	sim.totals = (struct sim_totals){0};
	return totals;
}

static void apply_settings(bool on)
{
	char *copy = or_die(strdup(sim.settings));
	char *rest = copy;
	for (char *value = NULL; (value = strsep(&rest, ";"));) {
		const char *name = strsep(&value, "=");
		if (value && on)
			setenv(name, value, 1);
		else if (value)
			unsetenv(name);
	}
	free(copy);
}

void sim_start(const struct sim_machine *machine_to_be, const char *settings_to_hold)
{
	memset(&sim, 0, sizeof sim);
	sim.machine = *machine_to_be;
	sim.settings = or_die(strdup(settings_to_hold));
	sim.next_address = 1 << 20;
	drivers[0] = &simulated;
	drivers[1] = NULL;
	apply_settings(true);
	struct starpu_conf conf;
	starpu_conf_init(&conf);
	conf.ncpus = 0;
	if (runtime_open(&conf))
		fatal("the simulation cannot start");
}

void sim_stop(void)
{
	runtime_close(NULL);
	apply_settings(false);
	free(sim.settings);
	for (struct event *event = NULL; (event = sim.events); free(event))
		sim.events = event->older;
}
