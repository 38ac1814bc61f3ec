/* Where tasks run, and what travels for them. The random programs check their results. */
#include "tests/mpi/suite.h"

#include <stdlib.h>

static const uint64_t one = 1;
#define SALT STARPU_VALUE, &one, sizeof one

static size_t bytes_sent(void)
{
	size_t *bytes = calloc((size_t)ranks, sizeof *bytes);
	size_t sum = 0;
	starpu_mpi_wait_for_all(WORLD);
	starpu_mpi_comm_stats_retrieve(bytes);
	for (int rank = 0; rank < ranks; rank++)
		sum += bytes[rank];
	free(bytes);
	return sum;
}

START_TEST(a_value_travels_once_until_it_changes_or_is_flushed)
{
	int last = ranks - 1;
	struct value value = value_spread(LARGE, 1, 0, 0);
	size_t journey = me == 0 && last ? starpu_data_get_size(value.handle) : 0;
	size_t before = bytes_sent();
	for (size_t round = 1; round <= 3; round++) {
		for (int i = 0; i < 3; i++)
			starpu_mpi_task_insert(WORLD, &stir_codelet, STARPU_R, value.handle, SALT,
					       STARPU_EXECUTE_ON_NODE, last, 0);
		ck_assert_uint_eq(bytes_sent() - before, round * journey);
		ck_assert_int_eq(starpu_mpi_cached_receive(value.handle), last && me == last);
		ck_assert_int_eq(me == 0 && starpu_mpi_cached_send(value.handle, last), journey != 0);
		if (round == 1)
			starpu_mpi_task_insert(WORLD, &stir_codelet, STARPU_RW, value.handle, SALT, 0);
		else
			starpu_mpi_cache_flush(WORLD, value.handle);
		starpu_mpi_wait_for_all(WORLD);
		ck_assert_int_eq(starpu_data_test_if_allocated_on_node(value.handle, STARPU_MAIN_RAM),
				 me == 0);
	}
	value_destroy(value);
}
END_TEST

static int choose_first(int rank, int size, struct starpu_data_descr *uses, int count)
{
	require(rank == me && size == ranks && count == 2, "a policy has wrong arguments");
	return starpu_mpi_data_get_rank(uses[0].handle);
}

/* Which rank runs a task shows in whose count goes up. */
#define COUNTED SALT, STARPU_CALLBACK_WITH_ARG_NFREE, count_up, &runs
static atomic_int runs;

static void expect_run_on(int rank)
{
	starpu_mpi_wait_for_all(WORLD);
	ck_assert_int_eq(atomic_exchange(&runs, 0), rank == me);
}

START_TEST(a_task_runs_where_told_or_where_it_writes_most)
{
	int last = ranks - 1;
	struct value small = value_spread(SMALL, 1, 0, 0);
	struct value large = value_spread(LARGE, 1, 1, last);
	int policy = starpu_mpi_node_selection_register_policy(choose_first);
	starpu_mpi_task_insert(WORLD, &stir_codelet, STARPU_RW, small.handle, STARPU_R, large.handle, COUNTED,
			       0);
	expect_run_on(0);
	starpu_mpi_task_insert(WORLD, &stir_codelet, STARPU_RW, small.handle, STARPU_RW, large.handle,
			       COUNTED, 0);
	expect_run_on(last);
	starpu_mpi_task_insert(WORLD, &stir_codelet, STARPU_RW, small.handle, STARPU_RW, large.handle,
			       COUNTED, STARPU_NODE_SELECTION_POLICY, policy, 0);
	expect_run_on(ranks > 1 ? 0 : last);
	starpu_mpi_task_insert(WORLD, &stir_codelet, STARPU_NAME, "told", STARPU_FLOPS, 1.0, STARPU_TAG_ONLY,
			       (starpu_tag_t)1, STARPU_EXECUTE_ON_DATA, large.handle, STARPU_RW, small.handle,
			       COUNTED, 0);
	expect_run_on(last);
	ck_assert_int_eq(starpu_mpi_node_selection_unregister_policy(policy), 0);
	value_destroy(small);
	value_destroy(large);
}
END_TEST

START_TEST(handles_may_be_per_rank_or_known_to_one_rank)
{
	struct value input = value_spread(SMALL, 10, 0, ranks - 1);
	struct value own = value_create(SMALL, 0, (uint64_t)me);
	struct value secret = me == 0 ? value_spread(SMALL, 0, -1, 0) : (struct value){0};
	starpu_mpi_data_register(own.handle, -1, STARPU_MPI_PER_NODE);
	starpu_mpi_task_insert(WORLD, &stir_codelet, STARPU_RW | STARPU_COMMUTE, own.handle, STARPU_R,
			       input.handle, SALT, 0);
	ck_assert_int_eq(starpu_mpi_task_insert(WORLD, &stir_codelet, STARPU_W, secret.handle, STARPU_R,
						own.handle, SALT, 0),
			 0);
	ck_assert_uint_eq(value_acquire(own), 11 + (uint64_t)me);
	if (me == 0) {
		ck_assert_uint_eq(value_acquire(secret), 12);
		value_destroy(secret);
	}
	value_destroy(own);
	value_destroy(input);
}
END_TEST

START_TEST(a_task_can_be_built_and_submitted_in_steps)
{
	struct value value = value_spread(SMALL, 5, 0, 0);
	struct value input = value_spread(LARGE, 100, 1, ranks - 1);
#define LIST                                                                                                 \
	STARPU_RW | STARPU_COMMUTE, value.handle, STARPU_R, input.handle, SALT, STARPU_EXECUTE_ON_NODE,      \
		ranks / 2, 0
	struct starpu_task *task = starpu_mpi_task_build(WORLD, &stir_codelet, LIST);
	ck_assert_int_eq(task != NULL, me == ranks / 2);
	ck_assert_int_eq(task ? starpu_task_submit(task) : 0, 0);
	ck_assert_int_eq(starpu_mpi_task_post_build(WORLD, &stir_codelet, LIST), 0);

	struct starpu_data_descr uses[2];
	struct starpu_mpi_task_exchange_params params;
	task = starpu_task_build(&stir_codelet, LIST);
	ck_assert_int_eq(starpu_mpi_task_exchange_data_before_execution(WORLD, task, uses, &params), 0);
	if (params.do_execute)
		ck_assert_int_eq(starpu_task_submit(task), 0);
	else
		starpu_task_destroy(task);
	ck_assert_int_eq(starpu_mpi_task_exchange_data_after_execution(WORLD, uses, 2, params), 0);
	ck_assert_uint_eq(me == 0 ? value_acquire(value) : 207, 207);
	value_destroy(value);
	value_destroy(input);
}
END_TEST

START_TEST(scatter_and_gather_follow_the_owners)
{
	enum { COUNT = 7 };
	struct value values[COUNT];
	starpu_data_handle_t handles[COUNT];
	atomic_int calls[2] = {0};
	for (int i = 0; i < COUNT; i++) {
		values[i] = me == 0 ? value_create(i % 2 ? LARGE : SMALL, 0, (uint64_t)i)
				    : value_without_home(i % 2 ? LARGE : SMALL);
		handles[i] = values[i].handle;
		starpu_mpi_data_register(handles[i], i, i % ranks);
	}
	starpu_mpi_scatter_detached(handles, COUNT, 0, WORLD, count_up, &calls[0], count_up, &calls[1]);
	for (int i = 0; i < COUNT; i++)
		starpu_mpi_task_insert(WORLD, &stir_codelet, STARPU_RW | STARPU_COMMUTE, handles[i], SALT, 0);
	starpu_mpi_gather_detached(handles, COUNT, 0, WORLD, count_up, &calls[1], count_up, &calls[0]);
	starpu_mpi_wait_for_all(WORLD);
	ck_assert(calls[me != 0] == 2 && calls[me == 0] == 0);
	for (int i = 0; i < COUNT; i++) {
		if (me == 0)
			ck_assert_uint_eq(value_acquire(values[i]), (uint64_t)i + 1);
		value_destroy(values[i]);
	}
}
END_TEST

START_TEST(unregistering_completes_a_reduction)
{
	uint64_t words[] = {7, 21};
	struct value sum = {0};
	starpu_matrix_data_register(&sum.handle, me ? -1 : STARPU_MAIN_RAM, me ? 0 : (uintptr_t)words, 1, 1,
				    2, sizeof *words);
	starpu_mpi_data_register(sum.handle, 0, 0);
	value_set_reduction(sum);
	for (int rank = 0; rank < ranks; rank++)
		starpu_mpi_task_insert(WORLD, &stir_codelet, STARPU_REDUX, sum.handle, SALT,
				       STARPU_EXECUTE_ON_NODE, rank, 0);
	value_destroy(sum);
	ck_assert_uint_eq(words[0], me ? 7 : 7 + (uint64_t)ranks);
}
END_TEST

void add_task_tests(Suite *suite)
{
	add_case(suite, "tasks",
		 (const TTest *[]){a_value_travels_once_until_it_changes_or_is_flushed,
				   a_task_runs_where_told_or_where_it_writes_most,
				   handles_may_be_per_rank_or_known_to_one_rank,
				   a_task_can_be_built_and_submitted_in_steps,
				   scatter_and_gather_follow_the_owners, unregistering_completes_a_reduction,
				   NULL});
}
