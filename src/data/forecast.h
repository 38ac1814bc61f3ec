/* What it would take to have a job's data on a node. Under the data lock; it changes nothing. */
#ifndef DATA_FORECAST_H
#define DATA_FORECAST_H

#include "data/coherence.h"

/* Times are predicted microseconds from now. */
struct forecast {
	double ready;   /* until the work in flight on this data allows the job to start */
	double copying; /* of the copies that have yet to be started */
	double planned; /* the same, without the copies that tasks already placed there will make */
	double shared;  /* the same, with each copy divided among the submitted accesses that may profit from
			   it */
	size_t missing; /* bytes to be copied */
};

struct forecast data_forecast(const struct access *accesses, unsigned count, unsigned node);

/* Notes that a job has been placed on a node. */
void data_plan(const struct access *accesses, unsigned count, unsigned node);
/* The device that last wrote, and still has, the largest data that a job writes; else NO_NODE. */
int data_owner(const struct access *accesses, unsigned count);

/* Whether an access would need a copy to a node. */
bool access_is_missing(const struct access *access, unsigned node);

#endif
