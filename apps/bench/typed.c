#include "typed.h"

#include <orrery.h>

struct values {
	uint64_t task;
	uint32_t cell;
};
typedef ORRERY_VARIABLE(uint64_t) cell;
typedef ORRERY_SIGNATURE(struct values, (STARPU_RW, cell, out), (STARPU_R, cell, a),
			 (STARPU_R, cell, b)) update_codelet;

static void update_on_cpu(void *buffers[], void *arg)
{
	ORRERY_OPEN(update_codelet, call, buffers, arg);
	uint64_t sum = call.args->task * call.args->cell + *call.a.data + *call.b.data;
	*call.out.data = graph_update(*call.out.data, sum);
}

int submit_typed(const starpu_data_handle_t *handles, struct step step, uint64_t task)
{
	static update_codelet update =
		ORRERY_CODELET(update_codelet, .name = "update", .cpu_funcs = {update_on_cpu});
	struct values values = {task, step.cells[0]};
	return orrery_submit(&update, &values, (STARPU_RW, (cell){handles[step.cells[0]]}),
			     (STARPU_R, (cell){handles[step.cells[1]]}),
			     (STARPU_R, (cell){handles[step.cells[2]]}));
}
