/* What a program can attach to a handle, or have done to its value: reductions, write-through, copies and
 * serialisation. */
#include "api/check.h"
#include "graph/switch.h"
#include "graph/task.h"
#include <orrery.h>

/* Applies a change to a handle and all its descendants. */
static void change_family(struct batch *batch, handle_t *handle, const struct reduction_methods *methods,
			  const uint32_t *write_through)
{
	struct arrangement *arrangement = arrangement_of(batch, handle);
	if (methods)
		arrangement->methods = *methods;
	if (write_through)
		arrangement->write_through = *write_through;
	for (struct link *link = arrangement->plans.first; link; link = link->next)
		for (unsigned i = 0; i < plan_of(link)->count; i++)
			change_family(batch, plan_of(link)->children[i], methods, write_through);
}

static struct starpu_codelet *runnable(struct starpu_codelet *cl)
{
	return cl && cl->where == STARPU_NOWHERE ? &codelet_idle : cl;
}

void starpu_data_set_reduction_methods_with_args(starpu_data_handle_t handle, struct starpu_codelet *combine,
						 void *combine_arg, struct starpu_codelet *initialise,
						 void *initialise_arg)
{
	const char *call = "starpu_data_set_reduction_methods";
	require(check_handle(handle, call));
	if ((combine && combine->nbuffers != 2) || (initialise && initialise->nbuffers != 1))
		fatal("%s: the reduction codelet must have 2 buffers, and the initialiser 1", call);
	struct batch batch;
	batch_open(&batch);
	change_family(&batch, handle,
		      &(struct reduction_methods){runnable(combine), runnable(initialise), combine_arg,
						  initialise_arg},
		      NULL);
	batch_close(&batch);
}

void starpu_data_set_reduction_methods(starpu_data_handle_t handle, struct starpu_codelet *combine,
				       struct starpu_codelet *initialise)
{
	starpu_data_set_reduction_methods_with_args(handle, combine, NULL, initialise, NULL);
}

void starpu_data_set_wt_mask(starpu_data_handle_t handle, uint32_t mask)
{
	require(check_handle(handle, __func__));
	struct batch batch;
	batch_open(&batch);
	change_family(&batch, handle, NULL, &mask);
	batch_close(&batch);
}

void starpu_data_set_ooc_flag(starpu_data_handle_t handle, unsigned flag)
{
	require(check_handle(handle, __func__));
	store_relaxed(&handle->in_core, !flag);
}

unsigned starpu_data_get_ooc_flag(starpu_data_handle_t handle)
{
	require(check_handle(handle, __func__));
	return !load_relaxed(&handle->in_core);
}

/* The buffers are the destination and the source, and the argument is their copy methods. */
static void copy_on_worker(void **buffers, void *arg)
{
	const struct starpu_data_copy_methods *methods = arg;
	unsigned node = starpu_worker_get_local_memory_node();
	if (buffers[0] == buffers[1])
		return;
	int status = methods->any_to_any ? methods->any_to_any(buffers[1], node, buffers[0], node, this_lane)
					 : methods->ram_to_ram(buffers[1], node, buffers[0], node);
	if (status && status != -EAGAIN)
		orrery_task_fail("the data interface's copy method returned an error");
}

static struct starpu_codelet copy_codelet = {
	.cpu_funcs = {copy_on_worker},
	.cuda_funcs = {copy_on_worker},
	.cuda_flags = {STARPU_CUDA_ASYNC},
	.opencl_funcs = {copy_on_worker},
	.opencl_flags = {STARPU_OPENCL_ASYNC},
	.nbuffers = 2,
	.modes = {STARPU_W, STARPU_R},
	.name = "starpu_data_cpy",
};

int starpu_data_cpy_priority(starpu_data_handle_t to, starpu_data_handle_t from, int asynchronous,
			     void (*callback)(void *), void *arg, int priority)
{
	const char *call = "starpu_data_cpy";
	int status = check_handle(to, call);
	if (status || (status = check_handle(from, call)))
		return status;
	const struct starpu_data_copy_methods *methods = to->ops->copy_methods;
	if (to->ops->interfaceid != from->ops->interfaceid)
		return refuse("%s: the two handles are of different types", call);
	/* A vector takes the length of what it is given, and a program's own type has its own rules. */
	enum starpu_data_interface_id type = to->ops->interfaceid;
	bool fixed = type < STARPU_MAX_INTERFACE_ID && type != STARPU_VECTOR_INTERFACE_ID && to->ops->compare;
	if (fixed && !to->ops->compare(to->host.interface, from->host.interface))
		return refuse("%s: the two handles are of different shapes", call);
	if (!methods || (!methods->any_to_any && !methods->ram_to_ram))
		return refuse("%s: the data interface has neither any_to_any nor ram_to_ram", call);
	return starpu_task_insert(&copy_codelet, STARPU_W, to, STARPU_R, from, STARPU_CL_ARGS_NFREE, methods,
				  (size_t)0, STARPU_EXECUTE_WHERE,
				  (unsigned long long)(methods->any_to_any
							       ? STARPU_CPU | STARPU_CUDA | STARPU_OPENCL
							       : STARPU_CPU),
				  STARPU_CALLBACK_WITH_ARG_NFREE, callback, arg, STARPU_PRIORITY, priority,
				  STARPU_TASK_SYNCHRONOUS, !asynchronous, 0);
}

int starpu_data_cpy(starpu_data_handle_t to, starpu_data_handle_t from, int asynchronous,
		    void (*callback)(void *), void *arg)
{
	return starpu_data_cpy_priority(to, from, asynchronous, callback, arg, 0);
}

static int check_packing(const handle_t *handle, unsigned node, const char *call)
{
	int status = check_handle(handle, call);
	return status ? status : check_node(node, call);
}

static int lacks(const char *method, const char *call)
{
	return refuse("%s: the data interface has no %s method", call, method);
}

int starpu_data_pack_node(starpu_data_handle_t handle, unsigned node, void **buffer, starpu_ssize_t *size)
{
	int status = check_packing(handle, node, __func__);
	if (status || !handle->ops->pack_data)
		return status ? status : lacks("pack_data", __func__);
	return handle->ops->pack_data(handle, node, buffer, size);
}

int starpu_data_pack(starpu_data_handle_t handle, void **buffer, starpu_ssize_t *size)
{
	return starpu_data_pack_node(handle, starpu_worker_get_local_memory_node(), buffer, size);
}

int starpu_data_peek_node(starpu_data_handle_t handle, unsigned node, void *buffer, size_t size)
{
	int status = check_packing(handle, node, __func__);
	if (status || !handle->ops->peek_data)
		return status ? status : lacks("peek_data", __func__);
	return handle->ops->peek_data(handle, node, buffer, size);
}

int starpu_data_peek(starpu_data_handle_t handle, void *buffer, size_t size)
{
	return starpu_data_peek_node(handle, starpu_worker_get_local_memory_node(), buffer, size);
}

int starpu_data_unpack_node(starpu_data_handle_t handle, unsigned node, void *buffer, size_t size)
{
	int status = check_packing(handle, node, __func__);
	if (status || !handle->ops->unpack_data)
		return status ? status : lacks("unpack_data", __func__);
	return handle->ops->unpack_data(handle, node, buffer, size);
}

int starpu_data_unpack(starpu_data_handle_t handle, void *buffer, size_t size)
{
	return starpu_data_unpack_node(handle, starpu_worker_get_local_memory_node(), buffer, size);
}
