/* Combined workers, and a codelet's place in a parallel task. */
#include "api/check.h"
#include "worker/gang.h"
#include <starpu.h>

int starpu_combined_worker_get_size(void)
{
	return this_worker == NO_WORKER ? -1 : (int)STARPU_MAX(this_place.size, 1);
}

int starpu_combined_worker_get_rank(void)
{
	return this_worker == NO_WORKER ? -1 : (int)this_place.rank;
}

int starpu_combined_worker_get_id(void)
{
	return this_place.combined ? this_place.combined : this_worker;
}

int starpu_combined_worker_assign_workerid(int count, int workerids[])
{
	bool listed[STARPU_NMAXWORKERS] = {0};
	if (count < 1 || !workerids)
		return refuse("%s: the list of workers is empty", __func__);
	for (int i = 0; i < count; i++) {
		int status = check_worker(workerids[i], __func__);
		if (status)
			return status;
		if (listed[workerids[i]] || machine.workers[workerids[i]].kind != STARPU_CPU_WORKER)
			return refuse("%s: worker %d is listed twice, or is not a CPU", __func__,
				      workerids[i]);
		listed[workerids[i]] = true;
	}
	int id = combined_worker_for(workerids, (unsigned)count);
	return id >= 0 ? id
		       : refuse("%s: there can be %d combined workers, and no more", __func__,
				STARPU_NMAX_COMBINEDWORKERS);
}

unsigned starpu_combined_worker_get_count(void)
{
	return machine.combined_count;
}

unsigned starpu_worker_is_combined_worker(int id)
{
	return machine_combined_worker((unsigned)id) != NULL;
}

int starpu_combined_worker_get_description(int id, int *size, int **workerids)
{
	const struct combined_worker *combined = machine_combined_worker((unsigned)id);
	if (!combined)
		return refuse("%s: there is no combined worker %d", __func__, id);
	if (size)
		*size = (int)combined->size;
	if (workerids)
		*workerids = combined->ids;
	return 0;
}
