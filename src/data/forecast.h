/* What it would take to have a job's data on a node. Under the data lock; it changes nothing. */
#ifndef DATA_FORECAST_H
#define DATA_FORECAST_H

#include "data/coherence.h"

/* Times are predicted microseconds from now. A glance is quick enough to take at many jobs for each one that
 * runs. */
struct glance {
	double ready;   /* until the work in flight on this data allows the job, or its copies, to start */
	size_t missing; /* bytes to be copied */
	uint32_t which; /* a bit for each of the first accesses that needs a copy */
	float wear;     /* the most tasks that one of its replicas has served since it came */
};

struct glance data_glance(const struct access *accesses, unsigned count, unsigned node);

struct forecast {
	double copying; /* of the copies that have yet to be started */
	double planned; /* the same, without the copies that tasks already placed there will make */
	double shared; /* that again, with each copy divided among the submitted accesses that may profit from
			  it */
};

struct forecast data_forecast(const struct access *accesses, unsigned count, unsigned node);

/* Notes that a job has been placed on a node. */
void data_plan(const struct access *accesses, unsigned count, unsigned node);

/* The rest needs no lock. */

/* The device that last wrote, and still has, the largest data that a job writes; else NO_NODE. */
int data_owner(const struct access *accesses, unsigned count);

/* Roughly, the shared times of copies if the job ran on a CPU, and on one device. */
struct guess {
	double to_host, to_device;
	bool goes_on; /* a later task updates what it updates */
};

struct guess data_guess(const struct access *accesses, unsigned count, unsigned device);

/* About how many updates, this job's included, its results have yet to get. It is 1 if what the job reads
 * will change, since other jobs may then soon depend on it. */
unsigned data_chain_length(const struct access *accesses, unsigned count);

#endif
