/* Reductions, copies between handles, and write-through. */
#include "tests/support/suite.h"

static struct datum *new_sum(enum shape shape, enum home home)
{
	struct datum *sum = datum_create(shape, home, 11, 3);
	starpu_data_set_reduction_methods(sum->handle, &mix_absorbing, &mix_clearing);
	if (home == HOME_NONE)
		mix_store(datum_layout(sum, MIX_CLEAR), sum->expected, 0, 0, 1);
	sum->has_value = true;
	return sum;
}

static void contribute_everywhere(struct datum *sum)
{
	for (int i = 0; i < 2 * worker_count(); i++)
		mix_on(i % worker_count(), NULL, sum, STARPU_REDUX);
}

START_TEST(every_worker_contributes_to_a_reduction)
{
	struct datum *sum = new_sum(_i % SHAPE_VOID, _i < SHAPE_VOID ? HOME_PAGEABLE : HOME_NONE);
	struct datum *result = datum_vector(4);
	for (int round = 0; round < 2; round++) {
		contribute_everywhere(sum);
		mix_on(device_worker(), sum, result, STARPU_RW);
	}
	contribute_everywhere(sum);
	datum_finish(sum);
	datum_finish(result);
}
END_TEST

START_TEST(an_initialiser_may_run_nowhere)
{
	static struct starpu_codelet nowhere = {.where = STARPU_NOWHERE, .nbuffers = 1, .modes = {STARPU_W}};
	struct datum *datum = datum_vector(4);
	starpu_data_set_reduction_methods(datum->handle, &mix_absorbing, &nowhere);
	starpu_data_invalidate(datum->handle);
	ck_assert_int_eq(starpu_data_acquire(datum->handle, STARPU_R), 0);
	starpu_data_release(datum->handle);
	datum_finish(datum);
}
END_TEST

static void meet(void *arrived)
{
	count_up(arrived);
	await(arrived, 2);
}

START_TEST(contributions_are_made_at_the_same_time)
{
	atomic_int arrived = 0;
	struct datum *sum = new_sum(SHAPE_VECTOR, HOME_PAGEABLE);
	for (int worker = 0; worker < 2; worker++)
		submit_on(worker,
			  mix_task(&(struct mix){
				  .hook = meet, .hook_argument = &arrived, .uses = {{sum, STARPU_REDUX}}}));
	datum_finish(sum);
}
END_TEST

START_TEST(reading_no_value_runs_the_initialiser)
{
	struct datum *sum = new_sum(SHAPE_VECTOR, HOME_NONE);
	mix_on(device_worker(), NULL, sum, STARPU_RW);
	datum_visit(sum, STARPU_R);
	starpu_data_invalidate_submit(sum->handle);
	mix_store(datum_layout(sum, MIX_CLEAR), sum->expected, 0, 0, 1);
	mix_on(cpu_worker(), NULL, sum, STARPU_RW);
	datum_finish(sum);
}
END_TEST

START_TEST(a_copy_is_ordered_like_a_task)
{
	struct datum *from = datum_create(SHAPE_MATRIX, HOME_PAGEABLE, 13, 7);
	struct datum *to = datum_create(SHAPE_MATRIX, HOME_PINNED, 13, 7);
	atomic_int called = 0;
	mix_on(device_worker(), NULL, from, STARPU_RW);
	ck_assert_int_eq(starpu_data_cpy(to->handle, from->handle, _i, count_up, &called), 0);
	for (size_t y = 0; y < to->ny; y++)
		memcpy(to->expected + y * to->ld, from->expected + y * from->ld, to->nx * sizeof(unsigned));
	mix_on(device_worker(), NULL, from, STARPU_RW);
	await(&called, 1);
	datum_finish(from);
	datum_finish(to);
}
END_TEST

#ifdef ORRERY
START_TEST(write_through_keeps_its_nodes_current)
{
	struct datum *datum = datum_vector(100);
	starpu_data_set_wt_mask(datum->handle, 1U << STARPU_MAIN_RAM | 1U << device_node());
	mix_on(device_worker(), NULL, datum, STARPU_RW);
	wait_for_all();
	ck_assert_uint_eq(datum_host_digest(datum), datum_expected_digest(datum));
	datum_visit(datum, STARPU_RW);
	wait_for_all();
	ck_assert(starpu_data_is_on_node(datum->handle, device_node()));
	datum_finish(datum);
}
END_TEST

START_TEST(a_copy_needs_the_same_type_and_shape)
{
	struct datum *from = datum_create(SHAPE_MATRIX, HOME_PAGEABLE, 3, 4);
	struct datum *to = datum_create(_i ? SHAPE_MATRIX : SHAPE_VECTOR, HOME_PAGEABLE, 4, 3);
	ck_assert_int_eq(starpu_data_cpy(to->handle, from->handle, 0, NULL, NULL), -EINVAL);
	datum_finish(from);
	datum_finish(to);
}
END_TEST

START_TEST(a_reduction_works_with_consistency_off)
{
	struct datum *sum = new_sum(SHAPE_VECTOR, HOME_NONE);
	starpu_data_set_sequential_consistency_flag(sum->handle, 0);
	contribute_everywhere(sum);
	datum_finish(sum);
}
END_TEST

START_TEST(a_reduction_needs_its_methods)
{
	struct datum *datum = datum_vector(3);
	ck_assert_int_eq(starpu_task_insert(&(struct starpu_codelet){.cpu_funcs = {mix_clearing.cpu_funcs[0]},
								     .nbuffers = 1},
					    STARPU_REDUX, datum->handle, 0),
			 -EINVAL);
	datum_finish(datum);
}
END_TEST
#endif

__attribute__((constructor)) static void add_tests(void)
{
	suite_add_loop("reduction", EVERYWHERE, every_worker_contributes_to_a_reduction,
		       (size_t)2 * SHAPE_VOID);
	suite_add("reduction", ON_CPUS, contributions_are_made_at_the_same_time, NULL);
	suite_add("reduction", EVERYWHERE, reading_no_value_runs_the_initialiser, NULL);
	suite_add_loop("reduction", EVERYWHERE, a_copy_is_ordered_like_a_task, 2);
	suite_add("reduction", ON_CPUS, an_initialiser_may_run_nowhere, NULL);
#ifdef ORRERY
	suite_add("reduction", ON_DEVICES, write_through_keeps_its_nodes_current, NULL);
	suite_add("reduction", EVERYWHERE, a_reduction_works_with_consistency_off, NULL);
	suite_add("reduction", ON_CPUS, a_reduction_needs_its_methods, NULL);
	suite_add_loop("reduction", ON_CPUS, a_copy_needs_the_same_type_and_shape, 2);
#endif
}
