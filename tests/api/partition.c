/* Cutting handles, at once and by plans. The random programs cover the combinations. */
#include "tests/support/suite.h"

enum { PARTS = 3, MIB_OF_WORDS = (1 << 20) / sizeof(unsigned) };

static struct starpu_data_filter columns = {.filter_func = starpu_matrix_filter_block, .nchildren = PARTS};
static struct starpu_data_filter rows = {.filter_func = starpu_matrix_filter_vertical_block,
					 .nchildren = PARTS};

struct parts {
	starpu_data_handle_t handles[PARTS];
	struct datum data[PARTS];
};

static struct parts plan(struct datum *whole, bool along_x)
{
	struct parts parts;
	starpu_data_partition_plan(whole->handle, along_x ? &columns : &rows, parts.handles);
	for (unsigned i = 0; i < PARTS; i++)
		parts.data[i] = datum_part(whole, parts.handles[i], along_x, PARTS, i);
	return parts;
}

static struct datum *new_matrix(unsigned nx, unsigned ny)
{
	return datum_create(SHAPE_MATRIX, HOME_PAGEABLE, nx, ny);
}

START_TEST(tiles_of_two_filters_gather_into_their_matrix)
{
	struct datum *matrix = new_matrix(20, 17);
	mix_on(device_worker(), NULL, matrix, STARPU_RW);
	starpu_data_map_filters(matrix->handle, 2, &columns, &rows);
	ck_assert_int_eq(starpu_data_get_nb_children(matrix->handle), PARTS);
	for (unsigned x = 0; x < PARTS; x++) {
		struct datum strip =
			datum_part(matrix, starpu_data_get_child(matrix->handle, x), true, PARTS, x);
		for (unsigned y = 0; y < PARTS; y++) {
			struct datum tile = datum_part(
				&strip, starpu_data_get_sub_data(matrix->handle, 2, x, y), false, PARTS, y);
			ck_assert_uint_eq(starpu_matrix_get_ny(tile.handle), tile.ny);
			mix_on((x + y) % 2 ? device_worker() : cpu_worker(), NULL, &tile, STARPU_RW);
		}
	}
	starpu_data_unpartition(matrix->handle, STARPU_MAIN_RAM);
	ck_assert_uint_eq(datum_host_digest(matrix), datum_expected_digest(matrix));
	ck_assert_int_eq(starpu_data_get_nb_children(matrix->handle), 0);
	datum_finish(matrix);
}
END_TEST

/* The manual's way to switch between two registrations of the same memory. */
START_TEST(a_task_that_runs_nowhere_brings_data_to_its_nodes)
{
	static struct starpu_codelet swap = {.where = STARPU_NOWHERE,
					     .nbuffers = 2,
					     .modes = {STARPU_RW, STARPU_W},
					     .specific_nodes = 1,
					     .nodes = {STARPU_MAIN_RAM, STARPU_MAIN_RAM}};
	struct datum *whole = datum_vector(50);
	struct datum view = *whole;
	starpu_vector_data_register(&view.handle, STARPU_MAIN_RAM, (uintptr_t)whole->words, whole->nx,
				    sizeof *whole->words);
	starpu_data_invalidate(view.handle);
	mix_on(device_worker(), NULL, whole, STARPU_RW);
	ck_assert_int_eq(starpu_task_insert(&swap, STARPU_RW, whole->handle, STARPU_W, view.handle, 0), 0);
	datum_visit(&view, STARPU_R);
	starpu_data_unregister(view.handle);
	datum_finish(whole);
}
END_TEST

START_TEST(plans_switch_by_themselves)
{
	struct datum *matrix = new_matrix(30, 31);
	struct datum *result = datum_vector(5);
	struct parts across = plan(matrix, true);
	struct parts down = plan(matrix, false);
	struct parts nested = plan(&across.data[1], false);
	struct datum *tour[] = {&across.data[0], &down.data[2],   &nested.data[1],
				matrix,          &across.data[1], &nested.data[0]};
	for (size_t i = 0; i < 2 * COUNT_OF(tour); i++) {
		mix_on(i % 2 ? device_worker() : cpu_worker(), NULL, tour[i % COUNT_OF(tour)], STARPU_RW);
		mix_on(i % 3 ? device_worker() : cpu_worker(), tour[i * 5 % COUNT_OF(tour)], result,
		       STARPU_RW);
	}
	starpu_data_partition_clean(across.handles[1], PARTS, nested.handles);
	starpu_data_partition_clean(matrix->handle, PARTS, across.handles);
	starpu_data_partition_clean(matrix->handle, PARTS, down.handles);
	datum_finish(matrix);
	datum_finish(result);
}
END_TEST

START_TEST(shadowed_children_read_their_neighbours)
{
	enum { INNER = 10, SHADOW = 2 };
	struct datum *vector = datum_vector(PARTS * INNER + 2 * SHADOW);
	struct datum *result = datum_vector(5);
	mix_on(device_worker(), NULL, vector, STARPU_RW);
	starpu_data_partition(vector->handle,
			      &(struct starpu_data_filter){.filter_func = starpu_vector_filter_block_shadow,
							   .nchildren = PARTS,
							   .filter_arg_ptr = (void *)SHADOW});
	for (unsigned i = 0; i < PARTS; i++) {
		struct datum child = *vector;
		child.handle = starpu_data_get_child(vector->handle, i);
		child.nx = INNER + 2 * SHADOW;
		child.expected += (size_t)i * INNER;
		mix_on(i % 2 ? cpu_worker() : device_worker(), &child, result, STARPU_RW);
	}
	starpu_data_unpartition(vector->handle, (unsigned)-1);
	datum_finish(vector);
	datum_finish(result);
}
END_TEST

#ifdef ORRERY
START_TEST(what_no_child_covers_keeps_its_value)
{
	struct datum *vector = datum_vector(50);
	uint32_t lengths[] = {7, 9};
	starpu_data_handle_t children[2];
	starpu_data_partition_plan(vector->handle,
				   &(struct starpu_data_filter){.filter_func = starpu_vector_filter_list,
								.nchildren = 2,
								.filter_arg_ptr = lengths},
				   children);
	struct datum second = *vector;
	second.handle = children[1];
	second.nx = lengths[1];
	second.expected += lengths[0];
	/* The plan must not look at its arguments again. */
	lengths[0] = 1000;
	for (int i = 0; i < 3; i++) {
		mix_on(device_worker(), NULL, vector, STARPU_RW);
		mix_on(device_worker(), NULL, &second, STARPU_RW);
	}
	/* Unregistering cleans the plan. */
	datum_finish(vector);
}
END_TEST

START_TEST(switching_on_a_device_copies_and_allocates_nothing)
{
	struct datum *matrix = new_matrix(30, 31);
	struct parts across = plan(matrix, true);
	struct parts down = plan(matrix, false);
	unsigned before = datum_host_digest(matrix);
	mix_on(device_worker(), NULL, matrix, STARPU_RW);
	wait_for_all();
	size_t used = starpu_memory_get_used(device_node());
	for (unsigned i = 0; i < PARTS; i++) {
		mix_on(device_worker(), NULL, &across.data[i], STARPU_RW);
		mix_on(device_worker(), NULL, &down.data[i], STARPU_RW);
		mix_on(device_worker(), NULL, matrix, STARPU_RW);
	}
	wait_for_all();
	ck_assert_uint_eq(starpu_memory_get_used(device_node()), used);
	ck_assert_uint_eq(datum_host_digest(matrix), before);
	datum_finish(matrix);
}
END_TEST

START_TEST(a_view_gives_way_when_its_parent_fills_the_device)
{
	runtime_start(ONE_MIB_DEVICES);
	struct datum *matrix = new_matrix(MIB_OF_WORDS / 10, 9);
	struct datum *other = datum_vector(MIB_OF_WORDS / 2);
	struct parts down = plan(matrix, false);
	mix_on(device_worker(), NULL, matrix, STARPU_RW);
	for (unsigned i = 0; i < PARTS; i++)
		mix_on(device_worker(), other, &down.data[i], STARPU_RW);
	datum_finish(matrix);
	datum_finish(other);
}
END_TEST

static int misuse_plans(const void *argument)
{
	runtime_start("");
	struct datum *matrix = new_matrix(9, 9);
	struct parts across = plan(matrix, true);
	struct starpu_data_filter filter = {.filter_func = starpu_matrix_filter_pick_vector_y,
					    .nchildren = 1};
	int choice = *(const int *)argument;
	if (choice == 0)
		mix_on(ANY_WORKER, matrix, &across.data[0], STARPU_RW);
	else if (choice == 1)
		starpu_data_unregister(across.handles[0]);
	else if (choice == 2)
		starpu_data_unpartition(matrix->handle, STARPU_MAIN_RAM);
	else if (choice == 3)
		starpu_data_get_child(matrix->handle, 0);
	else if (choice == 4)
		starpu_data_partition_clean(matrix->handle, PARTS - 1, across.handles);
	else
		starpu_data_partition(matrix->handle, &filter);
	return EXIT_SUCCESS;
}

static const char *const complaints[] = {"together with its ancestor", "is a child",
					 "is not partitioned",         "no child 0",
					 "not the children",           "get_child_ops"};

START_TEST(mistakes_with_plans_are_named)
{
	struct outcome outcome = run_apart(misuse_plans, &_i);
	ck_assert_int_eq(outcome.status, EXIT_FAILURE);
	assert_said(&outcome, complaints[_i]);
}
END_TEST

START_TEST(shutdown_drops_plans_that_are_left)
{
	runtime_start("");
	struct datum *matrix = new_matrix(30, 31);
	struct parts across = plan(matrix, true);
	struct parts nested = plan(&across.data[1], false);
	mix_on(ANY_WORKER, NULL, &nested.data[0], STARPU_RW);
	runtime_stop();
	ck_assert_mem_eq(matrix->words, matrix->expected, sizeof(unsigned) * matrix->ld * matrix->ny);
	datum_free(matrix);
}
END_TEST
#endif

__attribute__((constructor)) static void add_tests(void)
{
	suite_add("partition", EVERYWHERE, tiles_of_two_filters_gather_into_their_matrix,
		  a_task_that_runs_nowhere_brings_data_to_its_nodes, plans_switch_by_themselves,
		  shadowed_children_read_their_neighbours, NULL);
#ifdef ORRERY
	suite_add("partition", EVERYWHERE, what_no_child_covers_keeps_its_value, NULL);
	suite_add("partition", ON_DEVICES, switching_on_a_device_copies_and_allocates_nothing, NULL);
	suite_add("partition", ON_DEVICES | OWN_SETTINGS, a_view_gives_way_when_its_parent_fills_the_device,
		  NULL);
	suite_add_loop("partition", UNSTARTED, mistakes_with_plans_are_named, COUNT_OF(complaints));
	suite_add("partition", UNSTARTED, shutdown_drops_plans_that_are_left, NULL);
#endif
}
