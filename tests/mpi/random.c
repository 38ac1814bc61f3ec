/* Random programs, which every rank also runs on plain numbers. TEST_PROGRAMS says how many. */
#include "tests/mpi/suite.h"

#include "apps/common/random.h"
#include <stdlib.h>

enum { VALUES = 24, STEPS = 400, MOST_USES = STARPU_NMAXBUFS + 3 };

static struct app_random chance;
static struct value values[VALUES];
static uint64_t expected[VALUES];

static int below(int end)
{
	return (int)(app_random_bits(&chance) % (uint64_t)end);
}

static uint32_t rows_of(int i)
{
	static const uint32_t rows[] = {1, SMALL, 300, LARGE};
	return rows[i / 2 % 4];
}

static void create(int i)
{
	expected[i] = app_random_bits(&chance);
	values[i] = value_spread(rows_of(i), expected[i], i, below(ranks));
	value_set_reduction(values[i]);
}

static void check_on(int i, int rank)
{
	ck_assert_int_eq(starpu_mpi_get_data_on_node(WORLD, values[i].handle, rank), 0);
	if (rank == me)
		ck_assert_uint_eq(value_acquire(values[i]), expected[i]);
}

static void insert_task(void)
{
	static const enum starpu_data_access_mode modes[] = {
		STARPU_R,        STARPU_R, STARPU_R | STARPU_SSEND,    STARPU_RW,
		STARPU_RW,       STARPU_W, STARPU_RW | STARPU_COMMUTE, STARPU_REDUX,
		STARPU_MPI_REDUX};
	struct starpu_data_descr uses[MOST_USES];
	int count = below(30) ? 1 + below(4) : MOST_USES;
	int first = below(VALUES);
	int step = (int[]){1, 5, 7, 11}[below(4)]; /* prime to VALUES, so the uses are distinct */
	uint64_t salt = app_random_bits(&chance);
	uint64_t sum = salt;
	for (int i = 0; i < count; i++) {
		int index = (first + i * step) % VALUES;
		uses[i] = (struct starpu_data_descr){values[index].handle, modes[below(COUNT_OF(modes))]};
		sum += (uses[i].mode & ~(unsigned)STARPU_SSEND) == STARPU_R ? expected[index] : 0;
	}
	for (int i = 0; i < count; i++) {
		uint64_t *number = &expected[(first + i * step) % VALUES];
		*number = (uses[i].mode & ~(unsigned)STARPU_SSEND) == STARPU_R
				  ? *number
				  : stir(uses[i].mode, *number, sum);
	}
	int rank = below(2) ? -1 : below(ranks);
	int priority = below(5) - 2;
	ck_assert_int_eq(starpu_mpi_task_insert(WORLD, &stir_codelet, STARPU_PRIORITY, priority,
						STARPU_DATA_MODE_ARRAY, uses, count, STARPU_EXECUTE_ON_NODE,
						rank, STARPU_VALUE, &salt, sizeof salt, 0),
			 0);
}

static void release_on_device(void *handle)
{
	starpu_data_release_on_node(handle, 1);
}

/* Leaves the owner's only copy on a device, as a kernel would. */
static void move_to_device(starpu_data_handle_t handle)
{
	if (starpu_memory_nodes_get_count() > 1 && starpu_mpi_data_get_rank(handle) == me)
		ck_assert_int_eq(
			starpu_data_acquire_on_node_cb(handle, 1, STARPU_RW, release_on_device, handle), 0);
}

static void take_step(void)
{
	int i = below(VALUES);
	int alike = (i + 8) % VALUES;
	int rank = below(ranks);
	starpu_data_handle_t handle = values[i].handle;
	int choice = below(100);
	if (choice < 70) {
		insert_task();
	} else if (choice < 78) {
		move_to_device(handle);
	} else if (choice < 82) {
		starpu_mpi_data_migrate(WORLD, handle, rank);
	} else if (choice < 86) {
		starpu_mpi_cache_flush(WORLD, handle);
	} else if (choice < 89) {
		expected[alike] = expected[i];
		ck_assert_int_eq(
			starpu_mpi_data_cpy(values[alike].handle, handle, WORLD, rank % 2, NULL, NULL), 0);
	} else if (choice < 92) {
		ck_assert_int_eq(starpu_mpi_redux_data_tree(WORLD, handle, 1 + rank), 0);
	} else if (choice < 94) {
		starpu_mpi_get_data_on_all_nodes_detached(WORLD, handle);
	} else if (choice < 96) {
		check_on(i, rank);
	} else if (choice < 97) {
		value_destroy(values[i]);
		create(i);
	} else if (choice < 98) {
		starpu_mpi_cache_flush_all_data(WORLD);
	} else if (choice < 99) {
		starpu_mpi_cache_set(below(3));
	} else {
		ck_assert_int_eq(below(2) ? starpu_mpi_barrier(WORLD) : starpu_mpi_wait_for_all(WORLD), 0);
	}
}

START_TEST(random_programs_equal_their_sequential_runs)
{
	const char *asked = getenv("TEST_PROGRAMS");
	long programs = asked ? strtol(asked, NULL, 10) : 4;
	for (long seed = 1; seed <= programs; seed++) {
		chance = (struct app_random){.seed = (uint64_t)seed};
		for (int i = 0; i < VALUES; i++)
			create(i);
		for (int step = 0; step < STEPS; step++)
			take_step();
		for (int i = 0; i < VALUES; i++) {
			check_on(i, starpu_mpi_data_get_rank(values[i].handle));
			value_destroy(values[i]);
		}
	}
	starpu_mpi_cache_set(1);
}
END_TEST

void add_random_tests(Suite *suite)
{
	add_case(suite, "random", (const TTest *[]){random_programs_equal_their_sequential_runs, NULL});
}
