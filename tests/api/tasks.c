/* The forms that a task can take: its values, buffers, place and manner of submission. */
#include "tests/support/suite.h"

struct wide_value {
	unsigned char bytes[5000];
};

static void add_values(void *buffers[], void *packed)
{
	char letter = 0;
	double real = 0;
	struct wide_value wide;
	short small = 0;
	starpu_codelet_unpack_args(packed, &letter, &real, &wide, &small);
	double *sum = (double *)STARPU_VARIABLE_GET_PTR(buffers[0]);
	*sum += letter + real + wide.bytes[0] + wide.bytes[sizeof wide.bytes - 1] + small;
}

START_TEST(values_are_copied_at_submission)
{
	struct starpu_codelet codelet = {.cpu_funcs = {add_values}, .nbuffers = 1, .modes = {STARPU_RW}};
	double sum = 0;
	double expected = 0;
	starpu_data_handle_t handle = NULL;
	starpu_variable_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)&sum, sizeof sum);
	ck_assert_int_eq(starpu_data_acquire(handle, STARPU_RW), 0);
	for (short i = 0; i < 100; i++) {
		char letter = (char)i;
		double real = i / 4.0;
		struct wide_value wide;
		memset(&wide, i, sizeof wide);
		ck_assert_int_eq(starpu_task_insert(&codelet, STARPU_VALUE, &letter, sizeof letter,
						    STARPU_VALUE, &real, sizeof real, STARPU_RW, handle,
						    STARPU_VALUE, &wide, sizeof wide, STARPU_NAME, "values",
						    STARPU_FLOPS, 4.0, STARPU_VALUE, &i, sizeof i, 0),
				 0);
		expected += 4.25 * i;
	}
	starpu_data_release(handle);
	starpu_data_unregister(handle);
	ck_assert_double_eq(sum, expected);
}
END_TEST

static void count_argument(void *buffers[], void *counter)
{
	(void)buffers;
	count_up(counter);
}

static struct starpu_codelet counting = {.cpu_funcs = {count_argument}};

START_TEST(raw_arguments_pass_through)
{
	atomic_int ran = 0;
	ck_assert_int_eq(starpu_task_insert(&counting, STARPU_CL_ARGS_NFREE, &ran, sizeof ran, 0), 0);

	struct starpu_task task;
	starpu_task_init(&task);
	task.cl = &counting;
	task.cl_arg = &ran;
	task.detach = 0;
	for (int round = 0; round < 3; round++) {
		submit(&task);
		ck_assert_int_eq(starpu_task_wait(&task), 0);
	}
	starpu_task_clean(&task);

	struct starpu_task *built = starpu_task_build(&counting, STARPU_PRIORITY, 1, 0);
	ck_assert_ptr_eq(built->cl, &counting);
	ck_assert_int_eq(built->priority, 1);
	built->cl_arg = &ran;
	built->cl_arg_free = 0;
	submit(built);
	wait_for_all();
	ck_assert_int_eq(ran, 5);
}
END_TEST

START_TEST(a_task_takes_any_number_of_buffers)
{
	static const enum starpu_data_access_mode modes[] = {STARPU_R, STARPU_RW, STARPU_W};
	struct datum *data[MIX_MAX_USES];
	for (unsigned i = 0; i < MIX_MAX_USES; i++)
		data[i] = datum_create(i % SHAPE_COUNT, HOME_PAGEABLE, 1 + i, 2);
	for (unsigned count = 1; count <= MIX_MAX_USES; count++) {
		struct mix mix = {.where = kind_of((int)count % worker_count()), .async = true};
		for (unsigned i = 0; i < count; i++)
			mix.uses[i] = (struct use){data[i], modes[(i + count) % COUNT_OF(modes)]};
		mix_submit(&mix);
		submit(mix_task(&mix));
	}
	for (unsigned i = 0; i < MIX_MAX_USES; i++)
		datum_finish(data[i]);
}
END_TEST

START_TEST(one_handle_may_appear_twice)
{
	static const enum starpu_data_access_mode modes[] = {STARPU_R, STARPU_W, STARPU_RW};
	struct datum *datum = datum_vector(100);
	struct datum *witness = datum_vector(3);
	for (int worker = 0; worker < worker_count(); worker++) {
		for (size_t pair = 0; pair < 9; pair++) {
			mix_on(cpu_worker(), NULL, datum, STARPU_RW);
			struct mix mix = {.where = kind_of(worker),
					  .uses = {{datum, modes[pair / 3]},
						   {witness, STARPU_RW},
						   {datum, modes[pair % 3]}}};
			mix_submit(&mix);
		}
	}
	datum_finish(witness);
	datum_finish(datum);
}
END_TEST

START_TEST(scratch_is_private_to_each_running_task)
{
	enum { RESULTS = 16 };
	struct datum *scratch = datum_create(SHAPE_MATRIX, HOME_NONE, 50, 20);
	struct datum *results[RESULTS];
	for (int i = 0; i < RESULTS; i++)
		results[i] = datum_vector(2);
	for (int i = 0; i < 4 * RESULTS; i++) {
		struct mix mix = {.async = true,
				  .concurrent = i >= RESULTS,
				  .rounds = MIX_SLOW,
				  .uses = {{scratch, STARPU_SCRATCH}, {results[i % RESULTS], STARPU_RW}}};
		submit_on(i % worker_count(), mix_task(&mix));
	}
	for (int i = 0; i < RESULTS; i++)
		datum_finish(results[i]);
	datum_finish(scratch);
}
END_TEST

START_TEST(a_pinned_task_runs_on_its_worker)
{
	for (int worker = 0; worker < worker_count(); worker++)
		for (int i = 0; i <= worker; i++)
			submit_on(worker, mix_create(&(struct mix){0}));
	wait_for_all();
	for (int worker = 0; worker < worker_count(); worker++)
		ck_assert_int_eq(mix_runs(worker), worker + 1);
}
END_TEST

static void note_worker(void *buffers[], void *counters)
{
	(void)buffers;
	count_up((atomic_int *)counters + starpu_worker_get_id());
}

START_TEST(where_is_captured_at_submission)
{
	struct starpu_codelet codelet = {.cpu_funcs = {note_worker},
					 .cuda_funcs = {note_worker},
					 .opencl_funcs = {note_worker},
					 .nbuffers = 1,
					 .modes = {STARPU_R}};
	static atomic_int counters[3][STARPU_NMAXWORKERS];
	const uint32_t places[] = {STARPU_CPU, kind_of(device_worker()), kind_of(device_worker())};
	struct datum *gate = datum_vector(1);
	ck_assert_int_eq(starpu_data_acquire(gate->handle, STARPU_RW), 0);
	for (int i = 0; i < 30; i++) {
		codelet.where = places[i % 2];
		int status = starpu_task_insert(&codelet, STARPU_R, gate->handle, STARPU_CL_ARGS_NFREE,
						counters[i % 2], sizeof counters[0], 0);
		codelet.where = places[0] | places[1];
		status |= starpu_task_insert(&codelet, STARPU_R, gate->handle, STARPU_CL_ARGS_NFREE,
					     counters[2], sizeof counters[0], STARPU_EXECUTE_WHERE,
					     (unsigned long long)places[2], 0);
		ck_assert_int_eq(status, 0);
	}
	starpu_data_release(gate->handle);
	datum_finish(gate);
	for (size_t place = 0; place < COUNT_OF(places); place++) {
		int total = 0;
		for (int worker = 0; worker < worker_count(); worker++)
			total += kind_of(worker) == places[place] ? counters[place][worker] : 0;
		ck_assert_int_eq(total, place < 2 ? 15 : 30);
	}
}
END_TEST

static int second_version_on_last_worker(unsigned worker, struct starpu_task *task, unsigned version)
{
	(void)task;
	return version == 1 && (int)worker == worker_count() - 1;
}

START_TEST(can_execute_picks_worker_and_implementation)
{
	struct starpu_codelet codelet = {.cpu_funcs = {count_argument, note_worker},
					 .can_execute = second_version_on_last_worker};
	atomic_int counters[STARPU_NMAXWORKERS] = {0};
	for (int i = 0; i < 20; i++)
		ck_assert_int_eq(
			starpu_task_insert(&codelet, STARPU_CL_ARGS_NFREE, counters, sizeof counters, 0), 0);
	wait_for_all();
	ck_assert_int_eq(counters[worker_count() - 1], 20);
}
END_TEST

START_TEST(a_task_that_no_worker_can_run_is_enodev)
{
	struct starpu_codelet codelet = {.cuda_funcs = {count_argument}, .nbuffers = 1, .modes = {STARPU_RW}};
	struct datum *datum = datum_vector(10);
	ck_assert_int_eq(starpu_task_insert(&codelet, STARPU_RW, datum->handle, 0), -ENODEV);

	struct starpu_task *task = starpu_task_create();
	task->cl = &codelet;
	task->handles[0] = datum->handle;
	ck_assert_int_eq(starpu_task_submit(task), -ENODEV);
	task->destroy = 0;
	starpu_task_destroy(task);

	mix_on(ANY_WORKER, NULL, datum, STARPU_RW);
	datum_finish(datum);
}
END_TEST

START_TEST(a_synchronous_task_is_over_when_submission_returns)
{
	struct datum *datum = datum_vector(10);
	for (int worker = 0; worker < worker_count(); worker++) {
		mix_on(ANY_WORKER, NULL, datum, STARPU_RW);
		struct starpu_task *task =
			mix_task(&(struct mix){.async = true, .uses = {{datum, STARPU_RW}}});
		task->synchronous = 1;
		submit_on(worker, task);
		ck_assert_int_eq(mix_runs(ANY_WORKER), 2 * (worker + 1));
	}
	datum_finish(datum);

	atomic_int ran = 0;
	ck_assert_int_eq(starpu_task_insert(&counting, STARPU_CL_ARGS_NFREE, &ran, sizeof ran,
					    STARPU_TASK_SYNCHRONOUS, 1, 0),
			 0);
	ck_assert_int_eq(ran, 1);
}
END_TEST

enum { GENERATIONS = 25 };

static void stop_regenerating(void *generations)
{
	if (atomic_fetch_add((atomic_int *)generations, 1) == GENERATIONS - 1)
		starpu_task_get_current()->regenerate = 0;
}

START_TEST(a_task_regenerates_until_told_to_stop)
{
	struct datum *datum = datum_vector(10);
	struct mix mix = {.where = kind_of(device_worker()), .async = true, .uses = {{datum, STARPU_RW}}};
	for (int i = 0; i < GENERATIONS; i++)
		mix_expect(&mix);
	atomic_int generations = 0;
	struct starpu_task *task = mix_create(&mix);
	task->regenerate = 1;
	task->destroy = 0;
	task->callback_func = stop_regenerating;
	task->callback_arg = &generations;
	submit(task);
	await(&generations, GENERATIONS);
	wait_for_all();
	ck_assert_int_eq(mix_runs(ANY_WORKER), GENERATIONS);
	starpu_task_destroy(task);
	datum_finish(datum);
}
END_TEST

static void inspect_current(void *argument)
{
	const struct datum *datum = argument;
	struct starpu_task *task = starpu_task_get_current();
	require(task && task == starpu_task_get_current(), "the current task has no stable address");
	require(STARPU_TASK_GET_NBUFFERS(task) == 1 && STARPU_TASK_GET_HANDLE(task, 0) == datum->handle &&
			STARPU_TASK_GET_MODE(task, 0) == STARPU_RW,
		"the current task has other data");
	require(task->priority == 1 && strcmp(starpu_task_get_name(task), "mix") == 0,
		"the current task has other attributes");
}

START_TEST(a_codelet_sees_its_own_task)
{
	struct datum *datum = datum_vector(10);
	for (int worker = 0; worker < worker_count(); worker++)
		mix_submit(&(struct mix){.where = kind_of(worker),
					 .async = true,
					 .priority = 1,
					 .hook = inspect_current,
					 .hook_argument = datum,
					 .uses = {{datum, STARPU_RW}}});
	ck_assert_ptr_null(starpu_task_get_current());
	datum_finish(datum);
}
END_TEST

static void note_this_worker(void *counters)
{
	note_worker(NULL, counters);
}

START_TEST(a_function_runs_once_on_each_worker)
{
	atomic_int counters[STARPU_NMAXWORKERS] = {0};
	starpu_execute_on_each_worker(note_this_worker, counters, STARPU_CPU | STARPU_CUDA | STARPU_OPENCL);
	starpu_execute_on_each_worker_ex(note_this_worker, counters, STARPU_CPU, "again");
	for (int worker = 0; worker < worker_count(); worker++)
		ck_assert_int_eq(counters[worker], kind_of(worker) == STARPU_CPU ? 2 : 1);
}
END_TEST

__attribute__((constructor)) static void add_tests(void)
{
	suite_add("tasks", ON_CPUS, values_are_copied_at_submission, raw_arguments_pass_through,
		  can_execute_picks_worker_and_implementation, a_task_that_no_worker_can_run_is_enodev, NULL);
	suite_add("tasks", ON_DEVICES, where_is_captured_at_submission, NULL);
	suite_add("tasks", EVERYWHERE, a_task_takes_any_number_of_buffers, one_handle_may_appear_twice,
		  scratch_is_private_to_each_running_task, a_pinned_task_runs_on_its_worker,
		  a_synchronous_task_is_over_when_submission_returns, a_task_regenerates_until_told_to_stop,
		  a_codelet_sees_its_own_task, a_function_runs_once_on_each_worker, NULL);
}
