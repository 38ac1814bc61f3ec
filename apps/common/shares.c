/* Each worker counts its tasks on a cache line of its own, so counting costs no locked instruction. */
#include "apps/common/shares.h"

#include <inttypes.h>
#include <starpu.h>
#include <stdalign.h>
#include <stdatomic.h>

/* Two lines, since processors fetch them in pairs. */
enum { LINE_PAIR = 128, NAME_SIZE = 128 };

static struct {
	alignas(LINE_PAIR) _Atomic uint64_t tasks;
} counters[STARPU_NMAXWORKERS];

static uint64_t tasks_of(unsigned worker)
{
	return atomic_load_explicit(&counters[worker].tasks, memory_order_relaxed);
}

void app_count_task(void)
{
	unsigned worker = (unsigned)starpu_worker_get_id();
	atomic_store_explicit(&counters[worker].tasks, tasks_of(worker) + 1, memory_order_relaxed);
}

uint64_t app_tasks_counted(void)
{
	uint64_t total = 0;
	for (unsigned worker = 0; worker < starpu_worker_get_count(); worker++)
		total += tasks_of(worker);
	return total;
}

void app_shares_reset(void)
{
	for (unsigned worker = 0; worker < STARPU_NMAXWORKERS; worker++)
		atomic_store_explicit(&counters[worker].tasks, 0, memory_order_relaxed);
}

static void print_share(FILE *out, const char *name, uint64_t tasks)
{
	uint64_t total = app_tasks_counted();
	fprintf(out, "  %-44s %9" PRIu64 " tasks %5.1f%%\n", name, tasks,
		total ? 100 * (double)tasks / (double)total : 0);
}

void app_shares_print(FILE *out)
{
	char name[NAME_SIZE];
	unsigned cpus = starpu_cpu_worker_get_count();
	uint64_t on_cpus = 0;
	for (unsigned worker = 0; worker < starpu_worker_get_count(); worker++)
		if (starpu_worker_get_type((int)worker) == STARPU_CPU_WORKER)
			on_cpus += tasks_of(worker);
	snprintf(name, sizeof name, "CPU (%u worker%s)", cpus, cpus == 1 ? "" : "s");
	if (cpus)
		print_share(out, name, on_cpus);

	for (unsigned worker = 0; worker < starpu_worker_get_count(); worker++)
		if (starpu_worker_get_type((int)worker) != STARPU_CPU_WORKER) {
			starpu_worker_get_name((int)worker, name, sizeof name);
			print_share(out, name, tasks_of(worker));
		}
}
