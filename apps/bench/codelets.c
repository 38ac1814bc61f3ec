/* A codelet learns its buffer count only from its task, and asking for the task has a cost of its own. So
 * each arity has a function, as in a real program. */
#include "codelets.h"

#include "apps/common/opencl.h"
#ifdef HAVE_CUDA
#include "launch.h"
#endif

static struct work current;

static uint64_t *address(void *buffer)
{
	return (uint64_t *)STARPU_VARIABLE_GET_PTR(buffer);
}

#ifdef HAVE_CUDA
static void update_on_cuda(void *buffers[], uint32_t arity)
{
	struct operands operands = {0};
	for (uint32_t i = 0; i < arity; i++)
		operands.cells[i] = address(buffers[i]);
	launch_update(operands, starpu_cuda_get_local_stream());
}
#endif

#ifdef HAVE_OPENCL
static const char opencl_source[] =
#include "apps/bench/update.cl.h"
	;
static struct app_cl_program program = {.name = "update", .source = opencl_source};
static bool program_built;

static void update_on_opencl(void *buffers[], uint32_t arity)
{
	cl_mem cells[GRAPH_DEVICE_ARITY] = {0};
	for (uint32_t i = 0; i < arity; i++)
		cells[i] = (cl_mem)address(buffers[i]);
	const struct app_cl_argument arguments[] = {APP_CL_ARG(arity),    APP_CL_ARG(cells[0]),
						    APP_CL_ARG(cells[1]), APP_CL_ARG(cells[2]),
						    APP_CL_ARG(cells[3]), {0}};
	app_cl_launch(app_cl_kernel(&program, "update"), 1, (size_t[]){1}, NULL, arguments);
}
#endif

/* The work lies between the reads and the write, where a task run too early or too late is caught. */
static void update_on_cpu(void *buffers[], uint32_t arity, uint64_t sum)
{
	for (uint32_t i = 1; i < arity; i++)
		sum += *address(buffers[i]);
	uint64_t next = graph_update(*address(buffers[0]), sum);
	work_burn(current.rounds);
	*address(buffers[0]) = next;
}

static inline void update(void *buffers[], uint32_t arity, void *values)
{
#ifdef HAVE_CUDA
	if (current.device == DEVICE_CUDA) {
		update_on_cuda(buffers, arity);
		return;
	}
#endif
#ifdef HAVE_OPENCL
	if (current.device == DEVICE_OPENCL) {
		update_on_opencl(buffers, arity);
		return;
	}
#endif
	uint64_t task = 0;
	uint32_t cell = 0;
	if (current.way == WAY_VALUES)
		starpu_codelet_unpack_args(values, &task, &cell);
	update_on_cpu(buffers, arity, task * cell);
}

static void update1(void *buffers[], void *values)
{
	update(buffers, 1, values);
}

static void update2(void *buffers[], void *values)
{
	update(buffers, 2, values);
}

static void update3(void *buffers[], void *values)
{
	update(buffers, 3, values);
}

static void update4(void *buffers[], void *values)
{
	update(buffers, 4, values);
}

static void update_wide(void *buffers[], void *values)
{
	update(buffers, current.size, values);
}

static void copy(void *buffers[], void *values)
{
	(void)values;
	*address(buffers[0]) = *address(buffers[1]);
}

static void do_nothing(void *buffers[], void *values)
{
	(void)buffers;
	(void)values;
}

/* Buffers after the first are read. */
static void define(struct starpu_codelet *codelet, const char *name, starpu_cpu_func_t function,
		   uint32_t arity, enum starpu_data_access_mode first_mode)
{
	static enum starpu_data_access_mode many_modes[GRAPH_MAX_ARITY];

	*codelet = (struct starpu_codelet){.name = name, .nbuffers = (int)arity};
	if (arity > STARPU_NMAXBUFS)
		codelet->dyn_modes = many_modes;
	enum starpu_data_access_mode *modes = codelet->dyn_modes ? codelet->dyn_modes : codelet->modes;
	for (uint32_t i = 0; i < arity; i++)
		modes[i] = i == 0 ? first_mode : STARPU_R;

	switch (current.device) {
	case DEVICE_CPU:
		codelet->cpu_funcs[0] = function;
		break;
	case DEVICE_CUDA:
		codelet->cuda_funcs[0] = function;
		codelet->cuda_flags[0] = STARPU_CUDA_ASYNC;
#ifdef ORRERY
		if (current.way == WAY_RECORDED)
			codelet->cuda_flags[0] |= ORRERY_CUDA_CAPTURABLE | ORRERY_CUDA_CONCURRENT;
#endif
		break;
	case DEVICE_OPENCL:
		codelet->opencl_funcs[0] = function;
		codelet->opencl_flags[0] = STARPU_OPENCL_ASYNC;
		break;
	}
}

struct codelets *codelets_prepare(const struct work *work)
{
	static struct codelets codelets;
	static struct starpu_perfmodel model = {.type = STARPU_HISTORY_BASED,
						.symbol = "orrery_bench_update"};
	static const starpu_cpu_func_t functions[] = {NULL, update1, update2, update3, update4};

	current = *work;
	enum starpu_data_access_mode mode = work->way == WAY_COMMUTE ? STARPU_RW | STARPU_COMMUTE : STARPU_RW;
	for (uint32_t arity = 1; arity <= GRAPH_DEVICE_ARITY; arity++) {
		define(&codelets.update[arity], "update", functions[arity], arity, mode);
		codelets.update[arity].model = work->way == WAY_MODELLED ? &model : NULL;
	}
	if (work->shape == SHAPE_WIDE)
		define(&codelets.update[work->size], "update", update_wide, work->size, mode);
	define(&codelets.copy, "copy", copy, 2, STARPU_W);
	define(&codelets.upload, "upload", do_nothing, 1, STARPU_RW);

#ifdef HAVE_OPENCL
	if (work->device == DEVICE_OPENCL && !program_built) {
		app_cl_build(&program);
		program_built = true;
	}
#endif
	return &codelets;
}

void codelets_release(void)
{
#ifdef HAVE_OPENCL
	if (program_built)
		app_cl_release(&program);
	program_built = false;
#endif
}
