/* Registering data, asking about it, moving every layout to every worker, and unregistering. */
#include "tests/support/suite.h"

START_TEST(getters_return_what_was_registered)
{
	double cells[60] = {0};
	uintptr_t address = (uintptr_t)cells;
	starpu_data_handle_t handle = NULL;

	starpu_variable_data_register(&handle, STARPU_MAIN_RAM, address, 24);
	ck_assert_int_eq(starpu_data_get_interface_id(handle), STARPU_VARIABLE_INTERFACE_ID);
	ck_assert_uint_eq(starpu_variable_get_elemsize(handle), 24);
	ck_assert_uint_eq(starpu_variable_get_local_ptr(handle), address);
	starpu_data_unregister(handle);

	starpu_vector_data_register(&handle, STARPU_MAIN_RAM, address, 50, sizeof *cells);
	ck_assert_int_eq(starpu_data_get_interface_id(handle), STARPU_VECTOR_INTERFACE_ID);
	ck_assert_uint_eq(starpu_vector_get_nx(handle), 50);
	ck_assert_uint_eq(starpu_vector_get_local_ptr(handle), address);
	ck_assert_ptr_eq(starpu_data_get_local_ptr(handle), cells);
	starpu_data_unregister(handle);

	starpu_matrix_data_register(&handle, STARPU_MAIN_RAM, address, 10, 7, 6, sizeof *cells);
	ck_assert_uint_eq(starpu_matrix_get_nx(handle), 7);
	ck_assert_uint_eq(starpu_matrix_get_ny(handle), 6);
	ck_assert_uint_eq(starpu_matrix_get_local_ld(handle), 10);
	ck_assert_uint_eq(starpu_matrix_get_elemsize(handle), sizeof *cells);
	ck_assert_uint_eq(starpu_matrix_get_local_ptr(handle), address);
	starpu_data_set_user_data(handle, &cells[3]);
	ck_assert_ptr_eq(starpu_data_get_user_data(handle), &cells[3]);
	starpu_data_unregister(handle);
}
END_TEST

START_TEST(every_shape_and_home_tours_every_worker)
{
	struct datum *datum =
		datum_create((enum shape)(_i / HOME_COUNT), (enum home)(_i % HOME_COUNT), 67, 5);
	if (!datum->has_value)
		mix_on(device_worker(), NULL, datum, STARPU_W);
	for (int worker = 0; worker < worker_count(); worker++)
		mix_on(worker, NULL, datum, STARPU_RW);
	datum_visit(datum, STARPU_RW);
	mix_on(device_worker(), NULL, datum, STARPU_RW);
	datum_finish(datum);
}
END_TEST

/* Large copies take other routes than small ones: staging buffers, several threads, their own allocations. */
START_TEST(large_data_arrives_whole)
{
	struct datum *vector = datum_create(SHAPE_VECTOR, (enum home)_i, 2345677, 1);
	struct datum *matrix = datum_create(SHAPE_MATRIX, (enum home)_i, 1531, 1409);
	mix_on(device_worker(), NULL, vector, vector->has_value ? STARPU_RW : STARPU_W);
	mix_on(device_worker(), vector, matrix, matrix->has_value ? STARPU_RW : STARPU_W);
	datum_finish(matrix);
	datum_finish(vector);
}
END_TEST

START_TEST(empty_data_is_accepted)
{
	struct datum *result = datum_vector(4);
	struct datum empty = {.shape = SHAPE_VECTOR, .ny = 1, .expected = result->expected};
	starpu_vector_data_register(&empty.handle, STARPU_MAIN_RAM, (uintptr_t)result->words, 0,
				    sizeof(unsigned));
	for (int worker = 0; worker < worker_count(); worker++)
		mix_on(worker, &empty, result, STARPU_RW);
	starpu_data_unregister(empty.handle);
	datum_finish(result);
}
END_TEST

START_TEST(unused_handles_come_and_go)
{
	for (enum shape shape = 0; shape < SHAPE_COUNT; shape++)
		for (enum home home = 0; home < HOME_COUNT; home++)
			datum_finish(datum_create(shape, home, 5, 3));
	ck_assert_int_eq(starpu_task_nsubmitted(), 0);
}
END_TEST

START_TEST(unregistering_waits_for_readers)
{
	struct datum *in = datum_vector(500);
	struct datum *out = datum_vector(500);
	for (int worker = 0; worker < worker_count(); worker++)
		mix_on(worker, in, out, STARPU_RW);
	starpu_data_unregister(in->handle);
	memset(in->words, 0, in->nx * sizeof *in->words);
	datum_finish(out);
	datum_free(in);
}
END_TEST

START_TEST(unregistering_without_coherency_waits_then_leaves_home_alone)
{
	struct datum *datum = datum_vector(500);
	mix_on(device_worker(), NULL, datum, STARPU_RW);
	starpu_data_unregister_no_coherency(datum->handle);
	ck_assert_int_eq(mix_runs(ANY_WORKER), 1);
	memset(datum->words, 0, datum->nx * sizeof *datum->words);
	wait_for_all();
	sleep_ms(2);
	for (unsigned i = 0; i < datum->nx; i++)
		require(datum->words[i] == 0, "home memory was written after its handle had gone");
	datum_free(datum);
}
END_TEST

START_TEST(deferred_unregistering_does_not_wait)
{
	struct datum *result = datum_vector(100);
	ck_assert_int_eq(starpu_data_acquire(result->handle, STARPU_R), 0);
	for (int worker = 0; worker < worker_count(); worker++) {
		struct datum *temporary = datum_create(SHAPE_MATRIX, HOME_NONE, 9, 9);
		mix_on(worker, NULL, temporary, STARPU_W);
		mix_on(device_worker(), temporary, result, STARPU_RW);
		starpu_data_unregister_submit(temporary->handle);
		datum_free(temporary);
	}
	starpu_data_release(result->handle);
	datum_finish(result);
}
END_TEST

START_TEST(malloc_gives_aligned_usable_memory)
{
	static const size_t sizes[] = {1, 100, 4096, 1000003};
	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		void *plain = NULL;
		void *flagged = NULL;
		ck_assert_int_eq(starpu_malloc(&plain, sizes[i]), 0);
		ck_assert_int_eq(starpu_malloc_flags(&flagged, sizes[i], STARPU_MALLOC_PINNED), 0);
		ck_assert_uint_eq(((uintptr_t)plain | (uintptr_t)flagged) % sizeof(void *), 0);
		memset(plain, 1, sizes[i]);
		memset(flagged, 2, sizes[i]);
		ck_assert_ptr_null(memchr(plain, 2, sizes[i]));
		ck_assert_int_eq(starpu_free_noflag(plain, sizes[i]), 0);
		ck_assert_int_eq(starpu_free_flags(flagged, sizes[i], STARPU_MALLOC_PINNED), 0);
	}
}
END_TEST

__attribute__((constructor)) static void add_tests(void)
{
	suite_add("handles", ON_CPUS, getters_return_what_was_registered, NULL);
	suite_add_loop("handles", EVERYWHERE, every_shape_and_home_tours_every_worker,
		       (size_t)SHAPE_COUNT * HOME_COUNT);
	suite_add_loop("handles", ON_DEVICES | SLOW, large_data_arrives_whole, HOME_COUNT);
	suite_add("handles", EVERYWHERE, empty_data_is_accepted, unused_handles_come_and_go,
		  unregistering_waits_for_readers,
		  unregistering_without_coherency_waits_then_leaves_home_alone,
		  deferred_unregistering_does_not_wait, malloc_gives_aligned_usable_memory, NULL);
}
