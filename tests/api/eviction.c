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

__attribute__((constructor)) static void add_tests(void)
{
	suite_add_loop("eviction", ON_DEVICES | OWN_SETTINGS, more_data_than_the_device_holds_survives,
		       HOME_COUNT);
	suite_add("eviction", ON_DEVICES | OWN_SETTINGS, sizes_that_fragment_the_device_still_fit,
		  acquired_data_is_not_evicted, NULL);
}
