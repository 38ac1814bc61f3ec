/* Weighing a job takes the data lock, and moving its data takes a device's thread as long as launching it.
 * For a brief job either costs more than a better place could gain. So such a job stays on the device that
 * last updated its data, and leaves only by stealing; and one that updates data in main RAM stays with the
 * CPUs until they fall well behind. */
#include "sched/side.h"

#include "data/copy.h"
#include "sched/policies.h"
#include "sched/trial.h"

/* The most microseconds that a brief job takes. */
enum { BRIEF_ON_DEVICE = 100, BRIEF_ON_CPU = 2000 };
/* How many times a device's backlog the CPUs may run up, if a successor could still be moved. */
#define PATIENCE 3.0

static struct offer offer_on(const struct placement *placement, const struct job *job, unsigned node)
{
	struct offer offer = {.node = node};
	offer.length = placement->alpha * model_length(job->entry, node, &offer.known);
	return offer;
}

static unsigned least_loaded(const struct placement *placement, uint32_t devices)
{
	unsigned best = take_bit(&devices);
	while (devices) {
		unsigned node = take_bit(&devices);
		if (load_relaxed(&placement->lines[node].work) < load_relaxed(&placement->lines[best].work))
			best = node;
	}
	return best;
}

static bool cpus_win(struct placement *placement, const struct job *job, const struct offer *cpu,
		     const struct offer *device, bool owned)
{
	if (owned && cpu->length >= device->length)
		return false;
	struct guess guess = data_guess(job->accesses, job->count, device->node);
	double on_cpu = cpu->length + placement->beta * guess.to_host;
	double on_device = device->length + placement->beta * guess.to_device;
	if (owned && on_cpu >= on_device)
		return false;
	double patience = guess.goes_on && !owned ? PATIENCE : 1;
	return cpu->length * greedy_depth(placement->pool, job) + on_cpu <=
	       patience * device->backlog + on_device;
}

uint32_t side_choose(struct placement *placement, struct job *job)
{
	const uint32_t cpus = node_bit(STARPU_MAIN_RAM);
	uint32_t devices = job->nodes & ~cpus;
	if (!(placement->options & POLICY_REUSE) || !(job->nodes & cpus) ||
	    model_has_cost_function(job->cl->model))
		return job->nodes;
	int owner = data_owner(job->accesses, job->count);
	bool owned = owner != NO_NODE && (devices & node_bit((unsigned)owner));
	struct offer cpu = offer_on(placement, job, STARPU_MAIN_RAM);
	struct offer device =
		offer_on(placement, job, owned ? (unsigned)owner : least_loaded(placement, devices));
	cpu.data.copying = device.data.copying =
		COPY_LATENCY * job->count + copy_time(STARPU_MAIN_RAM, device.node, job->entry->size, true);
	bool brief = cpu.known && cpu.length <= BRIEF_ON_CPU && device.length <= BRIEF_ON_DEVICE;
	bool hopeless = cpu.length > greater(FAR_SLOWER * device.length,
					     device.length + placement->beta * device.data.copying);
	if (!device.known || !(brief || hopeless))
		return job->nodes;
	/* The lanes of a device that runs brief jobs change too often to be worth reading. */
	device.backlog = device.length <= BRIEF_ON_DEVICE ? load_relaxed(&placement->lines[device.node].work)
							  : placement_backlog(placement, device.node);
	bool on_cpus = brief && cpus_win(placement, job, &cpu, &device, owned);
	if (!trial_is_due(job->entry, on_cpus ? &device : &cpu, on_cpus ? &cpu : &device))
		return on_cpus ? cpus : devices;
	job->flags |= JOB_PLACED;
	return on_cpus ? node_bit(device.node) : cpus;
}
