/* Heteroprio: a bucket for each priority, which each kind of worker visits in its own order. A slower kind
 * leaves a bucket alone while the fastest would empty it sooner. */
#include "sched/heteroprio.h"

#include "sched/policies.h"
#include <string.h>

enum { KIND_SETS = 1 << STARPU_NARCH };

struct heteroprio {
	struct heteroprio_tables tables;
	struct context *context;
	void *rest; /* an earliest-finish policy, for jobs that no order reaches */
	/* A bucket has a queue for each set of kinds, so that a worker skips no job. Counts rise before a
	 * push and fall after a pop. */
	atomic_uint counts[BUCKETS][KIND_SETS];
	struct queue queues[BUCKETS][KIND_SETS];
};

static void *create(struct context *context, unsigned options)
{
	struct heteroprio *self = aligned_alloc(_Alignof(struct heteroprio), sizeof *self);
	if (!self || !(memset(self, 0, sizeof *self), self->rest = earliest_ops.create(context, options))) {
		free(self);
		return NULL;
	}
	self->context = context;
	for (unsigned kind = 0; kind < STARPU_NARCH; kind++)
		for (unsigned step = 0; step < BUCKETS; step++)
			self->tables.orders[kind][step] = (uint8_t)step;
	return self;
}

static void destroy(void *state)
{
	struct heteroprio *self = state;
	earliest_ops.destroy(self->rest);
	free(self);
}

struct heteroprio_tables *heteroprio_tables(struct context *context)
{
	struct heteroprio *self = context->state;
	return context->charter.policy->ops == &heteroprio_ops ? &self->tables : NULL;
}

static uint32_t nodes_of(const struct heteroprio *self, unsigned kind)
{
	return self->context->nodes & machine_nodes_where(kind_mask(kind));
}

static void push(void *state, struct job *job)
{
	struct heteroprio *self = state;
	unsigned kinds = 0;
	uint32_t set = 0;
	for (unsigned kind = 0; kind < STARPU_NARCH && job->priority >= 0 && job->priority < BUCKETS; kind++)
		if (nodes_of(self, kind) && !(nodes_of(self, kind) & ~job->nodes) &&
		    memchr(self->tables.orders[kind], job->priority, self->tables.steps[kind])) {
			kinds |= 1U << kind;
			set |= nodes_of(self, kind);
		}
	if (!kinds) {
		earliest_ops.push(self->rest, job);
		return;
	}
	atomic_fetch_add(&self->counts[job->priority][kinds], 1);
	queue_push(&self->queues[job->priority][kinds], job, 0);
	context_wake(self->context, set);
}

static bool is_worth_taking(struct heteroprio *self, unsigned bucket, unsigned kinds, unsigned kind)
{
	unsigned count = atomic_load(&self->counts[bucket][kinds]);
	unsigned fastest = self->tables.fastest[bucket];
	if (!count || kind == fastest || !(kinds >> fastest & 1))
		return count;
	unsigned rivals = 0;
	for (uint32_t rest = nodes_of(self, fastest); rest;)
		rivals += self->context->on_node[take_bit(&rest)];
	return (float)count >= self->tables.slowness[bucket][kind] * (float)rivals;
}

/* Takes a job if `taken` is not null. Returns whether there was one. */
static bool search(struct heteroprio *self, unsigned worker, struct job **taken)
{
	unsigned kind = machine.workers[worker].kind;
	for (unsigned step = 0; step < self->tables.steps[kind]; step++) {
		unsigned bucket = self->tables.orders[kind][step];
		for (unsigned kinds = 1U << kind; kinds < KIND_SETS; kinds = (kinds + 1) | 1U << kind) {
			if (!is_worth_taking(self, bucket, kinds, kind))
				continue;
			if (!taken)
				return true;
			if ((*taken = queue_pop(&self->queues[bucket][kinds]))) {
				atomic_fetch_sub(&self->counts[bucket][kinds], 1);
				return true;
			}
		}
	}
	return false;
}

static struct job *pop(void *state, const struct asker *asker)
{
	struct heteroprio *self = state;
	struct job *job = NULL;
	return search(self, asker->worker, &job) ? job : earliest_ops.pop(self->rest, asker);
}

static bool offers(void *state, unsigned worker)
{
	struct heteroprio *self = state;
	return search(self, worker, NULL) || earliest_ops.offers(self->rest, worker);
}

const struct policy_ops heteroprio_ops = {create, destroy, push, pop, offers};
