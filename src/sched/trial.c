#include "sched/trial.h"

#define TRIAL_SHARE 0.01

enum {
	/* A job this small and this quick on a device is tried on a CPU at once: launching was most of its
	   time. */
	SMALL_BYTES = 16 << 10,
	SMALL_TIME = 10,
	/* A job on some data, but this little, seldom fills a device, so a CPU is likely far from its worst
	   case. It is tried once the device's backlog covers one part in NARROW_ODDS of that, or such jobs
	   have already taken as long. */
	NARROW_BYTES = 256 << 10,
	NARROW_ODDS = 8,
	NARROW_STAKE = 100000, /* the longest such worst case: a long kernel may well fill the device */
	CALIBRATION_TRIALS = 3,
	LEAST_TRIAL_COST = 100, /* a trial of something quick still costs a wake and a round trip */
};

bool trial_is_due(struct model_entry *entry, const struct offer *offer, const struct offer *best)
{
	struct timing *timing = &entry->timings[model_slot(offer->node, 0)];
	bool small = entry->size <= SMALL_BYTES && best->length <= SMALL_TIME;
	bool narrow = entry->size && entry->size <= NARROW_BYTES &&
		      offer->length <=
			      lesser(NARROW_STAKE, NARROW_ODDS * best->backlog + load_relaxed(&entry->spent));
	bool promising = offer->node == STARPU_MAIN_RAM && best->known && (small || narrow);
	if ((models_calibrating() || promising) &&
	    load_relaxed(&timing->estimate.count) < CALIBRATION_TRIALS &&
	    load_relaxed(&timing->trials) < CALIBRATION_TRIALS) {
		atomic_fetch_add(&timing->trials, 1);
		return true;
	}
	/* Moving the data also waits for the work in flight on it, and empties the pipeline behind it. */
	double risk = offer->length + 2 * (offer->data.copying + best->backlog) + LEAST_TRIAL_COST;
	if (!best->known || TRIAL_SHARE * load_relaxed(&entry->spent) < risk)
		return false;
	store_relaxed(&entry->spent, 0);
	return true;
}
