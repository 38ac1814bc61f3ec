/* Running totals for each worker and link, which programs read and reset. Any thread may call these. */
#ifndef ORRERY_TRACE_TALLY_H
#define ORRERY_TRACE_TALLY_H

#include <starpu_profiling.h>
#include <stdbool.h>

/* Dates count from this moment of clock_now. It is set while nothing is being profiled. */
extern int64_t tally_epoch;
struct timespec tally_date(int64_t moment);

void tally_task(unsigned worker, int64_t start, int64_t length, double flops);
void tally_sleep(unsigned worker, bool asleep);
void tally_copy(unsigned from, unsigned to, size_t bytes);

/* Each returns the totals since they were last reset, and then resets them if asked to. */
struct starpu_profiling_worker_info tally_of_worker(unsigned worker, bool reset);
struct starpu_profiling_bus_info tally_of_link(unsigned from, unsigned to, bool reset);

#endif
