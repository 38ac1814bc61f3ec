/* The runner for the StarPU API: the same source measures Orrery and StarPU. */
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "apps/common/options.h"
#include "apps/common/progress.h"
#include "codelets.h"
#include "submit.h"

static void start(void)
{
	int status = starpu_init(NULL);
	if (status != 0)
		app_fatal("cannot start the runtime: %s", strerror(-status));
}

static void stop(void)
{
	codelets_release();
	starpu_shutdown();
}

static double start_stop_seconds(void)
{
	stop();
	double before = app_seconds();
	start();
	stop();
	double seconds = app_seconds() - before;
	start();
	return seconds;
}

static double idle_cores(double seconds)
{
	double before = app_seconds();
	clock_t used = clock();
	usleep((useconds_t)(seconds * 1e6));
	return (double)(clock() - used) / CLOCKS_PER_SEC / (app_seconds() - before);
}

/* The peak is the whole process's, so this comes after only small runs. */
static double peak_bytes(const struct work *work)
{
	submit_graph(work);
	struct rusage usage;
	getrusage(RUSAGE_SELF, &usage);
	return (double)usage.ru_maxrss * 1024;
}

static struct outcome perform(const struct work *work)
{
	const unsigned workers[] = {[DEVICE_CPU] = starpu_cpu_worker_get_count(),
				    [DEVICE_CUDA] = starpu_cuda_worker_get_count(),
				    [DEVICE_OPENCL] = starpu_opencl_worker_get_count()};
	struct outcome outcome = {.workers = workers[work->device]};
	if (outcome.workers == 0)
		return outcome;

	if (work->measure == MEASURE_START_STOP)
		outcome.value = start_stop_seconds();
	else if (work->measure == MEASURE_IDLE)
		outcome.value = idle_cores(work->seconds);
	else if (work->measure == MEASURE_PEAK_MEMORY)
		outcome.value = peak_bytes(work);
	else
		outcome.value = submit_graph(work);
	return outcome;
}

int main(void)
{
	start();
	work_serve(perform);
	stop();
	return 0;
}
