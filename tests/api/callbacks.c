/* The callbacks around a task, and submission from callbacks, codelets and the program's threads. */
#include "tests/support/suite.h"

#include <pthread.h>

/* Each stage of a task appends its letter. The runtime's own ordering is all that guards the text. */
static char stages[16];

static void append(void *letter)
{
	stages[strlen(stages)] = *(const char *)letter;
}

START_TEST(callbacks_surround_the_codelet_in_order)
{
	for (int worker = 0; worker < worker_count(); worker++) {
		memset(stages, 0, sizeof stages);
		struct starpu_task *task =
			mix_create(&(struct mix){.async = true, .hook = append, .hook_argument = "c"});
		task->prologue_callback_func = append;
		task->prologue_callback_arg = "a";
		task->prologue_callback_pop_func = append;
		task->prologue_callback_pop_arg = "b";
		task->epilogue_callback_func = append;
		task->epilogue_callback_arg = "d";
		task->callback_func = append;
		task->callback_arg = "e";
		submit_on(worker, task);
		wait_for_all();
		ck_assert_str_eq(stages, "abcde");
	}
}
END_TEST

static void do_nothing(void *buffers[], void *argument)
{
	(void)buffers;
	(void)argument;
}

START_TEST(insert_takes_every_callback_form)
{
	struct starpu_codelet codelet = {.cpu_funcs = {do_nothing}};
	struct starpu_codelet with_default = {.cpu_funcs = {do_nothing}, .callback_func = append};
	const int sync = STARPU_TASK_SYNCHRONOUS;
	int status = 0;
	memset(stages, 0, sizeof stages);
	status |= starpu_task_insert(&codelet, STARPU_PROLOGUE_CALLBACK, append, STARPU_PROLOGUE_CALLBACK_ARG,
				     strdup("a"), STARPU_PROLOGUE_CALLBACK_POP, append,
				     STARPU_PROLOGUE_CALLBACK_POP_ARG_NFREE, "b", STARPU_CALLBACK, append,
				     STARPU_CALLBACK_ARG, strdup("c"), sync, 1, 0);
	status |= starpu_task_insert(&codelet, STARPU_PROLOGUE_CALLBACK, append,
				     STARPU_PROLOGUE_CALLBACK_ARG_NFREE, "d", STARPU_CALLBACK_WITH_ARG,
				     append, strdup("e"), sync, 1, 0);
	status |= starpu_task_insert(&codelet, STARPU_CALLBACK_WITH_ARG_NFREE, append, "f", sync, 1, 0);
	status |= starpu_task_insert(&with_default, STARPU_CALLBACK_ARG_NFREE, "g", 0);
	wait_for_all();
	ck_assert_int_eq(status, 0);
	ck_assert_str_eq(stages, "abcdefg");
}
END_TEST

START_TEST(a_task_without_a_codelet_still_orders_and_calls_back)
{
	struct datum *datum = datum_vector(10);
	atomic_int called = 0;
	ck_assert_int_eq(starpu_data_acquire(datum->handle, STARPU_RW), 0);
	struct starpu_codelet nowhere = {.where = STARPU_NOWHERE, .nbuffers = 1, .modes = {STARPU_R}};
	ck_assert_int_eq(starpu_task_insert(&nowhere, STARPU_R, datum->handle, STARPU_CALLBACK_WITH_ARG_NFREE,
					    count_up, &called, 0),
			 0);
	struct starpu_task *empty = starpu_task_create();
	empty->callback_func = count_up;
	empty->callback_arg = &called;
	submit(empty);
	await(&called, 1);
	sleep_ms(5);
	ck_assert_int_eq(called, 1);
	starpu_data_release(datum->handle);
	await(&called, 2);
	datum_finish(datum);
}
END_TEST

static void dawdle_then_count(void *counter)
{
	sleep_ms(5);
	count_up(counter);
}

static void require_counted(void *counter)
{
	require(*(atomic_int *)counter == 1, "a task overtook its predecessor's epilogue");
}

START_TEST(successors_wait_for_the_epilogue_and_waits_for_the_callback)
{
	struct datum *datum = datum_vector(10);
	atomic_int epilogues = 0;
	atomic_int callbacks = 0;
	struct mix mix = {.where = kind_of(device_worker()), .async = true, .uses = {{datum, STARPU_RW}}};
	struct starpu_task *task = mix_task(&mix);
	task->epilogue_callback_func = dawdle_then_count;
	task->epilogue_callback_arg = &epilogues;
	task->callback_func = dawdle_then_count;
	task->callback_arg = &callbacks;
	submit(task);
	mix.hook = require_counted;
	mix.hook_argument = &epilogues;
	mix_submit(&mix);
	wait_for_all();
	ck_assert_int_eq(callbacks, 1);
	datum_finish(datum);
}
END_TEST

enum { DEPTH = 9 };

/* A binary tree of tasks: one child comes from a codelet and the other from a callback. */
static void branch(void *levels)
{
	uintptr_t left = (uintptr_t)levels;
	if (left == 0)
		return;
	submit_call(branch, (void *)(left - 1));
	struct starpu_task *task = mix_create(&(struct mix){.async = true});
	task->callback_func = branch;
	task->callback_arg = (void *)(left - 1);
	submit(task);
}

START_TEST(waiting_covers_tasks_that_tasks_submit)
{
	branch((void *)DEPTH);
	wait_for_all();
	ck_assert_int_eq(mix_runs(ANY_WORKER), (2 << DEPTH) - 2);
}
END_TEST

#ifdef ORRERY
/* StarPU 1.4 can hang on this. */
enum { THREADS = 4, TASKS_PER_THREAD = 500 };

static void *insert_many(void *mix)
{
	for (int i = 0; i < TASKS_PER_THREAD; i++)
		mix_insert(mix);
	require(starpu_task_wait_for_all() == 0, "starpu_task_wait_for_all failed");
	return NULL;
}

START_TEST(threads_submit_on_the_same_handles_in_opposite_orders)
{
	struct datum *sums[] = {datum_vector(3), datum_vector(5)};
	sums[0]->is_sum = sums[1]->is_sum = true;
	struct mix mixes[THREADS];
	pthread_t threads[THREADS];
	for (unsigned t = 0; t < THREADS; t++) {
		mixes[t] = (struct mix){.async = true,
					.seed = t,
					.uses = {{sums[t % 2], STARPU_RW}, {sums[1 - t % 2], STARPU_RW}}};
		for (int i = 0; i < TASKS_PER_THREAD; i++)
			mix_expect(&mixes[t]);
	}
	for (unsigned t = 0; t < THREADS; t++)
		ck_assert_int_eq(pthread_create(&threads[t], NULL, insert_many, &mixes[t]), 0);
	for (unsigned t = 0; t < THREADS; t++)
		pthread_join(threads[t], NULL);
	datum_finish(sums[0]);
	datum_finish(sums[1]);
}
END_TEST
#endif

__attribute__((constructor)) static void add_tests(void)
{
	suite_add("callbacks", ON_CPUS, insert_takes_every_callback_form, NULL);
	suite_add("callbacks", EVERYWHERE, callbacks_surround_the_codelet_in_order,
		  a_task_without_a_codelet_still_orders_and_calls_back,
		  successors_wait_for_the_epilogue_and_waits_for_the_callback,
		  waiting_covers_tasks_that_tasks_submit, NULL);
#ifdef ORRERY
	suite_add("callbacks", EVERYWHERE, threads_submit_on_the_same_handles_in_opposite_orders, NULL);
#endif
}
