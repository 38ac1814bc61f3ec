#include "base/estimate.h"

/* Disturbances only lengthen a time, so an even count takes the lower of its two middle samples. */
static float lower_median(const float *samples, unsigned count)
{
	float sorted[ESTIMATE_WINDOW] = {0};
	for (unsigned i = 0; i < count; i++) {
		unsigned at = i;
		for (; at > 0 && sorted[at - 1] > samples[i]; at--)
			sorted[at] = sorted[at - 1];
		sorted[at] = samples[i];
	}
	return sorted[(count - 1) / 2];
}

void estimate_add(struct estimate *estimate, double sample)
{
	spin_lock(&estimate->lock);
	unsigned count = load_relaxed(&estimate->count);
	estimate->latest[count % ESTIMATE_WINDOW] = (float)sample;
	count = count < INT32_MAX ? count + 1 : ESTIMATE_WINDOW;
	store_relaxed(&estimate->value,
		      lower_median(estimate->latest, count < ESTIMATE_WINDOW ? count : ESTIMATE_WINDOW));
	store_release(&estimate->count, count);
	spin_unlock(&estimate->lock);
}

void estimate_restore(struct estimate *estimate, double value, unsigned count)
{
	for (unsigned i = 0; i < ESTIMATE_WINDOW; i++)
		estimate->latest[i] = (float)value;
	store_relaxed(&estimate->value, (float)value);
	store_release(&estimate->count, count);
}
