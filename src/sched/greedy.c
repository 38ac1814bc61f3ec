/* The policies that use no model: shared queues, with a queue for each CPU worker to steal from, or a draw.
 */
#include "sched/policies.h"

#include "base/hash.h"
#include <string.h>

enum { MOST_SHARED = 16 };

struct greedy {
	const struct context *context;
	unsigned options;
	/* A shared queue for each set of nodes that jobs have asked for, so that a worker skips no job. */
	struct spinlock lock;
	atomic_uint shared_count;
	uint32_t shared_nodes[MOST_SHARED];
	struct queue shared[MOST_SHARED];
	struct queue local[]; /* by rank among the CPU workers */
};

static void *create(struct context *context, unsigned options)
{
	size_t size = sizeof(struct greedy) + machine.on_node[STARPU_MAIN_RAM].count * sizeof(struct queue);
	struct greedy *greedy = aligned_alloc(_Alignof(struct greedy), size);
	if (greedy) {
		memset(greedy, 0, size);
		greedy->context = context;
		greedy->options = options;
	}
	return greedy;
}

static struct queue *find_shared(struct greedy *greedy, uint32_t set)
{
	for (unsigned i = atomic_load(&greedy->shared_count); i-- > 0;)
		if (greedy->shared_nodes[i] == set)
			return &greedy->shared[i];
	return NULL;
}

static struct queue *shared_queue(struct greedy *greedy, uint32_t set)
{
	struct queue *queue = find_shared(greedy, set);
	if (queue)
		return queue;
	spin_lock(&greedy->lock);
	unsigned count = load_relaxed(&greedy->shared_count);
	if (!(queue = find_shared(greedy, set)) && count < MOST_SHARED) {
		queue = &greedy->shared[count];
		greedy->shared_nodes[count] = set;
		atomic_store(&greedy->shared_count, count + 1);
	}
	spin_unlock(&greedy->lock);
	return queue;
}

static struct queue *local_queue(struct greedy *greedy, int worker)
{
	bool has_one = (greedy->options & POLICY_LOCAL) && worker != NO_WORKER &&
		       machine.workers[worker].kind == STARPU_CPU_WORKER;
	return has_one ? &greedy->local[machine.workers[worker].devid] : NULL;
}

static double weight_of(const struct job *job, unsigned worker)
{
	unsigned node = machine.workers[worker].node;
	return (job->nodes & node_bit(node)) && context_has(&contexts[job->context], worker)
		       ? node_speed(node)
		       : 0;
}

static unsigned draw_worker(const struct job *job)
{
	double total = 0;
	for (unsigned worker = 0; worker < machine.worker_count; worker++)
		total += weight_of(job, worker);
	double left = total * (double)(hash_mix(job->number, 0) >> 11) * 0x1p-53;
	unsigned chosen = 0;
	for (unsigned worker = 0; worker < machine.worker_count && left >= 0; worker++) {
		chosen = weight_of(job, worker) > 0 ? worker : chosen;
		left -= weight_of(job, worker);
	}
	return chosen;
}

void greedy_push(struct greedy *greedy, struct job *job, uint32_t set)
{
	struct queue *queue = set == node_bit(STARPU_MAIN_RAM) ? local_queue(greedy, this_worker) : NULL;
	if ((greedy->options & POLICY_RANDOM) || (!queue && !(queue = shared_queue(greedy, set)))) {
		sched_assign(job, draw_worker(job));
		return;
	}
	queue_push(queue, job, greedy->options & POLICY_SORTED ? job->priority : job->priority > 0);
	context_wake(greedy->context, set);
}

static void push(void *state, struct job *job)
{
	greedy_push(state, job, job->nodes);
}

/* A thread with no queue of its own takes some worker's for typical. */
double greedy_depth(struct greedy *greedy, const struct job *job)
{
	unsigned count = machine.on_node[STARPU_MAIN_RAM].count;
	const struct queue *own = local_queue(greedy, this_worker);
	const struct queue *shared = find_shared(greedy, node_bit(STARPU_MAIN_RAM));
	return load_relaxed(&(own ? own : &greedy->local[job->number % count])->length) +
	       (shared ? (double)load_relaxed(&shared->length) /
				 greater(1, greedy->context->on_node[STARPU_MAIN_RAM])
		       : 0);
}

/* A worker leaves its own queue only for a higher priority, since it has those jobs' data in its caches. */
struct queue *greedy_most_urgent(struct greedy *greedy, unsigned worker, bool thorough)
{
	struct queue *own = local_queue(greedy, (int)worker);
	struct queue *best = NULL;
	uint64_t highest = 0;
	for (unsigned i = atomic_load(&greedy->shared_count); i-- > 0;) {
		bool eligible = greedy->shared_nodes[i] & node_bit(machine.workers[worker].node);
		uint64_t urgency = eligible ? queue_urgency(&greedy->shared[i]) : 0;
		best = urgency > highest ? &greedy->shared[i] : best;
		highest = urgency > highest ? urgency : highest;
	}
	uint64_t own_urgency = own ? queue_urgency(own) : 0;
	best = own_urgency > highest ? own : best;
	highest = own_urgency > highest ? own_urgency : highest;
	unsigned count = own && thorough ? machine.on_node[STARPU_MAIN_RAM].count : 0;
	for (unsigned distance = 1; distance < count; distance++) {
		size_t rank = (size_t)(own - greedy->local) + distance;
		struct queue *other = &greedy->local[rank < count ? rank : rank - count];
		uint64_t urgency = queue_urgency(other);
		if (urgency && (!best || urgency_level(urgency) > urgency_level(highest))) {
			best = other;
			highest = urgency;
		}
	}
	return best;
}

struct queue *greedy_movable(struct greedy *greedy, unsigned node)
{
	struct queue *best = NULL;
	uint64_t highest = 0;
	unsigned count = machine.on_node[STARPU_MAIN_RAM].count;
	for (unsigned i = 0; i <= count; i++) {
		struct queue *queue =
			i < count ? &greedy->local[i] : find_shared(greedy, node_bit(STARPU_MAIN_RAM));
		uint64_t urgency = queue ? queue_urgency(queue) : 0;
		if (urgency > highest && (load_relaxed(&queue->nodes) & node_bit(node)) &&
		    (load_relaxed(&queue->movable) || atomic_load(&sched_modes.cpus_held))) {
			best = queue;
			highest = urgency;
		}
	}
	return best;
}

static struct job *pop(void *state, const struct asker *asker)
{
	struct job *job = NULL;
	for (struct queue *queue = NULL;
	     !job && (queue = greedy_most_urgent(state, asker->worker, asker->thorough));)
		job = queue_pop(queue);
	return job;
}

static bool offers(void *state, unsigned worker)
{
	return greedy_most_urgent(state, worker, true);
}

const struct policy_ops greedy_ops = {create, free, push, pop, offers};
