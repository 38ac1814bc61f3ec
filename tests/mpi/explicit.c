/* Sends and receives that the program makes itself. */
#include "tests/mpi/suite.h"

#include <errno.h>

START_TEST(values_of_any_layout_go_round_the_ring)
{
	for (uint32_t variant = 0; variant < 8; variant++) {
		uint32_t rows = variant & 1 ? LARGE : SMALL;
		struct value out = value_create(rows, variant & 2, 100 + (uint64_t)me);
		struct value in = value_create(rows, variant & 4, 0);
		starpu_mpi_req request = NULL;
		MPI_Status status;
		int bytes = 0;
		ck_assert_int_eq(starpu_mpi_isend(out.handle, &request, next, 7, WORLD), 0);
		ck_assert_int_eq(starpu_mpi_recv(in.handle, variant & 2 ? MPI_ANY_SOURCE : previous, 7, WORLD,
						 &status),
				 0);
		ck_assert_int_eq(starpu_mpi_wait(&request, MPI_STATUS_IGNORE), 0);
		ck_assert_ptr_null(request);
		ck_assert_uint_eq(value_acquire(in), 100 + (uint64_t)previous);
		MPI_Get_count(&status, MPI_BYTE, &bytes);
		ck_assert(status.MPI_SOURCE == previous && status.MPI_TAG == 7);
		ck_assert_uint_eq((size_t)bytes, starpu_data_get_size(in.handle));
		value_destroy(out);
		value_destroy(in);
	}
}
END_TEST

START_TEST(blocking_sends_in_a_cycle_do_not_deadlock)
{
	struct value value = value_create(LARGE, 1, 5 + (uint64_t)me);
	ck_assert_int_eq(starpu_mpi_send(value.handle, next, INT64_MAX, WORLD), 0);
	ck_assert_int_eq(starpu_mpi_recv(value.handle, previous, INT64_MAX, WORLD, MPI_STATUS_IGNORE), 0);
	ck_assert_uint_eq(value_acquire(value), 5 + (uint64_t)previous);
	value_destroy(value);
}
END_TEST

START_TEST(one_tag_matches_in_the_order_of_the_calls)
{
	enum { COUNT = 6 };
	struct value out[COUNT];
	struct value in[COUNT];
	for (int i = 0; i < COUNT; i++) {
		out[i] = value_create(i % 2 ? LARGE : SMALL, 0, (uint64_t)i);
		in[i] = value_without_home(out[i].rows);
	}
	starpu_data_acquire(out[0].handle, STARPU_RW);
	starpu_data_acquire(in[1].handle, STARPU_W);
	for (int i = 0; i < COUNT; i++) {
		ck_assert_int_eq(starpu_mpi_isend_detached_prio(out[i].handle, next, 0, i, WORLD, NULL, NULL),
				 0);
		ck_assert_int_eq(starpu_mpi_irecv_detached(in[i].handle, previous, 0, WORLD, NULL, NULL), 0);
	}
	sleep_ms(5);
	starpu_data_release(out[0].handle);
	starpu_data_release(in[1].handle);
	for (int i = 0; i < COUNT; i++) {
		ck_assert_uint_eq(value_acquire(in[i]), (uint64_t)i);
		value_destroy(in[i]);
		value_destroy(out[i]);
	}
}
END_TEST

START_TEST(a_synchronous_send_waits_for_its_receive)
{
	struct value out = value_create(SMALL, 0, 9);
	struct value in = value_without_home(SMALL);
	starpu_mpi_req request = NULL;
	atomic_int received = 0;
	int done = 1;
	ck_assert_int_eq(starpu_mpi_issend(out.handle, &request, next, 1, WORLD), 0);
	ck_assert_int_eq(starpu_task_wait_for_all(), 0);
	sleep_ms(20);
	ck_assert_int_eq(starpu_mpi_test(&request, &done, MPI_STATUS_IGNORE), 0);
	ck_assert(!done);
	starpu_mpi_barrier(WORLD);
	ck_assert_int_eq(starpu_mpi_irecv_detached(in.handle, previous, 1, WORLD, count_up, &received), 0);
	while (starpu_mpi_test(&request, &done, MPI_STATUS_IGNORE) == 0 && !done)
		sleep_ms(1);
	await(&received, 1);
	ck_assert_uint_eq(value_acquire(in), 9);
	value_destroy(in);
	value_destroy(out);
}
END_TEST

enum { URGENT = 150 };
static atomic_int arrivals, urgent_arrival;

static void note_urgent(void *unused)
{
	(void)unused;
	urgent_arrival = arrivals++;
}

/* The gate holds up the thread that communicates, so that it finds all the receives at once. */
START_TEST(an_urgent_value_overtakes_those_offered_before_it)
{
	struct value out = value_create(LARGE, 0, 3);
	struct value small[] = {value_create(SMALL, 0, 1), value_without_home(SMALL)};
	struct value in[URGENT + 1];
	atomic_int gate = 0;
	for (int tag = 0; tag <= URGENT; tag++)
		starpu_mpi_isend_detached_prio(out.handle, me, tag, tag == URGENT, WORLD, NULL, NULL);
	starpu_mpi_send(small[0].handle, me, URGENT + 1, WORLD);
	starpu_mpi_recv(small[1].handle, me, URGENT + 1, WORLD, MPI_STATUS_IGNORE);
	starpu_mpi_isend_detached(small[0].handle, me, URGENT + 1, WORLD, await_one, &gate);
	for (int tag = 0; tag <= URGENT; tag++) {
		in[tag] = value_without_home(LARGE);
		starpu_mpi_irecv_detached(in[tag].handle, me, tag, WORLD,
					  tag == URGENT ? note_urgent : count_up, &arrivals);
	}
	gate = 1;
	starpu_mpi_recv(small[1].handle, me, URGENT + 1, WORLD, MPI_STATUS_IGNORE);
	starpu_mpi_wait_for_all(WORLD);
	ck_assert_int_eq(arrivals, URGENT + 1);
	ck_assert_int_lt(urgent_arrival, URGENT / 2);
	for (int tag = 0; tag <= URGENT; tag++)
		value_destroy(in[tag]);
	value_destroy(small[0]);
	value_destroy(small[1]);
	value_destroy(out);
}
END_TEST

START_TEST(task_tags_are_unlocked_after_all_their_transfers)
{
	struct value out[] = {value_create(SMALL, 0, 1), value_create(LARGE, 0, 2)};
	struct value in[] = {value_create(SMALL, 0, 0), value_create(LARGE, 0, 0)};
	starpu_mpi_tag_t tags[] = {1, 2};
	MPI_Comm comms[] = {WORLD, WORLD};
	starpu_mpi_irecv_array_detached_unlock_tag(2, (starpu_data_handle_t[]){in[0].handle, in[1].handle},
						   (int[]){previous, previous}, tags, comms, 50);
	starpu_mpi_isend_detached_unlock_tag(out[0].handle, next, 1, WORLD, 51);
	starpu_mpi_isend_detached_unlock_tag(out[1].handle, next, 2, WORLD, 52);
	starpu_tag_wait_array(3, (starpu_tag_t[]){50, 51, 52});
	for (int i = 0; i < 2; i++) {
		ck_assert_uint_eq(in[i].words[0], 1 + (uint64_t)i);
		value_destroy(in[i]);
		value_destroy(out[i]);
	}
}
END_TEST

START_TEST(communicators_have_their_own_ranks_and_tags)
{
	MPI_Comm comms[2];
	struct value values[2];
	int rank = -1;
	for (int round = 0; round < 2; round++) {
		MPI_Comm_split(WORLD, 0, round ? me : -me, &comms[0]);
		MPI_Comm_dup(comms[0], &comms[1]);
		for (int i = 0; i < 2; i++) {
			ck_assert_int_eq(starpu_mpi_comm_register(comms[i]), 0);
			starpu_mpi_comm_rank(comms[i], &rank);
			ck_assert_int_eq(rank, round ? me : ranks - 1 - me);
			values[i] = value_create(SMALL, 0, 2 * (uint64_t)rank + (uint64_t)i);
			starpu_mpi_isend_detached(values[i].handle, (rank + 1) % ranks, 0, comms[i], NULL,
						  NULL);
		}
		int source = (rank + ranks - 1) % ranks;
		for (int i = 1; i >= 0; i--) {
			starpu_mpi_recv(values[i].handle, source, 0, comms[i], MPI_STATUS_IGNORE);
			ck_assert_uint_eq(value_acquire(values[i]), 2 * (uint64_t)source + (uint64_t)i);
			value_destroy(values[i]);
		}
		starpu_mpi_wait_for_all(WORLD);
		MPI_Comm_free(&comms[0]);
		MPI_Comm_free(&comms[1]);
	}
}
END_TEST

START_TEST(tag_ranges_never_overlap_and_are_reused)
{
	int64_t first = starpu_mpi_tags_allocate(10);
	int64_t second = starpu_mpi_tags_allocate(5);
	starpu_mpi_tags_free(first);
	int64_t third = starpu_mpi_tags_allocate(11);
	ck_assert(second >= first + 10 && third >= second + 5);
	ck_assert_int_eq(starpu_mpi_tags_allocate(10), first);
	starpu_mpi_tags_free(first);
	starpu_mpi_tags_free(second);
	starpu_mpi_tags_free(third);
	const int64_t *largest = NULL;
	int found = 0;
	starpu_mpi_comm_get_attr(WORLD, STARPU_MPI_TAG_UB, (void *)&largest, &found);
	ck_assert(found && *largest == INT64_MAX);
}
END_TEST

START_TEST(bad_transfers_are_refused)
{
	struct value value = value_create(SMALL, 0, 1);
	ck_assert_int_eq(starpu_mpi_send(value.handle, ranks, 0, WORLD), -EINVAL);
	ck_assert_int_eq(starpu_mpi_send(value.handle, MPI_ANY_SOURCE, 0, WORLD), -EINVAL);
	ck_assert_int_eq(starpu_mpi_send(value.handle, 0, -1, WORLD), -EINVAL);
	ck_assert_int_eq(starpu_mpi_send(value.handle, 0, 0, MPI_COMM_NULL), -EINVAL);
	ck_assert_int_eq(starpu_mpi_send(NULL, 0, 0, WORLD), -EINVAL);
	ck_assert_int_eq(starpu_mpi_wait(&(starpu_mpi_req){NULL}, MPI_STATUS_IGNORE), -EINVAL);
	ck_assert_int_eq(starpu_mpi_task_insert(WORLD, &stir_codelet, STARPU_RW, value.handle, 0), -EINVAL);
	ck_assert_int_eq(starpu_mpi_task_insert(WORLD, &stir_codelet, STARPU_EXECUTE_ON_NODE, ranks, 0),
			 -EINVAL);
	ck_assert_int_eq(starpu_mpi_task_insert(WORLD, &stir_codelet, 1 << 30, 0), -EINVAL);
	ck_assert_int_eq(starpu_mpi_init(NULL, NULL, 0), -EINVAL);
	value_destroy(value);
}
END_TEST

void add_explicit_tests(Suite *suite)
{
	add_case(suite, "explicit",
		 (const TTest *[]){
			 values_of_any_layout_go_round_the_ring, blocking_sends_in_a_cycle_do_not_deadlock,
			 one_tag_matches_in_the_order_of_the_calls, a_synchronous_send_waits_for_its_receive,
			 an_urgent_value_overtakes_those_offered_before_it,
			 task_tags_are_unlocked_after_all_their_transfers,
			 communicators_have_their_own_ranks_and_tags, tag_ranges_never_overlap_and_are_reused,
			 bad_transfers_are_refused, NULL});
}
