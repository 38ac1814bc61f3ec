/* Order that the program asks for or gives up: explicit dependencies, tags, COMMUTE, and consistency off. */
#include "tests/support/suite.h"

static struct datum *unordered_datum(void)
{
	struct datum *datum = datum_vector(50);
	starpu_data_set_sequential_consistency_flag(datum->handle, 0);
	return datum;
}

static struct starpu_task *update_on(int worker, struct datum *datum)
{
	return mix_task(&(struct mix){
		.where = kind_of(worker % worker_count()), .async = true, .uses = {{datum, STARPU_RW}}});
}

enum { CHAIN = 12 };

START_TEST(explicit_dependencies_beat_submission_order)
{
	struct datum *datum = unordered_datum();
	struct starpu_task *chain[CHAIN];
	for (int i = 0; i < CHAIN; i++) {
		chain[i] = update_on(i, datum);
		starpu_task_declare_deps_array(chain[i], (unsigned)i, chain);
	}
	for (int i = CHAIN - 1; i >= 0; i--)
		submit(chain[i]);
	wait_for_all();
	datum_finish(datum);
}
END_TEST

START_TEST(a_finished_task_satisfies_a_later_dependency)
{
	struct starpu_task *first = mix_create(&(struct mix){0});
	first->detach = 0;
	first->destroy = 0;
	submit(first);
	ck_assert_int_eq(starpu_task_wait(first), 0);
	ck_assert_int_eq(first->status, STARPU_TASK_FINISHED);

	struct starpu_task *second = mix_create(&(struct mix){0});
	starpu_task_declare_deps_array(second, 1, &first);
	submit(second);
	wait_for_all();
	ck_assert_int_eq(mix_runs(ANY_WORKER), 2);
	starpu_task_destroy(first);
}
END_TEST

static void postpone_end(void *slot)
{
	struct starpu_task *task = starpu_task_get_current();
	starpu_task_end_dep_add(task, 1);
	atomic_store((struct starpu_task * _Atomic *)slot, task);
}

START_TEST(a_running_task_can_postpone_its_end)
{
	struct datum *datum = datum_vector(10);
	struct starpu_task *_Atomic running = NULL;
	mix_submit(&(struct mix){.where = kind_of(device_worker()),
				 .async = true,
				 .hook = postpone_end,
				 .hook_argument = (void *)&running,
				 .uses = {{datum, STARPU_RW}}});
	mix_on(device_worker(), NULL, datum, STARPU_RW);
	while (!running)
		sleep_ms(1);
	sleep_ms(10);
	int runs = mix_runs(ANY_WORKER);
	starpu_task_end_dep_release(running);
	ck_assert_int_eq(runs, 1);
	datum_finish(datum);
}
END_TEST

static void submit_tagged(struct starpu_task *task, starpu_tag_t tag)
{
	task->use_tag = 1;
	task->tag_id = tag;
	submit(task);
}

START_TEST(tags_order_tasks_and_wait_for_the_program)
{
	const starpu_tag_t gate = UINT64_MAX - CHAIN;
	struct datum *datum = unordered_datum();
	struct starpu_task *chain[CHAIN];
	starpu_tag_t tags[CHAIN];
	for (int i = 0; i < CHAIN; i++) {
		chain[i] = update_on(i, datum);
		tags[i] = gate + 1 + (unsigned)i;
		starpu_tag_declare_deps(tags[i], 1, tags[i] - 1);
	}
	for (int i = CHAIN - 1; i >= 0; i--)
		submit_tagged(chain[i], tags[i]);
	sleep_ms(10);
	int early_runs = mix_runs(ANY_WORKER);
	starpu_tag_notify_from_apps(gate);
	ck_assert_int_eq(early_runs, 0);
	ck_assert_int_eq(starpu_tag_wait_array(CHAIN, tags), 0);
	ck_assert_int_eq(mix_runs(ANY_WORKER), CHAIN);
	datum_finish(datum);
	starpu_tag_remove(gate);
	for (int i = 0; i < CHAIN; i++)
		starpu_tag_remove(tags[i]);
}
END_TEST

START_TEST(a_tag_stays_done_until_it_is_restarted)
{
	starpu_tag_t inputs[] = {1, 2};
	starpu_tag_notify_from_apps(1);
	starpu_tag_notify_from_apps(2);
	starpu_tag_declare_deps_array(3, COUNT_OF(inputs), inputs);
	submit_tagged(mix_create(&(struct mix){0}), 3);
	ck_assert_int_eq(starpu_tag_wait(3), 0);
	ck_assert_int_eq(starpu_tag_wait(3), 0);

	starpu_tag_restart(2);
	starpu_tag_declare_deps_array(4, COUNT_OF(inputs), inputs);
	submit_tagged(mix_create(&(struct mix){0}), 4);
	sleep_ms(10);
	ck_assert_int_eq(mix_runs(ANY_WORKER), 1);
	starpu_tag_notify_from_apps(2);
	ck_assert_int_eq(starpu_tag_wait(4), 0);
	ck_assert_int_eq(mix_runs(ANY_WORKER), 2);
	for (starpu_tag_t tag = 1; tag <= 4; tag++)
		starpu_tag_remove(tag);
}
END_TEST

START_TEST(commuting_tasks_exclude_each_other_and_stay_between_other_accesses)
{
	enum { SUMS = 5 };
	struct datum *sums[SUMS];
	for (int i = 0; i < SUMS; i++)
		sums[i] = datum_vector(3000);
	for (int round = 0; round < 3; round++) {
		for (int i = 0; i < SUMS; i++)
			for (int j = 0; j < i; j++)
				mix_submit(&(struct mix){.where = kind_of((i + j) % worker_count()),
							 .async = true,
							 .uses = {{sums[i], STARPU_RW | STARPU_COMMUTE},
								  {sums[j], STARPU_RW | STARPU_COMMUTE}}});
		mix_on(ANY_WORKER, sums[round], sums[round + 1], STARPU_RW);
	}
	for (int i = 0; i < SUMS; i++)
		datum_finish(sums[i]);
}
END_TEST

enum licence { BY_COMMUTE, BY_HANDLE, BY_DEFAULT, BY_TASK, BY_BUFFER, LICENCE_COUNT };

START_TEST(a_task_that_may_overtake_does)
{
	starpu_data_set_default_sequential_consistency_flag(_i != BY_DEFAULT);
	struct datum *sum = _i == BY_HANDLE ? unordered_datum() : datum_vector(50);
	starpu_data_set_default_sequential_consistency_flag(1);
	sum->is_sum = true;
	struct datum *gate = datum_vector(1);
	struct use add = {sum, _i == BY_COMMUTE ? STARPU_RW | STARPU_COMMUTE : STARPU_RW};
	ck_assert_int_eq(starpu_data_acquire(gate->handle, STARPU_RW), 0);
	mix_submit(&(struct mix){.uses = {add, {gate, STARPU_R}}});

	unsigned char ordered[] = {0};
	struct starpu_task *task = mix_task(&(struct mix){.uses = {add}});
	task->sequential_consistency = _i != BY_TASK;
	task->handles_sequential_consistency = _i == BY_BUFFER ? ordered : NULL;
	task->synchronous = 1;
	submit(task);
	ck_assert_int_eq(mix_runs(ANY_WORKER), 1);
	starpu_data_release(gate->handle);
	wait_for_all();
	datum_finish(gate);
	datum_finish(sum);
}
END_TEST

static void require_alone(void *inside)
{
	require(atomic_fetch_add((atomic_int *)inside, 1) == 0, "two writers of one datum ran at once");
	sleep_ms(1);
	atomic_fetch_sub((atomic_int *)inside, 1);
}

START_TEST(unordered_writers_still_exclude_each_other)
{
	struct datum *sum = unordered_datum();
	sum->is_sum = true;
	atomic_int inside = 0;
	for (int i = 0; i < 4 * worker_count(); i++) {
		struct mix mix = {
			.hook = require_alone, .hook_argument = &inside, .uses = {{sum, STARPU_RW}}};
		submit_on(i % worker_count(), mix_task(&mix));
	}
	wait_for_all();
	datum_finish(sum);
}
END_TEST

__attribute__((constructor)) static void add_tests(void)
{
	suite_add("ordering", ON_CPUS, a_finished_task_satisfies_a_later_dependency,
		  a_tag_stays_done_until_it_is_restarted, NULL);
	suite_add("ordering", EVERYWHERE, explicit_dependencies_beat_submission_order,
		  a_running_task_can_postpone_its_end, tags_order_tasks_and_wait_for_the_program,
		  commuting_tasks_exclude_each_other_and_stay_between_other_accesses,
		  unordered_writers_still_exclude_each_other, NULL);
	suite_add_loop("ordering", EVERYWHERE, a_task_that_may_overtake_does, LICENCE_COUNT);
}
