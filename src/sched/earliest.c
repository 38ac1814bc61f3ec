/* Placement by earliest expected finish: the default policy and the dm family.
 *
 * The workers of one node are alike, so jobs are placed on nodes, and jobs that only CPUs can run are simply
 * left to work stealing. Two rules make first runs and wrong models cheap:
 * - A node that is far slower at a job is never given it. Instead, any idle node takes the last job in
 * another's line if it would finish that sooner, with a margin if it is far slower.
 * - A time that has not been measured is taken at about its worst case. Such a node is still tried, as is one
 * that lost long ago, once that risks no more than a hundredth of what the job's kind has already cost. */
#include "data/forecast.h"
#include "graph/task.h"
#include "sched/lineup.h"
#include "sched/model.h"
#include "sched/policies.h"
#include <math.h>
#include <orrery.h>

#define FAR_SLOWER 8.0
#define SLOW_MARGIN 2.0
#define TRIAL_SHARE 0.01
/* A job this small and this quick on a device is tried on a CPU at once: launching it was most of its time.
 */
enum { SMALL_BYTES = 16 << 10, SMALL_TIME = 10, CALIBRATION_TRIALS = 3 };

struct earliest {
	unsigned options;
	double alpha, beta;
	void *stealing; /* a greedy policy, for jobs that only CPUs can run */
	_Atomic int64_t cpu_busy_until[STARPU_NMAXWORKERS];
	_Atomic uint32_t
		thieves[STARPU_MAXNODES]; /* for each line, the nodes that should take its last job */
	struct spinlock lock;             /* of all the lines */
	struct lineup lines[STARPU_MAXNODES];
};

/* What a job would cost on one node. */
struct offer {
	double length, copying;
	bool known;
};

static void destroy(void *state)
{
	struct earliest *earliest = state;
	for (unsigned node = 0; node < STARPU_MAXNODES; node++)
		free(earliest->lines[node].items);
	greedy_ops.destroy(earliest->stealing);
	free(earliest);
}

static void *create(struct context *context, unsigned options)
{
	struct earliest *earliest = calloc(1, sizeof *earliest);
	if (!earliest || !(earliest->stealing = greedy_ops.create(context, POLICY_LOCAL | POLICY_SORTED))) {
		free(earliest);
		return NULL;
	}
	earliest->options = options;
	earliest->alpha = setting_real(SETTING_SCHED_ALPHA);
	earliest->beta = options & POLICY_COPY_AWARE ? setting_real(SETTING_SCHED_BETA) : 0;
	return earliest;
}

/* Until the node could start a job, were its line empty. */
static double started_backlog(struct earliest *earliest, unsigned node)
{
	struct worker_range range = machine.on_node[node];
	struct device *device = nodes[node].device;
	double least = INFINITY;
	int64_t now = device ? 0 : clock_now();
	for (unsigned i = 0; i < range.count && least > 0; i++)
		least = fmin(
			least,
			device ? lane_backlog(device_kernel_lanes(device, i))
			       : 1e-3 * (double)(load_relaxed(&earliest->cpu_busy_until[range.first + i]) -
						 now));
	return fmax(0, least);
}

static double backlog_of(struct earliest *earliest, unsigned node)
{
	return started_backlog(earliest, node) + load_relaxed(&earliest->lines[node].work);
}

static double copying_time(const struct earliest *earliest, const struct job *job, unsigned node)
{
	if (earliest->beta == 0)
		return 0;
	data_lock();
	struct forecast forecast = data_forecast(job->accesses, job->count, node);
	data_unlock();
	return earliest->beta * (earliest->options & POLICY_REUSE ? forecast.shared : forecast.copying);
}

static bool should_steal(struct earliest *earliest, const struct job *job, unsigned thief, unsigned victim)
{
	bool known = false;
	double length = model_length(job->entry, thief, &known);
	double margin = length > FAR_SLOWER * job->predicted ? SLOW_MARGIN : 1;
	/* The victim's backlog includes the job's own share, and it ends a whole length after it starts. */
	const struct lineup *line = &earliest->lines[victim];
	double there = backlog_of(earliest, victim) - line->items[load_relaxed(&line->count) - 1].share +
		       earliest->alpha * model_length(job->entry, victim, &known);
	double here = earliest->alpha * margin * length;
	if (here >= there || node_failed(thief))
		return false;
	here += nodes[thief].device ? started_backlog(earliest, thief) : 0;
	return here + margin * copying_time(earliest, job, thief) <
	       there + copying_time(earliest, job, victim);
}

/* Under the lock, after a line has changed. Returns the nodes that have newly been invited. */
static uint32_t invite_thieves(struct earliest *earliest, unsigned victim)
{
	const struct lineup *line = &earliest->lines[victim];
	size_t count = load_relaxed(&line->count);
	const struct job *job = count ? line->items[count - 1].job : NULL;
	uint32_t thieves = 0;
	for (uint32_t rest = job && !(job->flags & JOB_PLACED) ? job->nodes & ~node_bit(victim) : 0; rest;) {
		unsigned thief = take_node(&rest);
		thieves |= should_steal(earliest, job, thief, victim) ? node_bit(thief) : 0;
	}
	if (thieves != load_relaxed(&earliest->thieves[victim]))
		atomic_store(&earliest->thieves[victim], thieves);
	return thieves;
}

static void wake_nodes(uint32_t set)
{
	while (set)
		sched_host.wake_node(take_node(&set));
}

static struct offer offer_of(struct earliest *earliest, struct job *job, unsigned node)
{
	struct offer offer = {.length = model_declared_cost(job, machine.on_node[node].first, 0),
			      .known = true};
	if (isnan(offer.length))
		offer.length = model_length(job->entry, node, &offer.known);
	else
		job->flags |= JOB_PLACED;
	if (job->nodes != node_bit(node))
		offer.copying = copying_time(earliest, job, node);
	return offer;
}

static bool is_due_a_trial(struct job *job, unsigned node, const struct offer *offer,
			   const struct offer *chosen)
{
	struct timing *timing = &job->entry->timings[model_slot(node, 0)];
	bool small = node == STARPU_MAIN_RAM && job->entry->size <= SMALL_BYTES && chosen->known &&
		     chosen->length <= SMALL_TIME;
	if ((models_calibrating() || small) && load_relaxed(&timing->estimate.count) < CALIBRATION_TRIALS &&
	    load_relaxed(&timing->trials) < CALIBRATION_TRIALS) {
		atomic_fetch_add(&timing->trials, 1);
		return true;
	}
	/* A trial of something quick still costs a wake and a round trip. */
	enum { LEAST_TRIAL_COST = 100 };
	if (!chosen->known || TRIAL_SHARE * load_relaxed(&job->entry->spent) <
				      offer->length + 2 * offer->copying + LEAST_TRIAL_COST)
		return false;
	store_relaxed(&job->entry->spent, 0);
	return true;
}

static unsigned choose_node(struct earliest *earliest, struct job *job, struct offer *offers)
{
	double shortest = INFINITY;
	double cheapest = INFINITY;
	for (uint32_t rest = job->nodes; rest;) {
		unsigned node = take_node(&rest);
		offers[node] = offer_of(earliest, job, node);
		shortest = fmin(shortest, offers[node].length);
		cheapest = fmin(cheapest, earliest->alpha * offers[node].length + offers[node].copying);
	}
	unsigned chosen = (unsigned)__builtin_ctz(job->nodes);
	if (job->nodes == node_bit(chosen))
		return chosen;
	double soonest = INFINITY;
	for (uint32_t rest = job->nodes; rest;) {
		unsigned node = take_node(&rest);
		double cost = earliest->alpha * offers[node].length + offers[node].copying;
		if (offers[node].length > FAR_SLOWER * shortest && cost > cheapest &&
		    !(job->flags & JOB_PLACED))
			continue;
		double finish = backlog_of(earliest, node) + cost;
		chosen = finish < soonest ? node : chosen;
		soonest = fmin(soonest, finish);
	}
	for (uint32_t rest = job->flags & JOB_PLACED ? 0 : job->nodes; rest;) {
		unsigned node = take_node(&rest);
		if (node_classes[node] != node_classes[chosen] &&
		    is_due_a_trial(job, node, &offers[node], &offers[chosen])) {
			job->flags |= JOB_PLACED;
			return node;
		}
	}
	store_relaxed(&job->entry->spent, load_relaxed(&job->entry->spent) + (float)offers[chosen].length);
	return chosen;
}

/* How many such jobs the node runs at once. */
static unsigned width_of(const struct job *job, unsigned node)
{
	const struct device *device = nodes[node].device;
	bool spreads = device && (codelet_flags(job->cl, device->driver->kind, 0) & ORRERY_CUDA_CONCURRENT);
	return machine.on_node[node].count * (spreads ? device->lanes_per_worker : 1);
}

static void push(void *state, struct job *job)
{
	struct earliest *earliest = state;
	if (job->nodes == node_bit(STARPU_MAIN_RAM)) {
		greedy_ops.push(earliest->stealing, job);
		return;
	}
	model_entry_of(job);
	struct offer offers[STARPU_MAXNODES];
	unsigned node = choose_node(earliest, job, offers);
	job->predicted = (float)offers[node].length;
	if (job->task) {
		job->task->predicted = offers[node].length;
		job->task->predicted_transfer = offers[node].copying;
	}
	struct placed item = {job_key(earliest->options & POLICY_SORTED ? job->priority : 0, job->number),
			      job, job->predicted / (float)width_of(job, node)};
	spin_lock(&earliest->lock);
	lineup_add(&earliest->lines[node], item);
	uint32_t thieves = invite_thieves(earliest, node);
	spin_unlock(&earliest->lock);
	wake_nodes(node_bit(node) | thieves);
}

/* An invitation is as old as the last change to its line, so it is checked again. A device, whose own backlog
 * shrinks meanwhile, needs none. */
static int find_victim(struct earliest *earliest, unsigned thief)
{
	for (unsigned victim = 0; victim < machine.node_count; victim++) {
		bool invited =
			nodes[thief].device || (load_relaxed(&earliest->thieves[victim]) & node_bit(thief));
		if (invited && (invite_thieves(earliest, victim) & node_bit(thief)))
			return (int)victim;
	}
	return NO_NODE;
}

static struct job *take(struct earliest *earliest, const struct asker *asker, unsigned node)
{
	spin_lock(&earliest->lock);
	int source = load_relaxed(&earliest->lines[node].count) ? (int)node : find_victim(earliest, node);
	if (source == NO_NODE) {
		spin_unlock(&earliest->lock);
		return NULL;
	}
	struct lineup *line = &earliest->lines[source];
	bool choosy = nodes[node].device && (earliest->options & POLICY_READY_FIRST);
	size_t index = source != (int)node ? load_relaxed(&line->count) - 1
		       : choosy            ? lineup_choose(line, node, asker->backlog)
					   : 0;
	struct job *job = lineup_remove(line, index);
	uint32_t thieves = invite_thieves(earliest, (unsigned)source);
	spin_unlock(&earliest->lock);
	wake_nodes(thieves);
	bool known = false;
	if (source != (int)node)
		job->predicted = (float)model_length(job->entry, node, &known);
	return job;
}

static bool has_placed_work(struct earliest *earliest, unsigned node, bool uninvited)
{
	bool found = atomic_load(&earliest->lines[node].count);
	for (unsigned victim = 0; victim < machine.node_count && !found; victim++)
		found = (atomic_load(&earliest->thieves[victim]) & node_bit(node)) ||
			(uninvited && load_relaxed(&earliest->lines[victim].count));
	return found;
}

static struct job *pop(void *state, const struct asker *asker)
{
	struct earliest *earliest = state;
	unsigned node = machine.workers[asker->worker].node;
	if (node != STARPU_MAIN_RAM)
		return has_placed_work(earliest, node, asker->thorough) ? take(earliest, asker, node) : NULL;
	struct job *job = greedy_ops.pop(earliest->stealing, asker);
	if (job || machine.node_count == 1)
		return job;
	bool found = asker->thorough ? has_placed_work(earliest, node, false)
				     : load_relaxed(&earliest->lines[node].count);
	job = found ? take(earliest, asker, node) : NULL;
	_Atomic int64_t *busy_until = &earliest->cpu_busy_until[asker->worker];
	if (job || load_relaxed(busy_until))
		store_relaxed(busy_until, job ? clock_now() + (int64_t)(MICROSECOND * job->predicted) : 0);
	return job;
}

static bool offers(void *state, unsigned worker)
{
	struct earliest *earliest = state;
	return has_placed_work(earliest, machine.workers[worker].node, false) ||
	       greedy_ops.offers(earliest->stealing, worker);
}

const struct policy_ops earliest_ops = {create, destroy, push, pop, offers};
