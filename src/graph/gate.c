#include "graph/gate.h"

#include "graph/progress.h"
#include "trace/observe.h"
#include <inttypes.h>
#include <search.h>

/* A search for a cycle gives up after this many vertices; the stall report then shows it. */
enum { CYCLE_SEARCH = 1024 };

#define TAG_FORMAT "tag %" PRIu64 " (0x%" PRIx64 ")"

struct gate {
	int needed, arrived;
	struct heap held;
};

struct edge {
	struct vertex *target;
	bool at_end;
};

struct vertex {
	starpu_tag_t id; /* first, as the key of the tree of tags */
	uint64_t serial; /* for traces */
	bool is_tag, done;
	bool forgotten; /* its task or tag is gone */
	bool may_cycle; /* its task has started, or regenerates */
	unsigned users; /* its task or tag, edges to it, and submissions */
	unsigned unfinished, rounds;
	unsigned waiters; /* threads of the program's */
	struct gate start, end;
	struct edge *edges;
	unsigned edge_count, edge_capacity;
	struct link link;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static void *tags;
static struct list vertices;
static uint64_t serials;
static atomic_uint waiters;

static struct vertex *new_vertex(void)
{
	struct vertex *vertex = pool_allocate(sizeof *vertex);
	if (!vertex)
		return NULL;
	*vertex = (struct vertex){.serial = ++serials, .users = 1};
	list_append(&vertices, &vertex->link);
	return vertex;
}

static void unuse(struct vertex *vertex)
{
	if (--vertex->users)
		return;
	list_remove(&vertices, &vertex->link);
	pool_free(vertex, sizeof *vertex);
}

static void forget(void *gone)
{
	struct vertex *vertex = gone;
	for (unsigned i = 0; i < vertex->edge_count; i++)
		unuse(vertex->edges[i].target);
	free(vertex->edges);
	vertex->edges = NULL;
	vertex->edge_count = 0;
	vertex->forgotten = true;
	unuse(vertex);
}

/* This and try_tag_vertex return null if out of memory. */
static struct vertex *try_task_vertex(struct starpu_task *task)
{
	struct vertex *vertex = task->starpu_private ? NULL : new_vertex();
	if (vertex) {
		/* A task that was submitted without a vertex is unfinished or in its callback, or it would be
		 * gone. */
		vertex->may_cycle = task->orrery_job;
		vertex->done = task->orrery_job && task->status == STARPU_TASK_FINISHED;
		vertex->unfinished = task->orrery_job && !vertex->done ? 1 : 0;
		task->starpu_private = vertex;
	}
	return task->starpu_private;
}

static int by_id(const void *left, const void *right)
{
	starpu_tag_t a = *(const starpu_tag_t *)left;
	starpu_tag_t b = *(const starpu_tag_t *)right;
	return (a > b) - (a < b);
}

static struct vertex *try_tag_vertex(starpu_tag_t id)
{
	struct vertex **found = tfind(&id, &tags, by_id);
	if (found)
		return *found;
	struct vertex *vertex = new_vertex();
	if (!vertex)
		return NULL;
	vertex->id = id;
	vertex->is_tag = true;
	if (tsearch(vertex, &tags, by_id))
		return vertex;
	unuse(vertex);
	return NULL;
}

static struct vertex *task_vertex(struct starpu_task *task)
{
	return or_die(try_task_vertex(task));
}

static struct vertex *tag_vertex(starpu_tag_t id)
{
	return or_die(try_tag_vertex(id));
}

static bool pass(struct gate *gate)
{
	bool open = gate->arrived >= gate->needed;
	gate->arrived -= open ? gate->needed : 0;
	return open;
}

/* A job that the gate would now let through joins `freed`, and tries again when it is resumed. */
static void notify(struct gate *gate, struct heap *freed)
{
	if (++gate->arrived < gate->needed)
		return;
	for (struct heap_node *link = NULL; (link = heap_pop(&gate->held));)
		heap_push(freed, link, link->key);
}

static void unlock_and_resume(struct heap *freed)
{
	pthread_mutex_unlock(&lock);
	job_resume(heap_pop_until(freed, UINT64_MAX), NULL);
}

static void add_edge(struct vertex *source, struct vertex *target, bool at_end)
{
	if (source->edge_count == source->edge_capacity) {
		source->edge_capacity = 2 * source->edge_capacity + 2;
		source->edges =
			or_die(reallocarray(source->edges, source->edge_capacity, sizeof(struct edge)));
	}
	source->edges[source->edge_count++] = (struct edge){target, at_end};
	target->users++;
	struct gate *gate = at_end ? &target->end : &target->start;
	gate->needed++;
	gate->arrived += source->done;
	if (!at_end)
		observe_relation(TRACE_EDGE, target->serial, source->serial);
}

static bool leads_to(const struct vertex *from, const struct vertex *to, unsigned *budget)
{
	if (from->may_cycle)
		return false;
	for (unsigned i = 0; from != to && i < from->edge_count && *budget; i++) {
		--*budget;
		if (!from->edges[i].at_end && leads_to(from->edges[i].target, to, budget))
			return true;
	}
	return from == to;
}

void gate_link_tasks(struct starpu_task *task, struct starpu_task *before, bool at_end)
{
	pthread_mutex_lock(&lock);
	struct vertex *source = task_vertex(before);
	struct vertex *target = task_vertex(task);
	target->may_cycle |= task->regenerate;
	unsigned budget = source->start.needed ? CYCLE_SEARCH : 0;
	if (!at_end && leads_to(target, source, &budget)) {
		const char *name = task_name(task, task->cl);
		fatal("starpu_task_declare_deps: this closes a cycle of dependencies through task \"%s\"",
		      name ? name : "unnamed");
	}
	add_edge(source, target, at_end);
	pthread_mutex_unlock(&lock);
}

void gate_link_tags(starpu_tag_t id, starpu_tag_t before)
{
	pthread_mutex_lock(&lock);
	add_edge(tag_vertex(before), tag_vertex(id), false);
	pthread_mutex_unlock(&lock);
}

/* These count against the present round alone, so they are kept as a debt and not as edges. */
void gate_need_at_end(struct starpu_task *task, int count)
{
	pthread_mutex_lock(&lock);
	task_vertex(task)->end.arrived -= count;
	pthread_mutex_unlock(&lock);
}

void gate_notify_end(struct starpu_task *task)
{
	struct heap freed = {0};
	pthread_mutex_lock(&lock);
	notify(&task_vertex(task)->end, &freed);
	unlock_and_resume(&freed);
}

bool gate_submitted(struct job *job)
{
	struct starpu_task *task = job->task;
	pthread_mutex_lock(&lock);
	struct vertex *vertex = try_task_vertex(task);
	struct vertex *tag = task->use_tag ? try_tag_vertex(task->tag_id) : NULL;
	if (!vertex || (task->use_tag && !tag)) {
		pthread_mutex_unlock(&lock);
		return false;
	}
	vertex->done = false;
	vertex->unfinished++;
	if (tag)
		tag->done = false;
	if (vertex->start.needed || (tag && tag->start.needed))
		job->flags |= JOB_GATED;
	else
		vertex->may_cycle = true;
	task->status = STARPU_TASK_BLOCKED;
	task->orrery_job = job;
	pthread_mutex_unlock(&lock);
	return true;
}

bool gate_pass_start(struct job *job)
{
	struct starpu_task *task = job->task;
	pthread_mutex_lock(&lock);
	struct vertex *vertex = task->starpu_private;
	struct gate *own = &vertex->start;
	struct gate *tagged = task->use_tag ? &tag_vertex(task->tag_id)->start : NULL;
	struct gate *shut = own->arrived < own->needed ? own : tagged && !pass(tagged) ? tagged : NULL;
	if (shut) {
		heap_push(&shut->held, &job->link, job->number);
	} else {
		pass(own);
		vertex->may_cycle = true;
		job->flags &= (uint16_t)~JOB_GATED;
	}
	pthread_mutex_unlock(&lock);
	return !shut;
}

bool gate_pass_end(struct job *job)
{
	pthread_mutex_lock(&lock);
	struct gate *gate = &task_vertex(job->task)->end;
	bool open = pass(gate);
	job->stage = STAGE_ENDING;
	if (!open)
		heap_push(&gate->held, &job->link, job->number);
	pthread_mutex_unlock(&lock);
	return open;
}

/* Edges to what is gone are dropped here, so that a task that lives long does not collect them. */
static void complete(struct vertex *vertex, uint64_t job_number, struct heap *freed)
{
	observe_relation(TRACE_VERTEX, vertex->serial, job_number);
	unsigned kept = 0;
	for (unsigned i = 0; i < vertex->edge_count; i++) {
		struct edge edge = vertex->edges[i];
		notify(edge.at_end ? &edge.target->end : &edge.target->start, freed);
		if (edge.target->forgotten)
			unuse(edge.target);
		else
			vertex->edges[kept++] = edge;
	}
	vertex->edge_count = kept;
	vertex->done = true;
	vertex->rounds++;
	if (vertex->is_tag)
		pthread_cond_broadcast(&changed);
}

void *gate_complete(const struct job *job)
{
	struct starpu_task *task = job->task;
	struct heap freed = {0};
	pthread_mutex_lock(&lock);
	struct vertex *vertex = task_vertex(task);
	vertex->users++;
	task->status = STARPU_TASK_FINISHED;
	task->orrery_job = NULL;
	complete(vertex, job->number, &freed);
	if (task->use_tag)
		complete(tag_vertex(task->tag_id), job->number, &freed);
	unlock_and_resume(&freed);
	return vertex;
}

void gate_terminate(void *token)
{
	struct vertex *vertex = token;
	pthread_mutex_lock(&lock);
	vertex->unfinished--;
	unuse(vertex);
	progress_count_one();
	pthread_cond_broadcast(&changed);
	pthread_mutex_unlock(&lock);
}

static void wait_for_change(struct vertex *vertex)
{
	vertex->waiters++;
	atomic_fetch_add(&waiters, 1);
	atomic_fetch_add(&blocked_threads, 1);
	pthread_cond_wait(&changed, &lock);
	atomic_fetch_sub(&blocked_threads, 1);
	atomic_fetch_sub(&waiters, 1);
	vertex->waiters--;
}

bool gate_is_awaited(void)
{
	return atomic_load(&waiters);
}

bool gate_task_is_over(struct starpu_task *task)
{
	pthread_mutex_lock(&lock);
	const struct vertex *vertex = task->starpu_private;
	bool over = vertex && vertex->rounds && !vertex->unfinished;
	pthread_mutex_unlock(&lock);
	return over;
}

/* A task may be waited for before another thread, or a callback, has submitted it. */
void gate_wait_task(struct starpu_task *task)
{
	for (int64_t end = clock_now() + SPIN_TIME; !gate_task_is_over(task) && clock_now() < end;)
		clock_spin(MICROSECOND);
	pthread_mutex_lock(&lock);
	for (struct vertex *vertex = task_vertex(task); !vertex->rounds || vertex->unfinished;)
		wait_for_change(vertex);
	pthread_mutex_unlock(&lock);
}

/* The program may have seen the task's data or tag before the task's worker has quite done with it. */
void gate_forget_task(struct starpu_task *task)
{
	pthread_mutex_lock(&lock);
	struct vertex *vertex = task->starpu_private;
	while (vertex && vertex->unfinished && job_may_block() && !task->destroy)
		wait_for_change(vertex);
	if (vertex)
		forget(vertex);
	task->starpu_private = NULL;
	pthread_mutex_unlock(&lock);
}

void gate_wait_tag(starpu_tag_t id)
{
	pthread_mutex_lock(&lock);
	struct vertex *tag = tag_vertex(id);
	tag->users++;
	for (unsigned rounds = tag->rounds; !tag->done && tag->rounds == rounds;)
		wait_for_change(tag);
	unuse(tag);
	pthread_mutex_unlock(&lock);
}

void gate_notify_tag(starpu_tag_t id, bool notify, bool restart)
{
	struct heap freed = {0};
	pthread_mutex_lock(&lock);
	struct vertex *tag = tag_vertex(id);
	if (notify && !tag->done)
		complete(tag, 0, &freed);
	tag->done &= !restart;
	unlock_and_resume(&freed);
}

void gate_remove_tag(starpu_tag_t id)
{
	pthread_mutex_lock(&lock);
	struct vertex *tag = tag_vertex(id);
	tdelete(tag, &tags, by_id);
	forget(tag);
	pthread_mutex_unlock(&lock);
}

void gate_remove_all_tags(void)
{
	pthread_mutex_lock(&lock);
	tdestroy(tags, forget);
	tags = NULL;
	pthread_mutex_unlock(&lock);
}

static bool report_waiters(const struct vertex *vertex)
{
	if (!vertex->waiters || vertex->unfinished)
		return false;
	if (vertex->is_tag)
		report("  the program waits for " TAG_FORMAT, vertex->id, vertex->id);
	else
		report("  the program waits for a task that has not been submitted");
	return true;
}

static bool report_edge(const struct vertex *source, struct edge edge)
{
	const struct gate *gate = edge.at_end ? &edge.target->end : &edge.target->start;
	if (source->done || !gate->held.root)
		return false;
	char job[NAME_SIZE];
	job_describe(job_of(gate->held.root), job);
	if (source->is_tag)
		report("  %s waits for " TAG_FORMAT, job, source->id, source->id);
	else
		report("  %s waits for a task that %s", job,
		       source->unfinished ? "is itself waiting" : "has not been submitted");
	return true;
}

unsigned gate_report(unsigned most)
{
	unsigned count = 0;
	pthread_mutex_lock(&lock);
	for (const struct link *link = vertices.first; link && count < most; link = link->next) {
		const struct vertex *vertex = container_of(link, struct vertex, link);
		count += report_waiters(vertex);
		for (unsigned i = 0; i < vertex->edge_count && count < most; i++)
			count += report_edge(vertex, vertex->edges[i]);
		if (vertex->end.held.root && vertex->end.arrived < 0) {
			char job[NAME_SIZE];
			report("  %s waits for starpu_task_end_dep_release",
			       job_describe(job_of(vertex->end.held.root), job));
			count++;
		}
	}
	pthread_mutex_unlock(&lock);
	return count;
}
