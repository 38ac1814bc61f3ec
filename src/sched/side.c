/* Weighing a job takes the data lock, and moving its data takes a device's thread as long as launching it.
 * For a brief job either costs more than a better place could gain. So such a job stays on the device that
 * last updated its data, and leaves only by stealing; and one that updates data in main RAM stays with the
 * CPUs until they fall well behind, or the device runs out of work. */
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

/* A CPU worker that frees a job is about to be free itself. */
static double cpu_backlog(struct placement *placement, const struct job *job, double length)
{
	bool on_cpu = this_worker != NO_WORKER && machine.workers[this_worker].node == STARPU_MAIN_RAM;
	return length * greedy_depth(placement->pool, job) +
	       (on_cpu ? 0 : placement_backlog(placement, STARPU_MAIN_RAM));
}

/* How much of the device's line counts against it. It would soon run an urgent job, which must not be left to
 * a far slower CPU. */
static double patience(const struct lineup *line, const struct job *job, bool far_slower, bool goes_on)
{
	if (!far_slower)
		return goes_on ? PATIENCE : 1;
	return job_key(job->priority, job->number) < load_relaxed(&line->late_key) ? 0 : 1 / SLOW_MARGIN;
}

static bool cpus_win(struct placement *placement, struct job *job, const struct offer *cpu,
		     const struct offer *device, bool owned)
{
	if (owned && cpu->length >= device->length)
		return false;
	struct guess guess = data_guess(job->accesses, job->count, device->node);
	double loss = cpu->length - device->length + placement->beta * (guess.to_host - guess.to_device);
	if (owned && loss >= 0)
		return false;
	bool far_slower = cpu->length > FAR_SLOWER * device->length;
	double weight = patience(&placement->lines[device->node], job, far_slower, guess.goes_on && !owned);
	double delay = loss + cpu_backlog(placement, job, cpu->length) - weight * device->backlog;
	/* The lanes change too often to be read for every job, and may hold the kernels that make its data.
	 */
	if (delay > 0 &&
	    (guess.to_host > 0 || delay > placement_avoided(placement, device->node, far_slower)))
		return false;
	job->flags |= loss > 0 ? JOB_MOVABLE : 0;
	return true;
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
	device.backlog = device.length <= BRIEF_ON_DEVICE ? load_relaxed(&placement->lines[device.node].work)
							  : placement_backlog(placement, device.node);
	bool on_cpus = brief && cpus_win(placement, job, &cpu, &device, owned);
	if (!trial_is_due(job->entry, on_cpus ? &device : &cpu, on_cpus ? &cpu : &device))
		return on_cpus ? cpus : devices;
	job->flags |= JOB_PLACED;
	return on_cpus ? node_bit(device.node) : cpus;
}

void side_note_home(const struct job *job, bool at_home)
{
	struct model_entry *entry = job->entry;
	bool homely = at_home && (contexts[job->context].charter.policy->options & POLICY_REUSE) &&
		      !model_has_cost_function(job->cl->model);
	for (uint32_t rest = job->nodes & ~node_bit(STARPU_MAIN_RAM); rest && homely;) {
		bool known = false;
		double on_cpu = model_length(entry, STARPU_MAIN_RAM, &known);
		double on_device = model_length(entry, take_bit(&rest), &known);
		homely = known && on_cpu < on_device &&
			 FAR_SLOWER * on_cpu < on_device * machine.on_node[STARPU_MAIN_RAM].count;
	}
	if (load_relaxed(&entry->homely) != homely)
		store_relaxed(&entry->homely, homely);
}

bool side_keeps_home(const struct job *job)
{
	if (!(job->flags & JOB_PLAIN) || !side_is_homely(job))
		return false;
	for (unsigned i = 0; i < job->count; i++)
		if (!handle_direct(job->accesses[i].handle, job->accesses[i].mode)) {
			side_note_home(job, false);
			return false;
		}
	return true;
}
