/* The submission window bounds a rank that is ahead, and never deadlocks ranks. */
#include "tests/mpi/suite.h"

enum { WINDOW = 1 << 15, MANY = 3 * WINDOW };

static void do_nothing(void **buffers, void *arg)
{
	(void)buffers;
	(void)arg;
}

static struct starpu_codelet idle = {.cpu_funcs = {do_nothing}, .nbuffers = STARPU_VARIABLE_NBUFFERS};

START_TEST(ranks_that_submit_everything_before_sending_do_not_deadlock)
{
	struct value out = value_create(SMALL, 0, 4);
	struct value in = value_without_home(SMALL);
	starpu_mpi_irecv_detached(in.handle, previous, 0, WORLD, NULL, NULL);
	for (int i = 0; i < MANY; i++)
		starpu_task_insert(&idle, STARPU_R, in.handle, 0);
	starpu_mpi_isend_detached(out.handle, next, 0, WORLD, NULL, NULL);
	ck_assert_uint_eq(value_acquire(in), 4);
	value_destroy(in);
	value_destroy(out);
}
END_TEST

START_TEST(a_rank_waiting_for_one_that_waits_inside_mpi_goes_on)
{
	struct value value = value_create(SMALL, 0, (uint64_t)me);
	if (me == 1)
		starpu_mpi_irecv_detached(value.handle, 0, 0, WORLD, NULL, NULL);
	for (int i = 0; me == 1 && i < WINDOW + WINDOW / 2; i++)
		starpu_task_insert(&idle, STARPU_R, value.handle, 0);
	MPI_Barrier(WORLD);
	if (me == 0 && ranks > 1)
		starpu_mpi_send(value.handle, 1, 0, WORLD);
	ck_assert_uint_eq(value_acquire(value), me == 1 ? 0 : (uint64_t)me);
	value_destroy(value);
}
END_TEST

/* Each task needs a new value of rank 0's. The slow rank is first the sender, and then the receiver. */
START_TEST(a_rank_stays_within_its_window_of_a_slow_one)
{
	struct value source = value_spread(SMALL, 1, 0, 0);
	struct value sink = value_spread(SMALL, 1, 2, ranks - 1);
	for (int slow = 0; slow < 2; slow++) {
		starpu_mpi_wait_for_all(WORLD);
		starpu_mpi_barrier(WORLD);
		if (me == slow)
			sleep_ms(250);
		for (int i = 0; i < MANY; i++) {
			starpu_mpi_task_insert(WORLD, &idle, STARPU_RW, source.handle, 0);
			starpu_mpi_task_insert(WORLD, &idle, STARPU_RW, sink.handle, STARPU_R, source.handle,
					       0);
			if (i % 1024 == 0)
				ck_assert_int_lt(starpu_task_nsubmitted(),
						 ranks > 1 ? 2 * WINDOW : 2 * MANY + 1);
		}
	}
	value_destroy(source);
	value_destroy(sink);
}
END_TEST

void add_window_tests(Suite *suite)
{
	add_case(suite, "window",
		 (const TTest *[]){ranks_that_submit_everything_before_sending_do_not_deadlock,
				   a_rank_waiting_for_one_that_waits_inside_mpi_goes_on,
				   a_rank_stays_within_its_window_of_a_slow_one, NULL});
}
