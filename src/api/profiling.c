/* <starpu_profiling.h>, and the statistics that STARPU_WORKER_STATS and STARPU_BUS_STATS print. */
#include "api/check.h"
#include "api/tracing.h"
#include "trace/observe.h"
#include "trace/tally.h"
#include <starpu.h>

#define MIB 1048576.0

double starpu_timing_timespec_to_us(const struct timespec *time)
{
	return 1e6 * (double)time->tv_sec + 1e-3 * (double)time->tv_nsec;
}

double starpu_timing_timespec_delay_us(const struct timespec *start, const struct timespec *end)
{
	return starpu_timing_timespec_to_us(
		&(struct timespec){end->tv_sec - start->tv_sec, end->tv_nsec - start->tv_nsec});
}

static void reset_counts(void)
{
	for (unsigned worker = 0; worker < machine.worker_count; worker++)
		tally_of_worker(worker, true);
	for (int bus = 0; bus < starpu_bus_get_count(); bus++)
		starpu_bus_get_profiling_info(bus, NULL);
}

int starpu_profiling_status_set(int status)
{
	if (status != STARPU_PROFILING_ENABLE && status != STARPU_PROFILING_DISABLE)
		return refuse("%s: %d is neither STARPU_PROFILING_ENABLE nor _DISABLE", __func__, status);
	if (status)
		reset_counts();
	return observer_set(OBSERVER_PROFILING, status);
}

int starpu_profiling_status_get(void)
{
	return observing() & OBSERVER_PROFILING ? STARPU_PROFILING_ENABLE : STARPU_PROFILING_DISABLE;
}

void starpu_profiling_init(void)
{
	reset_counts();
	if (setting_integer(SETTING_PROFILING) || setting_integer(SETTING_WORKER_STATS))
		observer_set(OBSERVER_PROFILING, true);
}

void profiling_start(void)
{
	/* Reading the clock first puts the epoch a little early, so no date precedes the same moment's
	 * starpu_timing_now. */
	int64_t now = clock_now();
	tally_epoch = now - (int64_t)(MICROSECOND * starpu_timing_now());
	starpu_profiling_init();
}

void profiling_stop(void)
{
	starpu_profiling_bus_helper_display_summary();
	starpu_profiling_worker_helper_display_summary();
	observer_set(OBSERVER_PROFILING, false);
}

int starpu_profiling_worker_get_info(int workerid, struct starpu_profiling_worker_info *info)
{
	int status = check_worker(workerid, __func__);
	if (status)
		return status;
	struct starpu_profiling_worker_info counts = tally_of_worker((unsigned)workerid, true);
	if (info)
		*info = counts;
	return 0;
}

int starpu_bus_get_count(void)
{
	return (int)node_count * ((int)node_count - 1);
}

/* Buses are numbered by their higher node, so that adding a node renumbers none. */
int starpu_bus_get_id(int source, int destination)
{
	if ((unsigned)source >= node_count || (unsigned)destination >= node_count || source == destination)
		return -1;
	return source > destination ? source * (source - 1) + 2 * destination
				    : destination * (destination - 1) + 2 * source + 1;
}

static int end_of(int bus, bool source)
{
	if (bus < 0 || bus >= starpu_bus_get_count())
		return -1;
	int higher = 1;
	while (higher * (higher + 1) <= bus)
		higher++;
	bool upwards = bus % 2;
	return upwards == source ? (bus - higher * (higher - 1)) / 2 : higher;
}

int starpu_bus_get_src(int bus)
{
	return end_of(bus, true);
}

int starpu_bus_get_dst(int bus)
{
	return end_of(bus, false);
}

static struct starpu_profiling_bus_info bus_counts(int bus, bool reset)
{
	return tally_of_link((unsigned)starpu_bus_get_src(bus), (unsigned)starpu_bus_get_dst(bus), reset);
}

int starpu_bus_get_profiling_info(int bus, struct starpu_profiling_bus_info *info)
{
	if (starpu_bus_get_src(bus) < 0)
		return refuse("%s: there is no bus %d", __func__, bus);
	struct starpu_profiling_bus_info counts = bus_counts(bus, true);
	if (info)
		*info = counts;
	return 0;
}

void starpu_profiling_bus_helper_display_summary(void)
{
	if (!setting_integer(SETTING_BUS_STATS))
		return;
	fprintf(stderr, "%12s %12s %12s  link\n", "copies", "MiB", "mean MiB/s");
	for (int bus = 0; bus < starpu_bus_get_count(); bus++) {
		struct starpu_profiling_bus_info info = bus_counts(bus, false);
		char from[NAME_SIZE];
		char to[NAME_SIZE];
		starpu_memory_node_get_name((unsigned)starpu_bus_get_src(bus), from, sizeof from);
		starpu_memory_node_get_name((unsigned)starpu_bus_get_dst(bus), to, sizeof to);
		double size = (double)info.transferred_bytes / MIB;
		if (info.transfer_count)
			fprintf(stderr, "%12d %12.3f %12.1f  %s to %s\n", info.transfer_count, size,
				1e6 * size / starpu_timing_timespec_to_us(&info.total_time), from, to);
	}
}

void starpu_profiling_worker_helper_display_summary(void)
{
	if (!setting_integer(SETTING_WORKER_STATS))
		return;
	fprintf(stderr, "%12s %12s %12s %12s %12s  worker\n", "tasks", "total ms", "working ms", "asleep ms",
		"GFlop/s");
	for (unsigned worker = 0; worker < machine.worker_count; worker++) {
		struct starpu_profiling_worker_info info = tally_of_worker(worker, false);
		char name[2 * NAME_SIZE];
		starpu_worker_get_name((int)worker, name, sizeof name);
		double total = starpu_timing_timespec_to_us(&info.total_time);
		fprintf(stderr, "%12d %12.3f %12.3f %12.3f %12.1f  %s\n", info.executed_tasks, 1e-3 * total,
			1e-3 * starpu_timing_timespec_to_us(&info.executing_time),
			1e-3 * starpu_timing_timespec_to_us(&info.sleeping_time), 1e-3 * info.flops / total,
			name);
	}
}

void starpu_codelet_display_stats(const struct starpu_codelet *codelet)
{
	const char *title = task_name(NULL, codelet);
	unsigned long total = 0;
	for (unsigned worker = 0; worker < machine.worker_count; worker++)
		total += codelet->per_worker_stats[worker];
	fprintf(stderr, "codelet %s: %lu tasks while profiling was on%s\n", title ? title : "with no name",
		total, total ? "" : " (STARPU_PROFILING=1 turns it on)");
	for (unsigned worker = 0; total && worker < machine.worker_count; worker++) {
		char name[2 * NAME_SIZE];
		starpu_worker_get_name((int)worker, name, sizeof name);
		unsigned long tasks = codelet->per_worker_stats[worker];
		fprintf(stderr, "%12lu %5.1f%%  %s\n", tasks, 100 * (double)tasks / (double)total, name);
	}
}

static void display_handle(handle_t *handle, void *unused)
{
	(void)unused;
	char name[NAME_SIZE];
	fprintf(stderr, "%s, %zu bytes, is valid on nodes:", handle_describe(handle, name), handle->size);
	for (unsigned node = 0; node < node_count; node++) {
		const struct replica *replica = replica_on(handle, node);
		if (replica && replica->valid)
			fprintf(stderr, " %u", node);
	}
	fputc('\n', stderr);
}

void starpu_data_display_memory_stats(void)
{
	for (unsigned node = 0; node < node_count; node++) {
		char name[NAME_SIZE];
		starpu_memory_node_get_name(node, name, sizeof name);
		fprintf(stderr, "node %u, %s: %.3f MiB allocated by the runtime\n", node, name,
			(double)nodes[node].used / MIB);
	}
	data_lock();
	handles_visit(display_handle, NULL);
	data_unlock();
}
