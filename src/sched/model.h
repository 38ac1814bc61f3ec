/* What tasks cost. Every codelet has a model, whether it declares one or not, with an entry for each
 * footprint of its data. An entry holds a time for each class of hardware and each implementation: nodes
 * whose hardware has the same name form one class, and share what they learn. Times are in microseconds. */
#ifndef SCHED_MODEL_H
#define SCHED_MODEL_H

#include "graph/job.h"
#include "sched/regression.h"

/* Sums for a straight line through log(time) against log(size), which predicts sizes not yet seen. */
struct trend {
	double count, x, y, xx, xy;
};

struct model {
	struct model *next;
	uint64_t key;
	char *symbol; /* null if it is not kept between runs */
	struct model_entry *entries;
	struct regression *regression; /* if it is a multiple regression; its sums are under the lock */
	bool partial;                  /* it could not be loaded whole, so it must not replace its file */
	atomic_uchar has_trend[STARPU_MAXNODES]; /* by class, a bit for each implementation */
	struct spinlock lock;                    /* guards the rest */
	bool changed[STARPU_MAXNODES];           /* by class, in this run */
	struct trend trends[];                   /* by model_slot */
};

struct timing {
	struct estimate estimate;
	atomic_uint trials; /* jobs sent here in order to measure it */
	atomic_bool spoilt; /* the next sample from a timer includes loading code, and is dropped */
	atomic_bool loaded; /* that has happened once */
};

struct model_entry {
	struct model_entry *next_in_bucket, *next_in_model;
	uint64_t key;
	struct model *model;
	uint32_t footprint;
	size_t size;
	double *parameters;    /* if it is a point of a regression; then, by slot, its time there or NaN */
	_Atomic float spent;   /* predicted time placed since the last trial */
	_Atomic float on_core; /* what a core would take at worst by the tasks' own flops, or 0 */
	atomic_int unlaunched; /* until a CPU is measured: about how many jobs that one could run have yet to
				  start */
	atomic_bool homely;    /* see side_note_home */
	struct timing timings[]; /* by model_slot */
};

/* One timing, as it is stored. */
struct model_row {
	uint32_t footprint;
	size_t size;
	unsigned implementation, samples;
	double microseconds;
	unsigned parameter_count;
	const double *parameters; /* the reader's own, until it reads on */
};

/* A node's class is the lowest node with the same hardware. */
extern uint8_t node_classes[STARPU_MAXNODES];

static inline size_t model_slot(unsigned node, unsigned implementation)
{
	return (size_t)node_classes[node] * STARPU_MAXIMPLEMENTATIONS + implementation;
}

/* The kind and name of a node's hardware. */
const char *node_hardware(unsigned node, char text[static NAME_SIZE + 16]);

/* `calibrate` is as STARPU_CALIBRATE. Stopping stores the models. */
void models_start(int calibrate);
void models_stop(void);
bool models_calibrating(void);

/* The job's entry, which is looked up once. It may call the model's size and footprint functions. If memory
 * is short, this is a spare entry that records nothing. */
struct model_entry *model_entry_of(struct job *job);
/* The entry for a model and a task's footprint. */
struct model_entry *model_entry_for(struct job *job, const struct starpu_perfmodel *declared);
uint32_t model_data_footprint(const struct job *job);

void model_record(struct model_entry *entry, size_t slot, double microseconds);
/* Takes in a time from an earlier run. */
void model_restore(struct model *model, unsigned node, const struct model_row *row);
/* A timer that records into an entry. */
struct timer model_timer(struct model_entry *entry, size_t slot);
/* Counts a job in or out of its entry's `unlaunched`. */
static inline void model_count_unlaunched(const struct job *job, int change)
{
	if ((job->nodes & node_bit(STARPU_MAIN_RAM)) && !load_relaxed(&job->entry->timings[0].estimate.count))
		atomic_fetch_add_explicit(&job->entry->unlaunched, change, memory_order_relaxed);
}

/* Measured or fitted; NaN if neither. */
double model_time(const struct model_entry *entry, size_t slot);

/* The time of the best implementation on a node. Where nothing has been measured there, `known` is cleared,
 * and the time is what the hardware's peak rates suggest: for a slow node, about the worst case. */
double model_length(const struct model_entry *entry, unsigned node, bool *known);

/* What the program's own cost function says, or NaN if it has none for this worker. */
double model_declared_cost(struct job *job, unsigned worker, unsigned implementation);
static inline bool model_has_cost_function(const struct starpu_perfmodel *model)
{
	return model && (model->type == STARPU_PER_WORKER || model->type == STARPU_PER_ARCH ||
			 model->type == STARPU_COMMON);
}

/* Cost functions set for single devices, as a model's `state`. */
struct device_cost {
	struct device_cost *next;
	struct starpu_perfmodel_device device;
	unsigned implementation;
	struct starpu_perfmodel_per_arch entry;
};

/* The implementation that a worker should run: one not yet measured, else the fastest. */
unsigned model_choose_implementation(struct job *job, unsigned worker);

#endif
