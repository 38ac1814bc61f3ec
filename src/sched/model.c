/* The table of models and entries, and what they have measured. Readers take no lock. */
#include "sched/model.h"

#include "base/hash.h"
#include "graph/task.h"
#include "sched/model_file.h"
#include <math.h>
#include <string.h>

/* Past MOST_ENTRIES, new footprints of about the same size share an entry. */
enum { BUCKETS = 1 << 12, MOST_ENTRIES = 1 << 16, POINTS_PER_ENTRY = 3 };
#define LINKS_SYMBOL "orrery-links"

uint8_t node_classes[STARPU_MAXNODES];

static struct {
	pthread_mutex_t lock; /* for adding, which a model's file does from within */
	struct model *_Atomic models[BUCKETS];
	struct model_entry *_Atomic entries[BUCKETS];
	atomic_uint entry_count;
	size_t slots;
	int calibrate;
} table = {.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};

const char *node_hardware(unsigned node, char text[static NAME_SIZE + 16])
{
	const struct device *device = nodes[node].device;
	snprintf(text, NAME_SIZE + 16, "%s %s", kind_name(device ? device->driver->kind : STARPU_CPU_WORKER),
		 device ? device->name : machine.cpu_name);
	return text;
}

bool models_calibrating(void)
{
	return table.calibrate > 0;
}

static struct model *find_model(uint64_t key)
{
	struct model *model = load_acquire(&table.models[key % BUCKETS]);
	while (model && model->key != key)
		model = model->next;
	return model;
}

static struct model *model_keyed(uint64_t key, const char *symbol)
{
	struct model *model = find_model(key);
	if (model)
		return model;
	pthread_mutex_lock(&table.lock);
	if (!(model = find_model(key))) {
		model = or_die(calloc(1, sizeof *model + table.slots * sizeof(struct trend)));
		model->key = key;
		model->symbol = symbol ? or_die(strdup(symbol)) : NULL;
		model->next = load_relaxed(&table.models[key % BUCKETS]);
		if (symbol && table.calibrate < 2)
			model_load(model);
		store_release(&table.models[key % BUCKETS], model);
	}
	pthread_mutex_unlock(&table.lock);
	return model;
}

struct model *model_named(const char *symbol)
{
	return model_keyed(hash_text(symbol), symbol);
}

static struct model_entry *find_entry(uint64_t key)
{
	struct model_entry *entry = load_acquire(&table.entries[key % BUCKETS]);
	while (entry && entry->key != key)
		entry = entry->next_in_bucket;
	return entry;
}

static struct model_entry *add_entry(struct model *model, uint32_t footprint, size_t size)
{
	uint64_t key = hash_mix(model->key, footprint);
	pthread_mutex_lock(&table.lock);
	struct model_entry *entry = find_entry(key);
	if (!entry) {
		entry = or_die(calloc(1, sizeof *entry + table.slots * sizeof(struct timing)));
		*entry = (struct model_entry){load_relaxed(&table.entries[key % BUCKETS]),
					      model->entries,
					      key,
					      model,
					      footprint,
					      size,
					      0};
		model->entries = entry;
		atomic_fetch_add(&table.entry_count, 1);
		store_release(&table.entries[key % BUCKETS], entry);
	}
	pthread_mutex_unlock(&table.lock);
	return entry;
}

struct model_entry *model_entry_in(struct model *model, uint32_t footprint, size_t size)
{
	struct model_entry *entry = find_entry(hash_mix(model->key, footprint));
	if (!entry && load_relaxed(&table.entry_count) >= MOST_ENTRIES) {
		footprint = (uint32_t)(4 * log2((double)size + 1));
		entry = find_entry(hash_mix(model->key, footprint));
	}
	return entry ? entry : add_entry(model, footprint, size);
}

/* A handle's footprint is taken once, as its size is. */
static uint32_t footprint_of(handle_t *handle)
{
	uint32_t footprint = load_relaxed(&handle->footprint);
	if (!footprint && handle->ops->footprint)
		store_relaxed(&handle->footprint, footprint = handle->ops->footprint(handle));
	return footprint;
}

uint32_t model_data_footprint(const struct job *job)
{
	uint64_t hash = 0;
	for (const struct access *access = job->accesses; access < job->accesses + job->count; access++)
		if (!(access->mode & STARPU_NOFOOTPRINT))
			hash = hash_mix(hash, footprint_of(access->handle));
	return (uint32_t)hash;
}

static size_t sum_of_combinations(struct job *job, const struct starpu_perfmodel *declared)
{
	double *parameters = or_die(calloc(declared->nparameters + 1, sizeof *parameters));
	declared->parameters(job_task(job), parameters);
	double sum = 0;
	for (unsigned term = 0; term < declared->ncombinations; term++) {
		double product = 1;
		for (unsigned i = 0; i < declared->nparameters; i++)
			product *= pow(parameters[i], declared->combinations[term][i]);
		sum += product;
	}
	free(parameters);
	return sum > 0 && sum < 0x1p63 ? (size_t)sum : 0;
}

struct model_entry *model_entry_for(struct job *job, const struct starpu_perfmodel *declared)
{
	const struct starpu_codelet *cl = job->cl;
	uint64_t functions = hash_mix(hash_mix((uintptr_t)cl->cpu_funcs[0], (uintptr_t)cl->cuda_funcs[0]),
				      (uintptr_t)cl->opencl_funcs[0] ^ (uintptr_t)cl->cpu_func);
	bool named = declared && declared->symbol && *declared->symbol;
	struct model *model = named ? model_named(declared->symbol) : model_keyed(functions, NULL);
	size_t size = 0;
	bool sized = declared && (declared->size_base || (declared->parameters && declared->combinations));
	if (sized)
		size = declared->size_base ? declared->size_base(job_task(job), 0)
					   : sum_of_combinations(job, declared);
	for (unsigned i = 0; !sized && i < job->count; i++)
		size += job->accesses[i].mode & STARPU_NOFOOTPRINT ? 0 : job->accesses[i].handle->size;
	uint32_t footprint = declared && declared->footprint ? declared->footprint(job_task(job))
			     : sized                         ? (uint32_t)hash_mix(size, 0)
							     : model_data_footprint(job);
	return model_entry_in(model, footprint, size);
}

struct model_entry *model_entry_of(struct job *job)
{
	return job->entry ? job->entry : (job->entry = model_entry_for(job, job->cl->model));
}

static void add_point(struct model_entry *entry, size_t slot, double microseconds)
{
	struct trend *trend = &entry->model->trends[slot];
	double x = log((double)entry->size + 1);
	double y = log(fmax(microseconds, 1e-3));
	*trend = (struct trend){trend->count + 1, trend->x + x, trend->y + y, trend->xx + x * x,
				trend->xy + x * y};
	atomic_fetch_or(&entry->model->has_trend[slot / STARPU_MAXIMPLEMENTATIONS],
			1U << slot % STARPU_MAXIMPLEMENTATIONS);
}

/* A model's very first sample includes loading its code, so it makes no point of the trend. */
void model_record(struct model_entry *entry, size_t slot, double microseconds)
{
	struct estimate *estimate = &entry->timings[slot].estimate;
	struct model *model = entry->model;
	estimate_add(estimate, microseconds);
	spin_lock(&model->lock);
	bool *changed = &model->changed[slot / STARPU_MAXIMPLEMENTATIONS];
	if (*changed && load_relaxed(&estimate->count) <= POINTS_PER_ENTRY)
		add_point(entry, slot, load_relaxed(&estimate->value));
	*changed = true;
	spin_unlock(&model->lock);
}

void model_restore(struct model_entry *entry, size_t slot, double microseconds, unsigned count)
{
	estimate_restore(&entry->timings[slot].estimate, microseconds, count);
	add_point(entry, slot, microseconds);
}

static void record_from_timer(const struct timer *timer, double microseconds)
{
	struct model_entry *entry = timer->subject;
	if (!atomic_exchange(&entry->timings[timer->detail].spoilt, false))
		model_record(entry, timer->detail, microseconds);
}

struct timer model_timer(struct model_entry *entry, size_t slot)
{
	return (struct timer){record_from_timer, entry, slot};
}

/* With one size to go by, time is taken to grow in proportion. */
double model_time(const struct model_entry *entry, size_t slot)
{
	const struct estimate *estimate = &entry->timings[slot].estimate;
	if (load_acquire(&estimate->count))
		return load_relaxed(&estimate->value);
	if (!(load_relaxed(&entry->model->has_trend[slot / STARPU_MAXIMPLEMENTATIONS]) >>
		      slot % STARPU_MAXIMPLEMENTATIONS &
	      1))
		return NAN;
	spin_lock(&entry->model->lock);
	struct trend trend = entry->model->trends[slot];
	spin_unlock(&entry->model->lock);
	double mean_x = trend.x / trend.count;
	double mean_y = trend.y / trend.count;
	double variance = trend.xx / trend.count - mean_x * mean_x;
	double slope = variance > 1e-3 ? (trend.xy / trend.count - mean_x * mean_y) / variance : 1;
	return exp(mean_y + fmin(3, fmax(0, slope)) * (log((double)entry->size + 1) - mean_x));
}

/* Links are stored as one more model, in which an entry's time is that of a million bytes. */
static void exchange_links(bool storing)
{
	enum { SIZE = 1000 * 1000 };
	for (unsigned node = 1; node < machine.node_count; node++)
		for (unsigned kind = 0; kind < LINK_KINDS; kind++) {
			struct model_entry *entry = model_entry_in(model_named(LINKS_SYMBOL), kind, SIZE);
			struct estimate *stored = &entry->timings[model_slot(node, 0)].estimate;
			struct estimate *link = &nodes[node].device->links[kind];
			const struct estimate *from = storing ? link : stored;
			if (!load_relaxed(&from->count))
				continue;
			entry->model->changed[node_classes[node]] |= storing;
			estimate_restore(storing ? stored : link,
					 load_relaxed(&from->value) * (storing ? SIZE : 1.0 / SIZE), 1);
		}
}

void models_start(int calibrate)
{
	table.calibrate = calibrate;
	table.slots = (size_t)machine.node_count * STARPU_MAXIMPLEMENTATIONS;
	for (unsigned node = 0; node < machine.node_count; node++) {
		char name[NAME_SIZE + 16];
		char other[NAME_SIZE + 16];
		unsigned first = 0;
		while (strcmp(node_hardware(node, name), node_hardware(first, other)) != 0)
			first++;
		node_classes[node] = (uint8_t)first;
	}
	exchange_links(false);
}

static void retire_model(struct model *model)
{
	if (model->symbol)
		model_store(model);
	for (struct model_entry *entry = model->entries, *next; entry; entry = next) {
		next = entry->next_in_model;
		store_relaxed(&table.entries[entry->key % BUCKETS], NULL);
		free(entry);
	}
	free(model->symbol);
	free(model);
}

void models_stop(void)
{
	if (!table.slots)
		return;
	exchange_links(true);
	for (size_t bucket = 0; load_relaxed(&table.entry_count) && bucket < BUCKETS; bucket++)
		for (struct model *model = atomic_exchange(&table.models[bucket], NULL), *next; model;
		     model = next) {
			next = model->next;
			retire_model(model);
		}
	store_relaxed(&table.entry_count, 0);
	table.slots = 0;
}
