/* Devices that hold less than the program's data. */
#include "tests/support/suite.h"

enum { MIB = 1 << 20, MIB_OF_WORDS = MIB / sizeof(unsigned), TILES = 12 };

static unsigned tiles_on_device(struct datum *const tiles[TILES])
{
	unsigned count = 0;
	for (int i = 0; i < TILES; i++)
		count += starpu_data_test_if_allocated_on_node(tiles[i]->handle, device_node()) != 0;
	return count;
}

START_TEST(more_data_than_the_device_holds_survives)
{
	runtime_start(ONE_MIB_DEVICES);
	ck_assert_int_eq(starpu_memory_get_total(device_node()), MIB);
	struct datum *tiles[TILES];
	for (int i = 0; i < TILES; i++) {
		tiles[i] = datum_create(i % 2 ? SHAPE_MATRIX : SHAPE_VECTOR, (enum home)_i, 250, 250);
		mix_on(device_worker(), NULL, tiles[i], tiles[i]->has_value ? STARPU_RW : STARPU_W);
	}
	for (int i = 0; i < 2 * TILES; i++)
		mix_on(device_worker(), tiles[(i + 5) % TILES], tiles[i % TILES], STARPU_RW);
	wait_for_all();
	ck_assert_uint_le(tiles_on_device(tiles), 4);
	ck_assert_uint_le(starpu_memory_get_used(device_node()), MIB);
	for (int i = 0; i < TILES; i++)
		datum_finish(tiles[i]);
}
END_TEST

START_TEST(sizes_that_fragment_the_device_still_fit)
{
	runtime_start(ONE_MIB_DEVICES);
	struct datum *small[TILES];
	struct datum *large = datum_vector(MIB_OF_WORDS * 3 / 4);
	for (unsigned i = 0; i < TILES; i++)
		small[i] = datum_vector(MIB_OF_WORDS / 16 + 101 * i);
	for (int round = 0; round < 3; round++) {
		for (int i = 0; i < TILES; i++)
			mix_on(device_worker(), NULL, small[i], STARPU_RW);
		mix_on(device_worker(), small[TILES / 2 + round], large, STARPU_RW);
	}
	datum_finish(large);
	for (int i = 0; i < TILES; i++)
		datum_finish(small[i]);
}
END_TEST

START_TEST(acquired_data_is_not_evicted)
{
	runtime_start(ONE_MIB_DEVICES);
	struct datum *held = datum_vector(MIB_OF_WORDS / 4);
	ck_assert_int_eq(starpu_data_acquire_on_node(held->handle, (int)device_node(), STARPU_R), 0);
	struct datum *tiles[TILES];
	for (int i = 0; i < TILES; i++) {
		tiles[i] = datum_vector(MIB_OF_WORDS / 5);
		mix_on(device_worker(), NULL, tiles[i], STARPU_RW);
	}
	for (int i = 0; i < TILES; i++)
		datum_finish(tiles[i]);
	ck_assert(starpu_data_test_if_allocated_on_node(held->handle, device_node()));
	starpu_data_release_on_node(held->handle, (int)device_node());
	datum_finish(held);
}
END_TEST

static atomic_int copies;

static int count_copy(void *from, unsigned from_node, void *to, unsigned to_node, void *async_data)
{
	const struct starpu_vector_interface *source = from;
	const struct starpu_vector_interface *target = to;
	copies++;
	return starpu_interface_copy(source->dev_handle, source->offset, from_node, target->dev_handle,
				     target->offset, to_node, source->nx * source->elemsize, async_data);
}

/* A vector whose copies between nodes are counted. */
static struct datum *counted_vector(enum home home, unsigned nx)
{
	static const struct starpu_data_copy_methods methods = {.any_to_any = count_copy};
	static struct starpu_data_interface_ops ops;
	if (!ops.copy_methods) {
		ops = starpu_interface_vector_ops;
		ops.interfaceid = STARPU_UNKNOWN_INTERFACE_ID;
		ops.copy_methods = &methods;
	}
	struct datum *datum = datum_create(SHAPE_VECTOR, home, nx, 1);
	struct starpu_vector_interface description;
	memcpy(&description, starpu_data_get_interface_on_node(datum->handle, STARPU_MAIN_RAM),
	       sizeof description);
	starpu_data_unregister(datum->handle);
	starpu_data_register(&datum->handle, datum->words ? STARPU_MAIN_RAM : -1, &description, &ops);
	return datum;
}

/* The device holds two, three or four tiles, and a task needs two. */
START_TEST(a_barely_sufficient_device_makes_few_copies)
{
	enum { TASKS = 2 * TILES };
	runtime_start(ONE_MIB_DEVICES);
	struct datum *tiles[TILES];
	for (int i = 0; i < TILES; i++)
		tiles[i] = counted_vector(HOME_PAGEABLE, MIB_OF_WORDS / (2 + (unsigned)_i) / 1024 * 1024);
	copies = 0;
	for (int i = 0; i < TASKS; i++) {
		struct mix mix = {
			.async = true,
			.uses = {{tiles[2 * i % TILES], STARPU_RW}, {tiles[(2 * i + 1) % TILES], STARPU_R}}};
		submit_on(device_worker(), mix_task(&mix));
	}
	for (int i = 0; i < TILES; i++)
		datum_finish(tiles[i]);
	/* Two in and one out for each task are needed. One more allows for prefetches that are wasted. */
	ck_assert_int_le(copies, 4 * TASKS);
}
END_TEST

START_TEST(data_with_no_value_is_never_copied)
{
	runtime_start(ONE_MIB_DEVICES);
	struct datum *result = datum_vector(1);
	struct datum *tiles[TILES];
	for (int i = 0; i < TILES; i++)
		tiles[i] = counted_vector(HOME_NONE, MIB_OF_WORDS / 5);
	copies = 0;
	for (int i = 0; i < 2 * TILES; i++) {
		struct datum *tile = tiles[i % TILES];
		bool is_scratch = i % 3 == 0;
		struct mix mix = {
			.async = true,
			.uses = {{tile, is_scratch ? STARPU_SCRATCH : STARPU_W}, {result, STARPU_RW}}};
		submit_on(device_worker(), mix_task(&mix));
		if (!is_scratch)
			starpu_data_invalidate(tile->handle);
		tile->has_value = false;
	}
	datum_finish(result);
	for (int i = 0; i < TILES; i++)
		datum_finish(tiles[i]);
	ck_assert_int_eq(copies, 0);
}
END_TEST

START_TEST(a_value_is_copied_once_and_only_where_it_is_read)
{
	struct datum *in = counted_vector(HOME_PAGEABLE, 1000);
	struct datum *out = counted_vector(HOME_PAGEABLE, 1000);
	copies = 0;
	for (int i = 0; i < 10; i++)
		mix_on(device_worker(), in, out, i == 0 ? STARPU_W : STARPU_RW);
	datum_finish(in);
	ck_assert_int_le(copies, 2);
	datum_finish(out);
	ck_assert_int_eq(copies, 2);
}
END_TEST

#ifdef ORRERY
#include <orrery.h>

START_TEST(a_task_too_large_for_the_devices_runs_elsewhere)
{
	runtime_start(ONE_MIB_DEVICES);
	struct datum *halves[] = {datum_vector(MIB_OF_WORDS * 2 / 3), datum_vector(MIB_OF_WORDS * 2 / 3)};
	for (int i = 0; i < 12; i++)
		mix_on(ANY_WORKER, halves[i % 2], halves[1 - i % 2], STARPU_RW);
	datum_finish(halves[0]);
	datum_finish(halves[1]);
	ck_assert_int_eq(mix_runs(device_worker()), 0);
}
END_TEST

static void keep_cause(const struct orrery_error *error, void *outcome)
{
	struct outcome *kept = outcome;
	kept->status = error->code;
	snprintf(kept->messages, sizeof kept->messages, "%s", error->cause);
}

START_TEST(a_task_that_fits_nowhere_fails_with_both_sizes)
{
	runtime_start(ONE_MIB_DEVICES);
	struct outcome outcome = {0};
	struct datum *datum = datum_vector(3 * MIB_OF_WORDS);
	orrery_set_error_handler(keep_cause, &outcome);
	mix_insert(&(struct mix){.where = kind_of(device_worker()), .uses = {{datum, STARPU_R}}});
	int status = starpu_task_wait_for_all();
	orrery_set_error_handler(NULL, NULL);
	ck_assert_int_eq(status, -ENOMEM);
	ck_assert_int_eq(outcome.status, -ENOMEM);
	assert_said(&outcome, "3145728");
	assert_said(&outcome, "1048576");
	datum_finish(datum);
}
END_TEST
#endif

__attribute__((constructor)) static void add_tests(void)
{
	suite_add_loop("eviction", ON_DEVICES | OWN_SETTINGS, more_data_than_the_device_holds_survives,
		       HOME_COUNT);
	suite_add("eviction", ON_DEVICES | OWN_SETTINGS, sizes_that_fragment_the_device_still_fit,
		  acquired_data_is_not_evicted, NULL);
	suite_add("eviction", ON_DEVICES | OWN_SETTINGS, data_with_no_value_is_never_copied, NULL);
	suite_add_loop("eviction", ON_DEVICES | OWN_SETTINGS, a_barely_sufficient_device_makes_few_copies, 3);
#ifdef ORRERY
	suite_add("eviction", ON_DEVICES | OWN_SETTINGS, a_task_too_large_for_the_devices_runs_elsewhere,
		  a_task_that_fits_nowhere_fails_with_both_sizes, NULL);
#endif
	suite_add("eviction", ON_DEVICES, a_value_is_copied_once_and_only_where_it_is_read, NULL);
}
