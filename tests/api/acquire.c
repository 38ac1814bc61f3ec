/* Every way for the host to take hold of data. */
#include "tests/support/suite.h"

static const enum starpu_data_access_mode modes[] = {STARPU_R, STARPU_W, STARPU_RW};

START_TEST(acquire_keeps_its_place_among_tasks)
{
	struct datum *datum = datum_create(SHAPE_MATRIX, HOME_PAGEABLE, 33, 7);
	struct datum *witness = datum_vector(10);
	for (int worker = 0; worker < worker_count(); worker++) {
		mix_on(worker, NULL, datum, STARPU_RW);
		mix_on(worker, datum, witness, STARPU_RW);
		datum_visit(datum, modes[_i]);
	}
	datum_finish(datum);
	datum_finish(witness);
}
END_TEST

START_TEST(a_held_datum_holds_back_conflicting_tasks)
{
	struct datum *datum = datum_vector(100);
	ck_assert_int_eq(starpu_data_acquire(datum->handle, modes[_i]), 0);
	datum_use_on_host(datum, modes[_i]);
	mix_on(device_worker(), NULL, datum, STARPU_RW);
	sleep_ms(10);
	int runs = mix_runs(ANY_WORKER);
	starpu_data_release(datum->handle);
	ck_assert_int_eq(runs, 0);
	datum_finish(datum);
}
END_TEST

START_TEST(readers_share_a_datum_with_the_host)
{
	struct datum *datum = datum_vector(100);
	struct datum *out = datum_vector(100);
	ck_assert_int_eq(starpu_data_acquire(datum->handle, STARPU_R), 0);
	ck_assert_int_eq(starpu_data_acquire(datum->handle, STARPU_R), 0);
	mix_on(device_worker(), datum, out, STARPU_RW);
	datum_finish(out);
	starpu_data_release(datum->handle);
	mix_on(device_worker(), NULL, datum, STARPU_RW);
	sleep_ms(10);
	ck_assert_int_eq(mix_runs(ANY_WORKER), 1);
	starpu_data_release(datum->handle);
	datum_finish(datum);
}
END_TEST

START_TEST(acquire_allocates_homeless_data)
{
	struct datum *datum = datum_create(SHAPE_MATRIX, HOME_NONE, 12, 5);
	datum_visit(datum, STARPU_W);
	mix_on(device_worker(), NULL, datum, STARPU_RW);
	datum_finish(datum);
}
END_TEST

START_TEST(try_fails_while_busy_and_succeeds_after)
{
	struct datum *datum = datum_vector(100);
	atomic_int gate = 0;
	struct mix blocked = {.hook = await_one, .hook_argument = &gate, .uses = {{datum, STARPU_RW}}};
	submit_on(device_worker(), mix_task(&blocked));
	int busy = starpu_data_acquire_try(datum->handle, STARPU_R);
	gate = 1;
	ck_assert_int_eq(busy, -EAGAIN);

	wait_for_all();
	datum_visit(datum, STARPU_R);
	wait_for_all();
	ck_assert_int_eq(starpu_data_acquire_try(datum->handle, STARPU_RW), 0);
	datum_use_on_host(datum, STARPU_RW);
	starpu_data_release(datum->handle);
	mix_on(device_worker(), NULL, datum, STARPU_RW);
	datum_finish(datum);
}
END_TEST

START_TEST(callback_holds_the_datum_until_another_thread_releases_it)
{
	struct datum *datum = datum_vector(100);
	atomic_int acquired = 0;
	mix_on(device_worker(), NULL, datum, STARPU_RW);
	ck_assert_int_eq(starpu_data_acquire_cb(datum->handle, modes[_i], count_up, &acquired), 0);
	await(&acquired, 1);
	datum_use_on_host(datum, modes[_i]);
	mix_on(device_worker(), NULL, datum, STARPU_RW);
	sleep_ms(10);
	ck_assert_int_eq(mix_runs(ANY_WORKER), 1);
	starpu_data_release(datum->handle);
	datum_finish(datum);
	ck_assert_int_eq(acquired, 1);
}
END_TEST

static void update_and_release(void *argument)
{
	const struct datum *datum = argument;
	datum_host_write(datum, STARPU_RW, 1);
	starpu_data_release(datum->handle);
}

START_TEST(callbacks_keep_their_place_among_tasks)
{
	struct datum *datum = datum_vector(100);
	for (int round = 0; round < 3 * worker_count(); round++) {
		mix_on(round % worker_count(), NULL, datum, STARPU_RW);
		datum_expect_write(datum, STARPU_RW, 1);
		ck_assert_int_eq(starpu_data_acquire_cb(datum->handle, STARPU_RW, update_and_release, datum),
				 0);
	}
	datum_finish(datum);
}
END_TEST

START_TEST(acquire_on_a_node_brings_the_value_there)
{
	struct datum *datum = datum_vector(100);
	int node = (int)device_node();
	int valid = 0;
	mix_on(cpu_worker(), NULL, datum, STARPU_RW);
	ck_assert_int_eq(starpu_data_acquire_on_node(datum->handle, node, STARPU_RW), 0);
	starpu_data_query_status(datum->handle, node, NULL, &valid, NULL);
	ck_assert(valid);
	starpu_data_release_on_node(datum->handle, node);

	atomic_int acquired = 0;
	datum_visit(datum, STARPU_RW);
	ck_assert_int_eq(starpu_data_acquire_on_node_cb(datum->handle, node, STARPU_R, count_up, &acquired),
			 0);
	await(&acquired, 1);
	starpu_data_query_status(datum->handle, node, NULL, &valid, NULL);
	ck_assert(valid);
	starpu_data_release_on_node(datum->handle, node);
	datum_finish(datum);
}
END_TEST

START_TEST(acquire_on_no_node_only_waits)
{
	struct datum *datum = datum_vector(100);
	mix_on(device_worker(), NULL, datum, STARPU_RW);
	ck_assert_int_eq(starpu_data_acquire_on_node(datum->handle, STARPU_ACQUIRE_NO_NODE, STARPU_R), 0);
	ck_assert_int_eq(mix_runs(ANY_WORKER), 1);
	starpu_data_release_on_node(datum->handle, STARPU_ACQUIRE_NO_NODE);
	datum_finish(datum);
}
END_TEST

START_TEST(callback_without_consistency_overtakes_waiting_tasks)
{
	struct datum *datum = datum_vector(100);
	struct datum *gate = datum_vector(1);
	atomic_int acquired = 0;
	ck_assert_int_eq(starpu_data_acquire(gate->handle, STARPU_RW), 0);
	mix_on(ANY_WORKER, gate, datum, STARPU_RW);
	ck_assert_int_eq(starpu_data_acquire_cb_sequential_consistency(datum->handle, STARPU_R, count_up,
								       &acquired, 0),
			 0);
	await(&acquired, 1);
	starpu_data_release(datum->handle);
	starpu_data_release(gate->handle);
	datum_finish(datum);
	datum_finish(gate);
}
END_TEST

__attribute__((constructor)) static void add_tests(void)
{
	suite_add_loop("acquire", EVERYWHERE, acquire_keeps_its_place_among_tasks, COUNT_OF(modes));
	suite_add_loop("acquire", EVERYWHERE, a_held_datum_holds_back_conflicting_tasks, COUNT_OF(modes));
	suite_add_loop("acquire", EVERYWHERE, callback_holds_the_datum_until_another_thread_releases_it,
		       COUNT_OF(modes));
	suite_add("acquire", EVERYWHERE, readers_share_a_datum_with_the_host, acquire_allocates_homeless_data,
		  try_fails_while_busy_and_succeeds_after, callbacks_keep_their_place_among_tasks,
		  acquire_on_a_node_brings_the_value_there, acquire_on_no_node_only_waits,
		  callback_without_consistency_overtakes_waiting_tasks, NULL);
}
