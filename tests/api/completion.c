/* An ASYNC task's successor on the same device may start once it is enqueued, if only that device's data
 * joins them. Everything else must wait until it has really completed. */
#include "tests/support/suite.h"

static unsigned *landing; /* Pinned, so that the copy into it stays asynchronous. */
static unsigned expected;
static atomic_int checks;

/* Has an effect that the runtime cannot see: a copy to the host, queued behind whatever writes the buffer. */
static void copy_out(void *buffers[], void *unused)
{
	(void)buffers;
	(void)unused;
#ifdef HAVE_CUDA
	if (kind_of(starpu_worker_get_id()) == STARPU_CUDA)
		require(cudaMemcpyAsync(landing, (void *)STARPU_VECTOR_GET_PTR(buffers[0]), sizeof *landing,
					cudaMemcpyDeviceToHost,
					starpu_cuda_get_local_stream()) == cudaSuccess,
			"cudaMemcpyAsync failed");
#endif
#ifdef HAVE_OPENCL
	if (kind_of(starpu_worker_get_id()) == STARPU_OPENCL) {
		cl_command_queue queue = NULL;
		starpu_opencl_get_current_queue(&queue);
		require(clEnqueueReadBuffer(queue, (cl_mem)STARPU_VECTOR_GET_DEV_HANDLE(buffers[0]), CL_FALSE,
					    STARPU_VECTOR_GET_OFFSET(buffers[0]), sizeof *landing, landing, 0,
					    NULL, NULL) == CL_SUCCESS,
			"clEnqueueReadBuffer failed");
	}
#endif
}

static void require_landed(void *unused)
{
	(void)unused;
	require(*landing == expected, "a task was taken as complete while its work was still queued");
	checks++;
}

static struct starpu_task *checking_task(struct datum *datum)
{
	return mix_task(&(struct mix){.async = true, .hook = require_landed, .uses = {{datum, STARPU_RW}}});
}

static void by_callback(struct starpu_task *task)
{
	task->callback_func = require_landed;
	submit_on(device_worker(), task);
}

static void by_epilogue(struct starpu_task *task)
{
	task->epilogue_callback_func = require_landed;
	submit_on(device_worker(), task);
}

static void by_explicit_dependency(struct starpu_task *task)
{
	struct starpu_task *next = checking_task(NULL);
	starpu_task_declare_deps_array(next, 1, &task);
	submit_on(device_worker(), task);
	submit_on(device_worker(), next);
}

static void by_tag(struct starpu_task *task)
{
	struct starpu_task *next = checking_task(NULL);
	task->use_tag = next->use_tag = 1;
	task->tag_id = 1;
	next->tag_id = 2;
	starpu_tag_declare_deps_array(2, 1, &task->tag_id);
	submit_on(device_worker(), task);
	submit_on(device_worker(), next);
	wait_for_all();
	starpu_tag_remove(1);
	starpu_tag_remove(2);
}

static void by_void_handle(struct starpu_task *task)
{
	struct datum *token = datum_create(SHAPE_VOID, HOME_PAGEABLE, 1, 1);
	task->handles[1] = token->handle;
	task->modes[1] = STARPU_RW;
	task->nbuffers = 2;
	submit_on(device_worker(), task);
	submit_on(device_worker(), checking_task(token));
	datum_finish(token);
}

static void by_acquiring_to_write(struct starpu_task *task)
{
	starpu_data_handle_t handle = task->handles[0];
	submit_on(device_worker(), task);
	ck_assert_int_eq(starpu_data_acquire(handle, STARPU_RW), 0);
	require_landed(NULL);
	starpu_data_release(handle);
}

static void by_being_synchronous(struct starpu_task *task)
{
	task->synchronous = 1;
	submit_on(device_worker(), task);
	require_landed(NULL);
}

static void by_waiting_for_all(struct starpu_task *task)
{
	submit_on(device_worker(), task);
	wait_for_all();
	require_landed(NULL);
}

static void by_polling(struct starpu_task *task)
{
	submit_on(device_worker(), task);
	while (starpu_task_nsubmitted() > 0)
		sched_yield();
	require_landed(NULL);
}

/* Each submits the task and arranges for one check once it is known to be over. */
static void (*const ways[])(struct starpu_task *task) = {
	by_callback,           by_epilogue,          by_explicit_dependency, by_tag,    by_void_handle,
	by_acquiring_to_write, by_being_synchronous, by_waiting_for_all,     by_polling};

START_TEST(the_end_of_a_task_means_the_end_of_its_queued_work)
{
	static struct starpu_codelet copying = {.cuda_funcs = {copy_out},
						.cuda_flags = {STARPU_CUDA_ASYNC},
						.opencl_funcs = {copy_out},
						.opencl_flags = {STARPU_OPENCL_ASYNC},
						.nbuffers = STARPU_VARIABLE_NBUFFERS};
	ck_assert_int_eq(starpu_malloc((void **)&landing, sizeof *landing), 0);
	struct datum *datum = datum_vector(1);
	struct starpu_task *slow =
		mix_task(&(struct mix){.async = true, .rounds = 10 * MIX_SLOW, .uses = {{datum, STARPU_RW}}});
	expected = datum->expected[0];
	*landing = ~expected;
	checks = 0;

	submit_on(device_worker(), slow);
	ways[_i](starpu_task_build(&copying, STARPU_R, datum->handle, 0));
	wait_for_all();
	ck_assert_int_eq(checks, 1);
	datum_finish(datum);
	starpu_free_noflag(landing, sizeof *landing);
}
END_TEST

__attribute__((constructor)) static void add_tests(void)
{
	suite_add_loop("completion", ON_DEVICES, the_end_of_a_task_means_the_end_of_its_queued_work,
		       COUNT_OF(ways));
}
