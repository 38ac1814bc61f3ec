/* Four rules beside the earliest finish make first runs, wrong models and several devices cheap:
 * - A node that is far slower at a job is never given it. Instead, any idle node takes a job from the end of
 *   another's line if it would finish that sooner, with a margin if it is far slower.
 * - A node that should lose is sometimes tried: see sched/trial.h.
 * - Among equal devices, data is updated where it was last written, and only stealing moves it.
 * - Between unequal hardware, a copy is charged in part to the later tasks that will use it.
 *
 * sched/side.c first rules out the CPUs or the devices where that is plain, and has its own rules for brief
 * jobs. */
#include "sched/placement.h"

#include "sched/model.h"
#include "sched/sched.h"
#include "sched/side.h"
#include "sched/trial.h"
#include <math.h>

/* A device launches the copies for a job that CPUs take from it, there and back. A short job must save it
 * this many times their shared time. */
#define COPY_PENALTY 4.0
/* Unless the device is held up for this many microseconds. */
enum { LONG_KERNEL = 2000 };

/* Until the node could start a job, were its line empty. */
static double started_backlog(struct placement *placement, unsigned node)
{
	struct worker_range range = machine.on_node[node];
	struct device *device = nodes[node].device;
	const _Atomic int64_t *busy_until = &placement->cpu_busy_until[range.first];
	double least = INFINITY;
	int64_t now = device ? 0 : clock_now();
	for (unsigned i = 0; i < range.count && least > 0; i++)
		if (context_has(placement->context, range.first + i))
			least = lesser(least, device ? lane_backlog(device_kernel_lanes(device, i))
						     : 1e-3 * (double)(load_relaxed(&busy_until[i]) - now));
	return greater(0, least);
}

/* A job whose successors the device awaits gains nothing by missing its usual pipeline, since they will join
 * that at the back. That is assumed of an urgent job, and of one that a slower CPU takes. */
double placement_avoided(struct placement *placement, unsigned node, bool awaited)
{
	return greater(0, started_backlog(placement, node) - (awaited ? DEPTH_ALONE : 0));
}

double placement_backlog(struct placement *placement, unsigned node)
{
	return started_backlog(placement, node) + load_relaxed(&placement->lines[node].work);
}

static struct forecast forecast_on(const struct placement *placement, const struct job *job, unsigned node)
{
	if (placement->beta == 0)
		return (struct forecast){0};
	data_lock();
	struct forecast forecast = data_forecast(job->accesses, job->count, node);
	data_unlock();
	return forecast;
}

/* The weighted time of copies, in a choice between equal hardware or between unequal. */
static double copy_cost(const struct placement *placement, struct forecast data, bool equal)
{
	return placement->beta * (!(placement->options & POLICY_REUSE) ? data.copying
				  : equal                              ? data.planned
								       : data.shared);
}

static double cost_of(const struct placement *placement, const struct offer *offer, bool equal)
{
	return placement->alpha * offer->length + copy_cost(placement, offer->data, equal);
}

/* Each job of a line may head a chain of updates. The line then fills this many times over while one is away,
 * to judge by three of them and by how many such jobs have been submitted. */
static double rounds_left(const struct lineup *line, const struct job *job)
{
	const struct job *samples[] = {job, line->items[0].job,
				       line->items[load_relaxed(&line->count) / 2].job};
	double rounds =
		greater(1, load_relaxed(&job->entry->unlaunched) / (double)load_relaxed(&line->count));
	for (size_t i = 0; i < COUNT_OF(samples) && rounds > 1; i++)
		rounds = lesser(rounds, data_chain_length(samples[i]->accesses, samples[i]->count));
	return rounds;
}

double placement_gain(struct placement *placement, unsigned thief, unsigned victim, const struct placed *item)
{
	const struct job *job = item->job;
	if ((job->flags & JOB_PLACED) || !(job->nodes & node_bit(thief)))
		return 0;
	bool known = false;
	double length = model_length(job->entry, thief, &known);
	bool explores = !known && thief == STARPU_MAIN_RAM && (placement->options & POLICY_REUSE);
	double length_there = model_length(job->entry, victim, &known);
	/* A node whose workers together could add little has little to gain by a close call. */
	double margin = length * machine.on_node[victim].count >
					FAR_SLOWER * length_there * machine.on_node[thief].count
				? SLOW_MARGIN
				: 1;
	const struct lineup *line = &placement->lines[victim];
	bool slow_cpu = thief == STARPU_MAIN_RAM && length > length_there;
	double gain = placement_avoided(placement, victim, slow_cpu) +
		      (load_relaxed(&line->work) - item->share) * (explores ? rounds_left(line, job) : 1) +
		      placement->alpha * (length_there - margin * length);
	gain -= gain > 0 && nodes[thief].device ? started_backlog(placement, thief) : 0;
	if (gain <= 0 || node_failed(thief))
		return 0;
	bool equal = node_classes[thief] == node_classes[victim];
	double copies = copy_cost(placement, forecast_on(placement, job, thief), equal);
	if ((placement->options & POLICY_REUSE) && thief == STARPU_MAIN_RAM && item->share < SHORT_JOB &&
	    COPY_PENALTY * copies > item->share && started_backlog(placement, victim) < LONG_KERNEL)
		return 0;
	return gain + copy_cost(placement, forecast_on(placement, job, victim), equal) - margin * copies;
}

static struct offer offer_of(struct job *job, unsigned node)
{
	struct offer offer = {.node = node,
			      .known = true,
			      .length = model_declared_cost(job, machine.on_node[node].first, 0)};
	if (isnan(offer.length))
		offer.length = model_length(job->entry, node, &offer.known);
	else
		job->flags |= JOB_PLACED;
	return offer;
}

/* Returns the nodes that are worth considering, each with its forecast. */
static uint32_t survey_data(const struct placement *placement, const struct job *job, uint32_t set,
			    struct forecast *forecasts)
{
	bool aware = placement->beta > 0;
	if (aware)
		data_lock();
	int owner = aware && (placement->options & POLICY_REUSE) ? data_owner(job->accesses, job->count)
								 : NO_NODE;
	bool owned = owner != NO_NODE && (set & node_bit((unsigned)owner)) &&
		     !model_has_cost_function(job->cl->model);
	uint32_t considered = 0;
	for (uint32_t rest = set; rest;) {
		unsigned node = take_bit(&rest);
		if (owned && (int)node != owner && node_classes[node] == node_classes[owner])
			continue;
		considered |= node_bit(node);
		forecasts[node] = forecast_on(placement, job, node);
	}
	if (aware)
		data_unlock();
	return considered;
}

/* The best offer of each class of hardware. Returns how many there are. */
static unsigned collect_offers(struct placement *placement, struct job *job, uint32_t set,
			       struct offer *offers)
{
	struct forecast forecasts[STARPU_MAXNODES];
	unsigned count = 0;
	for (uint32_t rest = survey_data(placement, job, set, forecasts); rest;) {
		unsigned node = take_bit(&rest);
		struct offer offer = offer_of(job, node);
		offer.backlog = placement_backlog(placement, node);
		offer.data = forecasts[node];
		struct offer *rival = offers;
		while (rival < offers + count && node_classes[rival->node] != node_classes[node])
			rival++;
		if (rival == offers + count)
			offers[count++] = offer;
		else if (offer.backlog + cost_of(placement, &offer, true) <
			 rival->backlog + cost_of(placement, rival, true))
			*rival = offer;
	}
	return count;
}

static const struct offer *earliest_of(const struct placement *placement, const struct offer *offers,
				       unsigned count, bool declared)
{
	double shortest = INFINITY;
	double cheapest = INFINITY;
	for (const struct offer *offer = offers; offer < offers + count; offer++) {
		shortest = lesser(shortest, offer->length);
		cheapest = lesser(cheapest, cost_of(placement, offer, false));
	}
	const struct offer *best = offers;
	double soonest = INFINITY;
	for (const struct offer *offer = offers; offer < offers + count; offer++) {
		double cost = cost_of(placement, offer, false);
		bool far_slower = !declared && offer->length > FAR_SLOWER * shortest && cost > cheapest;
		if (!far_slower && offer->backlog + cost < soonest) {
			best = offer;
			soonest = offer->backlog + cost;
		}
	}
	return best;
}

static bool jumps_line(const struct lineup *line, const struct job *job)
{
	uint64_t key = job_key(job->priority, job->number);
	return key < load_relaxed(&line->first_key) || key >> 32 < load_relaxed(&line->late_key) >> 32;
}

/* A second look before CPUs get a job, since a critical one would hold up the device: they must wait for the
 * kernels that make its data, and the device need not run its whole line first. */
static bool device_is_sooner(struct placement *placement, const struct job *job, const struct offer *cpu,
			     const struct offer *device)
{
	data_lock();
	double ready = data_glance(job->accesses, job->count, STARPU_MAIN_RAM).ready;
	data_unlock();
	const struct lineup *line = &placement->lines[device->node];
	bool urgent = load_relaxed(&line->count) ? jumps_line(line, job) : ready > 0;
	double start = urgent ? placement_avoided(placement, device->node, true) : device->backlog;
	return greater(ready, start) + cost_of(placement, device, false) <
	       greater(ready, cpu->backlog) + cost_of(placement, cpu, false);
}

static struct offer choose(struct placement *placement, struct job *job, uint32_t set)
{
	struct offer offers[STARPU_MAXNODES];
	unsigned count = collect_offers(placement, job, set, offers);
	assume(count > 0);
	const struct offer *best = earliest_of(placement, offers, count, job->flags & JOB_PLACED);
	if (best->node == STARPU_MAIN_RAM && count > 1 && (placement->options & POLICY_REUSE) &&
	    !(job->flags & JOB_PLACED)) {
		const struct offer *device = earliest_of(placement, offers + 1, count - 1, false);
		best = device_is_sooner(placement, job, best, device) ? device : best;
	}
	for (const struct offer *offer = offers; offer < offers + count && !(job->flags & JOB_PLACED);
	     offer++)
		if (offer != best && trial_is_due(job->entry, offer, best)) {
			job->flags |= JOB_PLACED;
			return *offer;
		}
	return *best;
}

unsigned placement_choose(struct placement *placement, struct job *job, bool *pooled)
{
	struct model_entry *entry = model_entry_of(job);
	uint32_t set = side_choose(placement, job);
	*pooled = set == node_bit(STARPU_MAIN_RAM);
	unsigned first = (unsigned)__builtin_ctz(set);
	struct offer offer = set == node_bit(first) ? offer_of(job, first) : choose(placement, job, set);
	if (job->nodes != node_bit(first))
		store_relaxed(&entry->spent,
			      load_relaxed(&entry->spent) +
				      (float)(offer.length / machine.on_node[offer.node].count));
	job->predicted = (float)offer.length;
	if (job->task) {
		job->task->predicted = offer.length;
		job->task->predicted_transfer = offer.data.copying;
	}
	if (set != node_bit(first)) {
		data_lock();
		data_plan(job->accesses, job->count, offer.node);
		data_unlock();
	}
	return offer.node;
}
