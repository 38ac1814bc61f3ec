/* The earliest-finish policy: the default one and the dm family.
 *
 * The workers of one node are alike, so jobs are placed on nodes. Jobs that only CPUs can run, and brief ones
 * that they win, are simply left to work stealing. sched/placement.c makes the decisions. */
#include "graph/task.h"
#include "sched/model.h"
#include "sched/placement.h"
#include "sched/policies.h"
#include "sched/side.h"
#include <orrery.h>

/* An idle device looks at this many jobs at the end of each line. */
enum { STEAL_SEARCH = 16 };
/* With fewer microseconds of work than this, it also looks in the pool. */
enum { NEARLY_IDLE = 100 };

struct earliest {
	_Atomic uint32_t
		thieves[STARPU_MAXNODES]; /* for each line, the nodes that should take its last job */
	struct spinlock lock;             /* of all the lines */
	unsigned changes[STARPU_MAXNODES];
	atomic_bool
		is_mixed; /* the pool has had a job that a device could run; until then they leave it alone */
	struct placement placement;
};

static void destroy(void *state)
{
	struct earliest *earliest = state;
	for (unsigned node = 0; node < STARPU_MAXNODES; node++)
		free(earliest->placement.lines[node].items);
	greedy_ops.destroy(earliest->placement.pool);
	free(earliest);
}

static void *create(struct context *context, unsigned options)
{
	struct earliest *earliest = calloc(1, sizeof *earliest);
	if (!earliest ||
	    !(earliest->placement.pool = greedy_ops.create(context, POLICY_LOCAL | POLICY_SORTED))) {
		free(earliest);
		return NULL;
	}
	earliest->placement.context = context;
	earliest->placement.options = options;
	earliest->placement.alpha = setting_real(SETTING_SCHED_ALPHA);
	earliest->placement.beta = options & POLICY_COPY_AWARE ? setting_real(SETTING_SCHED_BETA) : 0;
	return earliest;
}

static size_t line_length(const struct earliest *earliest, unsigned node)
{
	return atomic_load(&earliest->placement.lines[node].count);
}

/* Under the lock, after a line has changed. Returns the nodes with empty lines that should take its last job.
 */
static uint32_t invite_thieves(struct earliest *earliest, unsigned victim)
{
	size_t count = line_length(earliest, victim);
	const struct placed *last = count ? &earliest->placement.lines[victim].items[count - 1] : NULL;
	uint32_t thieves = 0;
	for (uint32_t rest = last ? last->job->nodes : 0; rest;) {
		unsigned thief = take_bit(&rest);
		if (!line_length(earliest, thief) &&
		    placement_gain(&earliest->placement, thief, victim, last) > 0)
			thieves |= node_bit(thief);
	}
	if (thieves != load_relaxed(&earliest->thieves[victim]))
		atomic_store(&earliest->thieves[victim], thieves);
	return thieves;
}

/* The same, but only now and then for a long line of short jobs, which one change hardly alters. */
static uint32_t note_change(struct earliest *earliest, unsigned node)
{
	enum { PERIOD = 16 };
	const struct lineup *line = &earliest->placement.lines[node];
	size_t count = load_relaxed(&line->count);
	bool steady = count > PERIOD && load_relaxed(&line->work) < (double)count * SHORT_JOB;
	return steady && ++earliest->changes[node] % PERIOD ? 0 : invite_thieves(earliest, node);
}

/* How many such jobs the node runs at once. */
static unsigned width_of(const struct job *job, unsigned node)
{
	const struct device *device = nodes[node].device;
	bool spreads = device && (codelet_flags(job->cl, device->driver->kind, 0) & ORRERY_CUDA_CONCURRENT);
	return contexts[job->context].on_node[node] * (spreads ? device->lanes_per_worker : 1);
}

static void push_to_pool(struct earliest *earliest, struct job *job)
{
	uint32_t devices = job->nodes & ~node_bit(STARPU_MAIN_RAM);
	bool movable = job->flags & JOB_MOVABLE;
	if (devices && !atomic_load(&earliest->is_mixed))
		atomic_store(&earliest->is_mixed, true);
	greedy_push(earliest->placement.pool, job, node_bit(STARPU_MAIN_RAM));
	if (movable)
		context_wake(earliest->placement.context, devices);
}

static void push(void *state, struct job *job)
{
	struct earliest *earliest = state;
	job->flags &= (uint16_t)~JOB_MOVABLE;
	bool pooled = job->nodes == node_bit(STARPU_MAIN_RAM) || side_keeps_home(job);
	unsigned node = pooled ? STARPU_MAIN_RAM : placement_choose(&earliest->placement, job, &pooled);
	if (pooled) {
		push_to_pool(earliest, job);
		return;
	}
	int32_t priority = earliest->placement.options & POLICY_SORTED ? job->priority : 0;
	struct placed item = {job_key(priority, job->flags & JOB_OWED ? 0 : job->number), job,
			      job->predicted / (float)width_of(job, node)};
	spin_lock(&earliest->lock);
	lineup_add(&earliest->placement.lines[node], item);
	uint32_t thieves = note_change(earliest, node);
	spin_unlock(&earliest->lock);
	context_wake(earliest->placement.context, node_bit(node) | thieves);
}

struct spot {
	int node;
	size_t index;
};

/* An invitation is as old as the last change to its line, so it is checked again. A device, whose own backlog
 * shrinks meanwhile, needs none. */
static struct spot find_loot(struct earliest *earliest, unsigned thief)
{
	struct spot best = {NO_NODE, 0};
	double highest = 0;
	for (unsigned victim = 0; victim < machine.node_count; victim++) {
		bool invited = (load_relaxed(&earliest->thieves[victim]) & node_bit(thief)) &&
			       (invite_thieves(earliest, victim) & node_bit(thief));
		size_t count = line_length(earliest, victim);
		size_t searched = nodes[thief].device ? STEAL_SEARCH : invited;
		for (size_t index = count; index-- > 0 && count - index <= searched;) {
			double gain = placement_gain(&earliest->placement, thief, victim,
						     &earliest->placement.lines[victim].items[index]);
			best = gain > highest ? (struct spot){(int)victim, index} : best;
			highest = greater(gain, highest);
		}
	}
	return best;
}

static struct spot find_own(struct earliest *earliest, const struct asker *asker, unsigned node)
{
	bool choosy = nodes[node].device && (earliest->placement.options & POLICY_READY_FIRST);
	return (struct spot){(int)node,
			     choosy ? lineup_choose(&earliest->placement.lines[node], node, asker->backlog)
				    : 0};
}

/* For a job that was placed on another node. */
static struct job *adopt(struct job *job, unsigned node)
{
	if (job)
		job->predicted = (float)model_length(job->entry, node, &(bool){false});
	return job;
}

static struct job *take(struct earliest *earliest, const struct asker *asker, unsigned node)
{
	spin_lock(&earliest->lock);
	struct spot spot =
		line_length(earliest, node) ? find_own(earliest, asker, node) : find_loot(earliest, node);
	struct job *job = spot.node == NO_NODE
				  ? NULL
				  : lineup_remove(&earliest->placement.lines[spot.node], spot.index);
	uint32_t thieves = job ? note_change(earliest, (unsigned)spot.node) : 0;
	spin_unlock(&earliest->lock);
	context_wake(earliest->placement.context, thieves);
	return spot.node == (int)node ? job : adopt(job, node);
}

static bool has_placed_work(struct earliest *earliest, unsigned node, bool uninvited)
{
	bool found = line_length(earliest, node);
	for (unsigned victim = 0; victim < machine.node_count && !found; victim++)
		found = (atomic_load(&earliest->thieves[victim]) & node_bit(node)) ||
			(uninvited && line_length(earliest, victim));
	return found;
}

static struct queue *find_movable(struct earliest *earliest, unsigned node)
{
	return node != STARPU_MAIN_RAM && atomic_load(&earliest->is_mixed) && !node_failed(node)
		       ? greedy_movable(earliest->placement.pool, node)
		       : NULL;
}

static struct job *take_from_pool(struct earliest *earliest, unsigned node)
{
	struct queue *queue = find_movable(earliest, node);
	return queue ? adopt(queue_take(queue, node_bit(node)), node) : NULL;
}

/* Returns null if the CPUs' line has a more urgent job than any in the pool. */
static struct job *pop_pool_first(struct earliest *earliest, const struct asker *asker)
{
	struct greedy *pool = earliest->placement.pool;
	if (likely(!line_length(earliest, STARPU_MAIN_RAM)))
		return greedy_ops.pop(pool, asker);
	uint64_t urgency = ~load_relaxed(&earliest->placement.lines[STARPU_MAIN_RAM].first_key);
	struct queue *queue = greedy_most_urgent(pool, asker->worker, true);
	return queue && queue_urgency(queue) >= urgency ? queue_pop(queue) : NULL;
}

static struct job *pop(void *state, const struct asker *asker)
{
	struct earliest *earliest = state;
	unsigned node = machine.workers[asker->worker].node;
	struct job *job = node == STARPU_MAIN_RAM ? pop_pool_first(earliest, asker) : NULL;
	if (job || machine.node_count == 1)
		return job;
	bool found = asker->thorough ? has_placed_work(earliest, node, node != STARPU_MAIN_RAM)
				     : line_length(earliest, node);
	job = found ? take(earliest, asker, node) : NULL;
	if (!job && asker->thorough && asker->backlog < NEARLY_IDLE)
		job = take_from_pool(earliest, node);
	_Atomic int64_t *busy_until = &earliest->placement.cpu_busy_until[asker->worker];
	if (node == STARPU_MAIN_RAM && (job || load_relaxed(busy_until)))
		store_relaxed(busy_until, job ? clock_now() + (int64_t)(MICROSECOND * job->predicted) : 0);
	return job;
}

static bool offers(void *state, unsigned worker)
{
	struct earliest *earliest = state;
	unsigned node = machine.workers[worker].node;
	return has_placed_work(earliest, node, false) ||
	       greedy_ops.offers(earliest->placement.pool, worker) ||
	       (find_movable(earliest, node) &&
		lane_backlog(device_kernel_lanes(nodes[node].device, worker - machine.on_node[node].first)) <
			NEARLY_IDLE);
}

const struct policy_ops earliest_ops = {create, destroy, push, pop, offers};
