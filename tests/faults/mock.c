#include "tests/faults/mock.h"

#include "drivers/driver.h"
#include "tests/support/process.h"
#include <malloc.h>
#include <pthread.h>
#include <starpu.h>
#include <stdlib.h>
#include <string.h>

enum { DEVICES = 2, PIECE = 4096 };

struct event {
	struct stream *stream;
	uint64_t position;
};

/* A kernel, a copy, or else a wait. */
struct command {
	struct link link;
	void (*kernel)(const void *argument);
	struct copy copy;
	struct event awaited;
	size_t size;
	_Alignas(16) char argument[];
};

struct stream {
	struct list commands;
	uint64_t enqueued, done;
};

static struct {
	pthread_mutex_t lock;
	enum fault fault;
	unsigned countdown;
	atomic_bool fired, broken[DEVICES];
	atomic_int held;
	double time;
} mock = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Where this thread's kernels go during a capture. Their order then stands for all events. */
static _Thread_local struct list *capturing;

/* Under the lock. */
static bool is_due(const struct device *device, enum fault fault)
{
	if (device->devid != 0 || fault != mock.fault)
		return false;
	mock.fired = mock.fired || mock.countdown-- == 0;
	return mock.fired;
}

static bool strikes(const struct device *device, enum fault fault)
{
	pthread_mutex_lock(&mock.lock);
	bool due = is_due(device, fault);
	pthread_mutex_unlock(&mock.lock);
	return due;
}

static bool works(struct device *device, enum fault fault)
{
	if (!strikes(device, fault))
		return true;
	mock.broken[device->devid] = true;
	device_fail(device, "the injected fault");
	return false;
}

/* The library never calls memalign, so the test of its allocations leaves that alone. */
static void *hold(size_t size)
{
	enum { ALIGNMENT = 256 };
	mock.held++;
	return memset(or_die(memalign(ALIGNMENT, size)), 0, size);
}

static void let_go(void *object)
{
	mock.held--;
	free(object);
}

static void enqueue(struct lane *lane, struct command command, const void *argument, size_t size)
{
	struct stream *stream = lane->stream;
	struct command *kept = hold(sizeof command + size);
	*kept = command;
	kept->size = size;
	if (size)
		memcpy(kept->argument, argument, size);
	if (capturing) {
		list_append(capturing, &kept->link);
		return;
	}
	pthread_mutex_lock(&mock.lock);
	list_append(&stream->commands, &kept->link);
	stream->enqueued++;
	pthread_mutex_unlock(&mock.lock);
}

/* A handle and its child that are both only read may each be copied home, over memory that the other's
 * readers are using. That changes no byte, so ThreadSanitizer is shown only the writes that do. */
static void transfer(const struct copy *copy)
{
	for (size_t row = 0; row < copy->rows; row++) {
		char *to = (char *)copy->to.base + copy->to.offset + row * copy->to.pitch;
		const char *from = (char *)copy->from.base + copy->from.offset + row * copy->from.pitch;
		for (size_t at = 0; at < copy->width; at += PIECE) {
			size_t size = copy->width - at < PIECE ? copy->width - at : PIECE;
			if (memcmp(to + at, from + at, size) != 0)
				memcpy(to + at, from + at, size);
		}
	}
}

/* Under the lock. Runs the first command of the stream, or of the one that it waits for. */
static void step(const struct device *device, struct stream *stream)
{
	if (!stream->commands.first)
		return;
	struct command *first = container_of(stream->commands.first, struct command, link);
	if (first->awaited.stream && first->awaited.stream->done < first->awaited.position) {
		step(device, first->awaited.stream);
		return;
	}
	if (!first->awaited.stream && is_due(device, first->kernel ? FAULT_KERNEL : FAULT_TRANSFER))
		mock.broken[device->devid] = true;
	if (first->kernel && !mock.broken[device->devid])
		first->kernel(first->argument);
	else if (!mock.broken[device->devid])
		transfer(&first->copy);
	list_remove(&stream->commands, &first->link);
	stream->done++;
	let_go(first);
}

static unsigned count(void)
{
	return DEVICES;
}

static bool describe(struct device *device)
{
	snprintf(device->name, sizeof device->name, "mock");
	device->memory = 1 << 30;
	device->speed = 1;
	device->is_cpu = true;
	return works(device, FAULT_DESCRIBE);
}

static bool open_device(struct device *device)
{
	return works(device, FAULT_OPEN);
}

static void adopt_thread(struct device *device)
{
	works(device, FAULT_ADOPT_THREAD);
}

static uintptr_t allocate(struct device *device, size_t size)
{
	return !strikes(device, FAULT_NO_ROOM) && works(device, FAULT_ALLOCATE) ? (uintptr_t)hold(size) : 0;
}

static void release(struct device *device, uintptr_t base)
{
	works(device, FAULT_RELEASE);
	let_go((void *)base);
}

static void *create_stream(struct lane *lane)
{
	return works(lane->device, FAULT_CREATE_STREAM) ? hold(sizeof(struct stream)) : NULL;
}

/* A task that never started may have left waits behind. */
static void destroy_stream(struct lane *lane)
{
	for (struct link *link = ((struct stream *)lane->stream)->commands.first, *next; link; link = next) {
		next = link->next;
		struct command *command = container_of(link, struct command, link);
		if (command->awaited.stream)
			let_go(command);
	}
	let_go(lane->stream);
}

static void drain(struct lane *lane)
{
	struct stream *stream = lane->stream;
	pthread_mutex_lock(&mock.lock);
	while (stream->commands.first)
		step(lane->device, stream);
	pthread_mutex_unlock(&mock.lock);
}

static void copy_any(struct lane *lane, const struct copy *copy)
{
	if (works(lane->device, FAULT_COPY))
		enqueue(lane, (struct command){.copy = *copy}, NULL, 0);
}

static bool reaches(struct device *device, struct device *source)
{
	return device != source;
}

static void record(struct lane *lane, void **event, bool timed)
{
	(void)timed;
	if (capturing || !works(lane->device, FAULT_RECORD))
		return;
	struct stream *stream = lane->stream;
	struct event *own = *event = *event ? *event : hold(sizeof *own);
	pthread_mutex_lock(&mock.lock);
	*own = (struct event){stream, stream->enqueued};
	pthread_mutex_unlock(&mock.lock);
}

static void follow(struct lane *lane, void *event)
{
	if (!capturing && works(lane->device, FAULT_FOLLOW))
		enqueue(lane, (struct command){.awaited = *(struct event *)event}, NULL, 0);
}

static bool completed(struct lane *lane, void *event)
{
	const struct event *own = event;
	pthread_mutex_lock(&mock.lock);
	bool done = own->stream->done >= own->position;
	step(lane->device, own->stream);
	pthread_mutex_unlock(&mock.lock);
	if (works(lane->device, FAULT_COMPLETED) && !mock.broken[lane->device->devid])
		return done;
	device_fail(lane->device, "the injected fault");
	return false;
}

static double elapsed(struct lane *lane, void *start, void *end)
{
	(void)start;
	(void)end;
	return strikes(lane->device, FAULT_ELAPSED) ? -1 : mock.time;
}

static void destroy_event(struct lane *lane, void *event)
{
	(void)lane;
	let_go(event);
}

static bool begin_capture(struct lane *lane)
{
	return !strikes(lane->device, FAULT_BEGIN_CAPTURE) && (capturing = hold(sizeof *capturing));
}

static void destroy_graph(struct device *device, void *graph)
{
	(void)device;
	for (struct link *link = ((struct list *)graph)->first, *next; link; link = next) {
		next = link->next;
		let_go(container_of(link, struct command, link));
	}
	let_go(graph);
}

static void *end_capture(struct lane *lane)
{
	struct list *graph = capturing;
	capturing = NULL;
	if (!strikes(lane->device, FAULT_END_CAPTURE))
		return graph;
	destroy_graph(lane->device, graph);
	return NULL;
}

static void launch_graph(struct lane *lane, void *graph)
{
	if (!works(lane->device, FAULT_LAUNCH_GRAPH))
		return;
	for (struct link *link = ((struct list *)graph)->first; link; link = link->next) {
		const struct command *command = container_of(link, struct command, link);
		enqueue(lane, *command, command->argument, command->size);
	}
}

static const struct driver driver = {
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
	.adopt_thread = adopt_thread,
	.allocate = allocate,
	.release = release,
	.create_stream = create_stream,
	.destroy_stream = destroy_stream,
	.drain = drain,
	.copy = copy_any,
	.reaches = reaches,
	.record = record,
	.follow = follow,
	.completed = completed,
	.elapsed = elapsed,
	.destroy_event = destroy_event,
	.begin_capture = begin_capture,
	.end_capture = end_capture,
	.launch_graph = launch_graph,
	.destroy_graph = destroy_graph,
};

void mock_install(enum fault fault, unsigned nth)
{
	mock.fault = fault;
	mock.countdown = nth;
	mock.time = 20;
	mock.fired = mock.broken[0] = mock.broken[1] = false;
	drivers[0] = &driver;
	drivers[1] = NULL;
}

void mock_start(const char *settings)
{
	set_variables("STARPU_NCPU=2;STARPU_NCUDA=1;STARPU_PERF_MODEL_DIR=/dev/null/none;STARPU_SILENT=1");
	set_variables(settings);
	mock_install(FAULT_COUNT, 0);
	require(starpu_init(NULL) == 0, "starpu_init failed");
}

void mock_set_time(double microseconds)
{
	mock.time = microseconds;
}

bool mock_has_fired(void)
{
	return mock.fired;
}

void mock_break(void)
{
	mock.broken[this_lane->device->devid] = true;
}

void mock_launch(void (*kernel)(const void *argument), const void *argument, size_t size)
{
	enqueue(this_lane, (struct command){.kernel = kernel}, argument, size);
}

bool mock_is_clean(void)
{
	return mock.held == 0;
}
