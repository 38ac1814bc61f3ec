#include "base/machine.h"

#include "base/error.h"

struct machine machine;
THREAD_LOCAL int this_worker = NO_WORKER;

const char *kind_name(enum starpu_worker_archtype kind)
{
	static const char *const names[STARPU_NARCH] = {"CPU", "CUDA", "OpenCL"};
	return kind < STARPU_NARCH ? names[kind] : "unknown";
}

int machine_add_workers(enum starpu_worker_archtype kind, unsigned node, int devid, unsigned count)
{
	if (count > STARPU_NMAXWORKERS - machine.worker_count)
		return refuse("starpu_init: more than %d workers were asked for", STARPU_NMAXWORKERS);
	machine.on_node[node] = (struct worker_range){machine.worker_count, count};
	for (unsigned i = 0; i < count; i++) {
		struct worker_info *worker = &machine.workers[machine.worker_count++];
		*worker = (struct worker_info){
			.kind = kind,
			.node = node,
			.devid = kind == STARPU_CPU_WORKER ? (int)i : devid,
			.cpu = -1,
			.device = {kind, devid, 1},
			.arch = {1, &worker->device},
		};
	}
	for (unsigned kinds = 0; count && kinds < 1 << STARPU_NARCH; kinds++)
		machine.nodes_for[kinds] |= kinds >> kind & 1 ? node_bit(node) : 0;
	return 0;
}
