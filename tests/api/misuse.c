/* Orrery's answers to mistakes: a line "orrery: CALL: cause", then an error where the call can return one,
 * and otherwise a non-zero exit. After an error the runtime still works. */
#include "tests/support/suite.h"

#include "tests/support/rota.h"

enum { ENDS_THE_PROCESS = 1 };

static struct datum *datum;

static void unpack_two(void *buffers[], void *packed)
{
	(void)buffers;
	int values[2];
	starpu_codelet_unpack_args(packed, &values[0], &values[1]);
}

static struct starpu_codelet updating = {
	.cpu_funcs = {unpack_two}, .nbuffers = 1, .modes = {STARPU_RW}, .name = "updating"};

static int wrong_mode(void)
{
	return starpu_task_insert(&updating, STARPU_R, datum->handle, 0);
}

static int too_few_buffers(void)
{
	return starpu_task_insert(&updating, 0);
}

static int too_many_buffers(void)
{
	return starpu_task_insert(&updating, STARPU_RW, datum->handle, STARPU_RW, datum->handle, 0);
}

static int null_handle_in_insert(void)
{
	return starpu_task_insert(&updating, STARPU_RW, NULL, 0);
}

static int submit_and_clean(struct starpu_task *task)
{
	int status = starpu_task_submit(task);
	starpu_task_clean(task);
	return status;
}

static int null_handle_in_submit(void)
{
	struct starpu_task task;
	starpu_task_init(&task);
	task.cl = &updating;
	return submit_and_clean(&task);
}

static int no_such_worker(void)
{
	return starpu_task_insert(&updating, STARPU_RW, datum->handle, STARPU_EXECUTE_ON_WORKER, 400, 0);
}

static starpu_data_handle_t unregistered_handle(void)
{
	starpu_data_handle_t handle = NULL;
	starpu_vector_data_register(&handle, -1, 0, 10, 4);
	starpu_data_unregister(handle);
	return handle;
}

static int unregistered_in_insert(void)
{
	return starpu_task_insert(&updating, STARPU_RW, unregistered_handle(), 0);
}

static int unregistered_in_acquire(void)
{
	return starpu_data_acquire(unregistered_handle(), STARPU_W);
}

static int unregistered_twice(void)
{
	starpu_data_unregister(unregistered_handle());
	return 0;
}

static int null_handle_in_acquire(void)
{
	return starpu_data_acquire(NULL, STARPU_R);
}

static int overflowing_size(void)
{
	starpu_data_handle_t handle = NULL;
	starpu_matrix_data_register(&handle, -1, 0, UINT32_MAX, UINT32_MAX, UINT32_MAX, 16);
	return 0;
}

static int release_without_acquire(void)
{
	datum_visit(datum, STARPU_R);
	starpu_data_release(datum->handle);
	return 0;
}

static int unpack_too_many(void)
{
	int value = 1;
	starpu_task_insert(&updating, STARPU_RW, datum->handle, STARPU_VALUE, &value, sizeof value, 0);
	return starpu_task_wait_for_all();
}

static int read_with_no_value(void)
{
	starpu_data_set_name(datum->handle, "ledger");
	starpu_data_invalidate(datum->handle);
	mix_on(ANY_WORKER, NULL, datum, STARPU_RW);
	return starpu_task_wait_for_all();
}

static int dependency_cycle(void)
{
	struct starpu_task *tasks[3];
	for (int i = 0; i < 3; i++)
		tasks[i] = mix_create(&(struct mix){0});
	for (int i = 0; i < 3; i++)
		starpu_task_declare_deps_array(tasks[i], 1, &tasks[(i + 1) % 3]);
	for (int i = 0; i < 3; i++)
		submit(tasks[i]);
	return starpu_task_wait_for_all();
}

static int acquire(void)
{
	return starpu_data_acquire(datum->handle, STARPU_R);
}

static int unregister(void)
{
	starpu_data_unregister(datum->handle);
	return 0;
}

static int wait_for_tag(void)
{
	return starpu_tag_wait(1);
}

static int insert_synchronous(void)
{
	return starpu_task_insert(&updating, STARPU_RW, datum->handle, STARPU_TASK_SYNCHRONOUS, 1, 0);
}

static int register_void(void)
{
	starpu_data_handle_t handle = NULL;
	starpu_void_data_register(&handle);
	return 0;
}

enum place { IN_MAIN, IN_CODELET, IN_CALLBACK, BEFORE_INIT };

static const struct mistake {
	int (*make)(void);
	enum place place;
	int result;
	const char *call, *cause;
} mistakes[] = {
	{wrong_mode, IN_MAIN, -EINVAL, "orrery: starpu_task_insert: ", "mode"},
	{too_few_buffers, IN_MAIN, -EINVAL, "orrery: starpu_task_insert: ", "buffer"},
	{too_many_buffers, IN_MAIN, -EINVAL, "orrery: starpu_task_insert: ", "buffer"},
	{null_handle_in_insert, IN_MAIN, -EINVAL, "orrery: starpu_task_insert: ", "null"},
	{null_handle_in_submit, IN_MAIN, -EINVAL, "orrery: starpu_task_submit: ", "null"},
	{null_handle_in_acquire, IN_MAIN, -EINVAL, "orrery: starpu_data_acquire", "null"},
	{no_such_worker, IN_MAIN, -EINVAL, "orrery: starpu_task_insert: ", "worker"},
	{unregistered_in_insert, IN_MAIN, -EINVAL, "orrery: starpu_task_insert: ", "registered"},
	{unregistered_in_acquire, IN_MAIN, -EINVAL, "orrery: starpu_data_acquire", "registered"},
	{unregistered_twice, IN_MAIN, ENDS_THE_PROCESS, "orrery: starpu_data_unregister: ", "registered"},
	{overflowing_size, IN_MAIN, ENDS_THE_PROCESS, "orrery: starpu_matrix_data_register: ", "overflow"},
	{release_without_acquire, IN_MAIN, ENDS_THE_PROCESS, "orrery: starpu_data_release", "acquire"},
	{unpack_too_many, IN_MAIN, 0, "orrery: starpu_codelet_unpack_args: ", "packed"},
	{read_with_no_value, IN_MAIN, ENDS_THE_PROCESS, "mix", "ledger"},
	{dependency_cycle, IN_MAIN, ENDS_THE_PROCESS, "orrery: starpu_task_declare_deps", "cycle"},
	{starpu_task_wait_for_all, IN_CODELET, -EDEADLK, "orrery: starpu_task_wait_for_all: ", "codelet"},
	{starpu_task_wait_for_all, IN_CALLBACK, -EDEADLK, "orrery: starpu_task_wait_for_all: ", "callback"},
	{acquire, IN_CODELET, -EDEADLK, "orrery: starpu_data_acquire", "codelet"},
	{acquire, IN_CALLBACK, -EDEADLK, "orrery: starpu_data_acquire", "callback"},
	{wait_for_tag, IN_CODELET, -EDEADLK, "orrery: starpu_tag_wait", "codelet"},
	{insert_synchronous, IN_CALLBACK, -EDEADLK, "orrery: starpu_task_", "callback"},
	{unregister, IN_CODELET, ENDS_THE_PROCESS, "orrery: starpu_data_unregister: ", "codelet"},
	{too_few_buffers, BEFORE_INIT, -EINVAL, "orrery: starpu_task_insert: ", "starpu_init"},
	{starpu_task_wait_for_all, BEFORE_INIT, -EINVAL, "orrery: starpu_task_wait_for_all: ", "starpu_init"},
	{register_void, BEFORE_INIT, ENDS_THE_PROCESS, "orrery: starpu_data_register: ", "starpu_init"},
};

static void make_mistake(void *argument)
{
	const struct mistake *mistake = argument;
	int result = mistake->make();
	require(result == mistake->result, "the call returned %d", result);
}

static int run_mistaken_program(const void *argument)
{
	struct mistake mistake = *(const struct mistake *)argument;
	if (mistake.place == BEFORE_INIT)
		make_mistake(&mistake);
	runtime_start("STARPU_SILENT=1");
	datum = datum_vector(10);
	if (mistake.place == IN_MAIN)
		make_mistake(&mistake);
	if (mistake.place == IN_CODELET)
		submit_call(make_mistake, &mistake);
	if (mistake.place == IN_CALLBACK)
		starpu_task_insert(&starpu_codelet_nop, STARPU_CALLBACK_WITH_ARG_NFREE, make_mistake,
				   &mistake, 0);
	starpu_task_wait_for_all();

	mix_on(ANY_WORKER, NULL, datum, STARPU_RW);
	datum_finish(datum);
	runtime_stop();
	return EXIT_SUCCESS;
}

START_TEST(a_mistake_is_named)
{
	const struct mistake *mistake = &mistakes[_i];
	struct outcome outcome = run_apart(run_mistaken_program, mistake);
	/* Under AddressSanitizer an unregistered handle is really freed, so the sanitizer names that mistake.
	 */
	if (strcmp(mistake->cause, "registered") == 0 && strstr(outcome.messages, "heap-use-after-free"))
		return;
	assert_said(&outcome, mistake->call);
	assert_said(&outcome, mistake->cause);
	bool exited_with_error = outcome.status > 0 && outcome.status < 128;
	ck_assert_msg(mistake->result == ENDS_THE_PROCESS ? exited_with_error : outcome.status == 0,
		      "status %d: %.1000s", outcome.status, outcome.messages);
}
END_TEST

static void hold_forever(void)
{
	starpu_data_set_name(datum->handle, "ledger");
	require(acquire() == 0, "starpu_data_acquire failed");
	mix_on(ANY_WORKER, NULL, datum, STARPU_RW);
}

static void await_a_silent_tag(void)
{
	struct starpu_task *task = mix_create(&(struct mix){0});
	task->use_tag = 1;
	task->tag_id = 1;
	starpu_tag_declare_deps(1, 1, (starpu_tag_t)7);
	submit(task);
}

static void wait_for_a_silent_tag(void)
{
	starpu_tag_wait(7);
}

static void wait_for_an_unsubmitted_task(void)
{
	struct starpu_task *task = mix_create(&(struct mix){0});
	task->detach = 0;
	starpu_task_wait(task);
}

static void close_a_cycle_of_tags(void)
{
	starpu_tag_declare_deps(7, 1, (starpu_tag_t)1);
	await_a_silent_tag();
	struct starpu_task *task = mix_create(&(struct mix){0});
	task->use_tag = 1;
	task->tag_id = 7;
	submit(task);
}

static void leave_a_policy_holding(void)
{
	unsigned context =
		starpu_sched_ctx_create(NULL, -1, "holding", STARPU_SCHED_CTX_POLICY_STRUCT, &rota_policy, 0);
	((struct rota *)starpu_sched_ctx_get_policy_data(context))->holding = true;
	starpu_task_submit_to_ctx(mix_create(&(struct mix){0}), context);
	static atomic_int never;
	await_one(&never);
}

static const struct stall {
	void (*cause)(void);
	const char *words[2];
} stalls[] = {
	{hold_forever, {"(mix) waits for handle \"ledger\"", "acquire"}},
	{await_a_silent_tag, {"(mix) waits for", "tag 7"}},
	{wait_for_a_silent_tag, {"the program waits for", "tag 7"}},
	{wait_for_an_unsubmitted_task, {"the program waits for", "not been submitted"}},
	{close_a_cycle_of_tags, {"waits for tag 1", "waits for tag 7"}},
	{leave_a_policy_holding, {"1 tasks are unfinished", "policy"}},
};

static int run_stalling_program(const void *stall)
{
	runtime_start("STARPU_WATCHDOG_TIMEOUT=50000;STARPU_WATCHDOG_CRASH=1");
	datum = datum_vector(10);
	((const struct stall *)stall)->cause();
	starpu_task_wait_for_all();
	return EXIT_SUCCESS;
}

START_TEST(a_stall_is_explained)
{
	struct outcome outcome = run_apart(run_stalling_program, &stalls[_i]);
	ck_assert_int_ne(outcome.status, 0);
	assert_said(&outcome, stalls[_i].words[0]);
	assert_said(&outcome, stalls[_i].words[1]);
}
END_TEST

__attribute__((constructor)) static void add_tests(void)
{
	suite_add_loop("misuse", UNSTARTED, a_mistake_is_named, COUNT_OF(mistakes));
	suite_add_loop("misuse", UNSTARTED, a_stall_is_explained, COUNT_OF(stalls));
}
