#include "worker/stretch.h"

#include "graph/task.h"
#include "worker/escape.h"
#include <orrery.h>
#include <search.h>
#include <string.h>

/* A stretch needs all its data on the device at once, so it keeps to a share of the memory. */
enum { MEMORY_SHARE = 4, LONGEST_STRETCH = 1 << 14, NO_LANE = -1 };

/* One of the distinct handles of a stretch. */
struct member {
	handle_t *handle; /* first, as the key of the tree */
	unsigned index, mode;
	int writer; /* while capturing: the lane of its last write, and those of the reads since */
	unsigned readers;
};

struct captured {
	void *graph;
	unsigned char *interfaces; /* as they were when it was captured */
};

struct stretch {
	struct starpu_codelet codelet;
	struct job *const *tasks;
	size_t length;
	void *members; /* a search tree */
	unsigned member_count;
	size_t bytes, interface_bytes;
	struct job *pattern;
	pthread_mutex_t lock;
	struct captured captured[STARPU_MAXNODES];
};

static int by_handle(const void *left, const void *right)
{
	uintptr_t a = (uintptr_t)((const struct member *)left)->handle;
	uintptr_t b = (uintptr_t)((const struct member *)right)->handle;
	return (a > b) - (a < b);
}

static struct member *member_of(const struct stretch *stretch, handle_t *handle)
{
	struct member **found = tfind(&(struct member){.handle = handle}, &stretch->members, by_handle);
	return found ? *found : NULL;
}

/* The worker's lanes during a capture. */
struct weave {
	struct lane *lanes;
	unsigned count, turn;
	void *event;
	unsigned
		behind[LANES_PER_WORKER]; /* for each lane, the others whose latest work it already follows */
};

static void follow_lanes(struct weave *weave, unsigned lane, uint32_t others)
{
	const struct driver *driver = weave->lanes->device->driver;
	for (uint32_t rest = others & ~weave->behind[lane] & ~(1U << lane); rest;) {
		driver->record(&weave->lanes[take_bit(&rest)], &weave->event, false);
		driver->follow(&weave->lanes[lane], weave->event);
	}
	weave->behind[lane] |= others;
}

/* A task continues the lane that last wrote what it updates, if there is one. */
static unsigned weave_in(const struct stretch *stretch, struct weave *weave, const struct job *task)
{
	bool concurrent = task->cl->cuda_flags[0] & ORRERY_CUDA_CONCURRENT;
	int chosen = concurrent ? NO_LANE : 0;
	uint32_t before = 0;
	for (const struct access *access = task->accesses; access < task->accesses + task->count; access++) {
		const struct member *member = member_of(stretch, access->handle);
		before |= (member->writer == NO_LANE ? 0 : 1U << member->writer) |
			  (access->mode & STARPU_W ? member->readers : 0);
		chosen = chosen == NO_LANE && (access->mode & STARPU_W) ? member->writer : chosen;
	}
	weave->turn = weave->turn < weave->count ? weave->turn : 0;
	unsigned lane = chosen == NO_LANE ? weave->turn++ : (unsigned)chosen;
	follow_lanes(weave, lane, before);
	for (unsigned other = 0; other < weave->count; other++)
		weave->behind[other] &= ~(1U << lane);
	for (const struct access *access = task->accesses; access < task->accesses + task->count; access++) {
		struct member *member = member_of(stretch, access->handle);
		member->writer = access->mode & STARPU_W ? (int)lane : member->writer;
		member->readers = access->mode & STARPU_W ? 0 : member->readers | 1U << lane;
	}
	return lane;
}

static void call_codelet(const struct stretch *stretch, struct job *task, void **all_buffers)
{
	void *buffers[STARPU_NMAXBUFS];
	for (unsigned i = 0; i < task->count; i++)
		buffers[i] = all_buffers[member_of(stretch, task->accesses[i].handle)->index];
	escape_guard(task->cl->cuda_funcs[0], buffers, job_argument(task));
}

/* Other threads record an event on a lane only to mark its operations, so they leave alone lanes that are
 * marked. */
static void *capture(const struct stretch *stretch, void **buffers)
{
	struct lane *origin = this_lane;
	const struct driver *driver = origin->device->driver;
	struct weave weave = {.lanes = origin, .count = origin->device->lanes_per_worker};
	for (unsigned i = 0; i < stretch->member_count; i++) {
		struct member *member = member_of(stretch, stretch->pattern->accesses[i].handle);
		member->writer = NO_LANE;
		member->readers = 0;
	}
	for (unsigned lane = 0; lane < weave.count; lane++)
		fence_mark(lane_end(&weave.lanes[lane]));
	if (!driver->begin_capture(origin))
		return NULL;
	for (unsigned lane = 1; lane < weave.count; lane++)
		follow_lanes(&weave, lane, 1);
	for (size_t i = 0; i < stretch->length && !worker_self()->failure; i++) {
		this_lane = &weave.lanes[weave_in(stretch, &weave, stretch->tasks[i])];
		call_codelet(stretch, stretch->tasks[i], buffers);
	}
	this_lane = origin;
	follow_lanes(&weave, 0, (1U << weave.count) - 1);
	void *graph = driver->end_capture(origin);
	if (weave.event)
		driver->destroy_event(origin, weave.event);
	if (!graph || !worker_self()->failure)
		return graph;
	/* It lacks the work of the codelet that failed, and of those after it. */
	driver->destroy_graph(origin->device, graph);
	return NULL;
}

/* Brings the remembered interfaces up to date, and returns whether they were. */
static bool is_unmoved(const struct stretch *stretch, struct captured *captured, void **buffers)
{
	if (!captured->interfaces)
		captured->interfaces = or_die(calloc(stretch->interface_bytes + 1, 1));
	bool same = true;
	unsigned char *remembered = captured->interfaces;
	for (unsigned i = 0; i < stretch->member_count; i++) {
		size_t size = stretch->pattern->accesses[i].handle->ops->interface_size;
		if (memcmp(remembered, buffers[i], size) != 0) {
			memcpy(remembered, buffers[i], size);
			same = false;
		}
		remembered += size;
	}
	return same;
}

static void run(void **buffers, void *arg)
{
	struct stretch *stretch = *(struct stretch **)arg;
	struct device *device = this_lane->device;
	struct captured *captured = &stretch->captured[device->node];
	pthread_mutex_lock(&stretch->lock);
	if (!is_unmoved(stretch, captured, buffers) || !captured->graph) {
		if (captured->graph)
			device->driver->destroy_graph(device, captured->graph);
		captured->graph = capture(stretch, buffers);
	}
	if (captured->graph)
		device->driver->launch_graph(this_lane, captured->graph);
	else if (!worker_self()->failure)
		orrery_task_fail(
			"a codelet with ORRERY_CUDA_CAPTURABLE did something that CUDA cannot capture");
	pthread_mutex_unlock(&stretch->lock);
}

static bool has_plain_data(const struct job *task)
{
	for (const struct access *access = task->accesses; access < task->accesses + task->count; access++)
		if (access->flags || access->handle->is_void || submission_quirks(access->handle))
			return false;
	return task->count <= STARPU_NMAXBUFS && !(task->flags & JOB_INDIRECT);
}

/* The nodes on which every worker could capture the task. */
static uint32_t capturing_nodes(struct job *job)
{
	const unsigned needed = STARPU_CUDA_ASYNC | ORRERY_CUDA_CAPTURABLE;
	const struct starpu_task *task = job->task;
	if (!job->nodes || (codelet_flags(job->cl, STARPU_CUDA_WORKER, 0) & needed) != needed ||
	    job->cl->callback_func || job->context || !has_plain_data(job) ||
	    (task && (task->callback_func || task->epilogue_callback_func || task->prologue_callback_func ||
		      task->prologue_callback_pop_func)))
		return 0;
	uint32_t set = machine_nodes_where(kind_mask(STARPU_CUDA_WORKER));
	for (unsigned worker = 0; worker < machine.worker_count; worker++) {
		unsigned node = machine.workers[worker].node;
		if ((set & node_bit(node)) &&
		    !(nodes[node].device->driver->begin_capture && sched_can_run_as(job, worker, 0)))
			set &= ~node_bit(node);
	}
	return set;
}

static bool fits(const struct stretch *stretch, const struct job *task, uint32_t set)
{
	size_t bytes = stretch->bytes;
	for (unsigned i = 0; i < task->count; i++)
		bytes += member_of(stretch, task->accesses[i].handle) ? 0 : task->accesses[i].handle->size;
	while (set)
		if (bytes > nodes[take_bit(&set)].limit / MEMORY_SHARE)
			return false;
	return true;
}

/* The stretch reads a handle only if its first task to use the handle does. */
static void add_members(struct stretch *stretch, const struct job *task)
{
	unsigned known = stretch->member_count;
	for (const struct access *access = task->accesses; access < task->accesses + task->count; access++) {
		struct member *member = member_of(stretch, access->handle);
		if (!member) {
			member = or_die(malloc(sizeof *member));
			*member = (struct member){.handle = access->handle, .index = stretch->member_count++};
			or_die(tsearch(member, &stretch->members, by_handle));
			stretch->bytes += access->handle->size;
			stretch->interface_bytes += access->handle->ops->interface_size;
		}
		member->mode |= access->mode & (member->index >= known ? STARPU_RW : STARPU_W);
	}
}

static void make_pattern(struct stretch *stretch, uint32_t set)
{
	stretch->codelet = (struct starpu_codelet){.cuda_funcs = {run},
						   .cuda_flags = {STARPU_CUDA_ASYNC},
						   .nbuffers = STARPU_VARIABLE_NBUFFERS,
						   .name = "recorded graph"};
	struct job *job =
		or_die(job_create(&stretch->codelet, stretch->member_count, sizeof(struct stretch *)));
	job->nodes = set;
	job->priority = stretch->tasks[0]->priority;
	*(struct stretch **)job_inline_arg(job) = stretch;
	for (size_t i = 0; i < stretch->length; i++)
		for (unsigned k = 0; k < stretch->tasks[i]->count; k++) {
			const struct member *member =
				member_of(stretch, stretch->tasks[i]->accesses[k].handle);
			job->accesses[member->index] =
				(struct access){member->handle, 0, (uint16_t)member->mode, 0, ACCESS_LOCAL};
		}
	stretch->pattern = job;
}

struct stretch *stretch_create(struct job *const *patterns, size_t count)
{
	if (count < 2 || !capturing_nodes(patterns[0]))
		return NULL;
	struct stretch *stretch = or_die(calloc(1, sizeof *stretch));
	stretch->tasks = patterns;
	pthread_mutex_init(&stretch->lock, NULL);
	uint32_t set = UINT32_MAX;
	for (; stretch->length < count && stretch->length < LONGEST_STRETCH; stretch->length++) {
		struct job *task = patterns[stretch->length];
		uint32_t common = set & capturing_nodes(task);
		if (!common || !fits(stretch, task, common))
			break;
		set = common;
		add_members(stretch, task);
	}
	if (stretch->length < 2) {
		stretch_destroy(stretch);
		return NULL;
	}
	make_pattern(stretch, set);
	return stretch;
}

void stretch_destroy(struct stretch *stretch)
{
	for (unsigned node = 0; node < node_count; node++) {
		if (stretch->captured[node].graph)
			nodes[node].device->driver->destroy_graph(nodes[node].device,
								  stretch->captured[node].graph);
		free(stretch->captured[node].interfaces);
	}
	if (stretch->pattern)
		job_free(stretch->pattern);
	tdestroy(stretch->members, free);
	pthread_mutex_destroy(&stretch->lock);
	free(stretch);
}

size_t stretch_length(const struct stretch *stretch)
{
	return stretch->length;
}

const struct job *stretch_pattern(const struct stretch *stretch)
{
	return nodes_without_failed(stretch->pattern->nodes) ? stretch->pattern : NULL;
}
