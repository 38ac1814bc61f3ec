/* Runs the tests on this rank. With an argument, the program starts MPI itself, for one thread at a time. */
#include "tests/mpi/suite.h"

#include <stdlib.h>

int me, ranks, next, previous;

static bool test_has_passed;

/* The other ranks would wait for one that went on to its next test. Check skips a teardown after a failure.
 */
static void begin_test(void)
{
	require(test_has_passed, "rank %d stops after a failure", me);
	test_has_passed = false;
}

static void end_test(void)
{
	ck_assert_int_eq(starpu_mpi_wait_for_all(WORLD), 0);
	ck_assert_int_eq(starpu_mpi_barrier(WORLD), 0);
	test_has_passed = true;
}

void add_case(Suite *suite, const char *name, const TTest *const *tests)
{
	TCase *tcase = tcase_create(name);
	tcase_set_tags(tcase, name);
	tcase_add_checked_fixture(tcase, begin_test, end_test);
	for (; *tests; tests++)
		tcase_add_test(tcase, *tests);
	suite_add_tcase(suite, tcase);
}

int main(int argc, char **argv)
{
	bool starts_mpi = argc > 1;
	if (starts_mpi)
		MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &(int){0});
	require(starpu_mpi_init_conf(&argc, &argv, !starts_mpi, WORLD, NULL) == 0, "cannot start");
	me = starpu_mpi_world_rank();
	ranks = starpu_mpi_world_size();
	next = (me + 1) % ranks;
	previous = (me + ranks - 1) % ranks;

	Suite *suite = suite_create("mpi");
	add_explicit_tests(suite);
	add_type_tests(suite);
	add_task_tests(suite);
	add_random_tests(suite);
	add_window_tests(suite);
	SRunner *runner = srunner_create(suite);
	srunner_set_fork_status(runner, CK_NOFORK);
	srunner_set_tap(runner, "-");
	test_has_passed = true;
	srunner_run_all(runner, CK_SILENT);
	require(srunner_ntests_failed(runner) == 0, "rank %d has failed", me);
	srunner_free(runner);

	require(starpu_mpi_shutdown() == 0, "cannot stop");
	if (starts_mpi)
		MPI_Finalize();
	return EXIT_SUCCESS;
}
