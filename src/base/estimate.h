/* A running estimate that survives outliers and follows drift: the median of the latest samples. */
#ifndef BASE_ESTIMATE_H
#define BASE_ESTIMATE_H

#include "base/sync.h"

enum { ESTIMATE_WINDOW = 5 };

/* Zeroed, it has no sample. `value` and `count` may be read at any time. */
struct estimate {
	_Atomic float value;
	atomic_uint count;
	struct spinlock lock;
	float latest[ESTIMATE_WINDOW];
};

void estimate_add(struct estimate *estimate, double sample);
/* Starts from what an earlier run learnt. */
void estimate_restore(struct estimate *estimate, double value, unsigned count);

#endif
