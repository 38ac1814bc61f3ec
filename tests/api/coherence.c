/* Inferred dependencies between every pair of workers, and the replicas that carry values among them. */
#include "tests/support/suite.h"

static bool is_valid_on(const struct datum *datum, unsigned node)
{
	int valid = 0;
	starpu_data_query_status(datum->handle, (int)node, NULL, &valid, NULL);
	return valid;
}

/* Uses `datum` on `worker`, and folds whatever it reads into a witness that nothing else touches. */
static struct datum *access_on(int worker, struct datum *datum, enum starpu_data_access_mode mode, bool async,
			       unsigned rounds)
{
	struct datum *witness = datum_vector(1);
	struct mix mix = {.async = async, .rounds = rounds, .uses = {{datum, mode}, {witness, STARPU_RW}}};
	submit_on(worker, mix_task(&mix));
	return witness;
}

static const enum starpu_data_access_mode hazards[][2] = {
	{STARPU_W, STARPU_R}, {STARPU_R, STARPU_W}, {STARPU_W, STARPU_W}, {STARPU_RW, STARPU_RW}};

/* The first task is slow and the second quick, so a missing dependency lets the second overtake. */
START_TEST(hazards_are_ordered_between_all_workers)
{
	bool async = _i % 2;
	const enum starpu_data_access_mode *modes = hazards[_i / 2];
	for (int first = 0; first < worker_count(); first++) {
		for (int second = 0; second < worker_count(); second++) {
			struct datum *datum = datum_vector(200);
			struct datum *early = access_on(first, datum, modes[0], async, MIX_SLOW);
			struct datum *late = access_on(second, datum, modes[1], async, 0);
			datum_finish(late);
			datum_finish(early);
			datum_finish(datum);
		}
	}
}
END_TEST

START_TEST(a_write_supersedes_every_replica)
{
	struct datum *datum = datum_create(SHAPE_MATRIX, HOME_PAGEABLE, 20, 20);
	struct datum *witnesses[STARPU_NMAXWORKERS];
	int workers = worker_count();
	for (int writer = 0; writer < workers; writer++) {
		mix_on(writer, NULL, datum, writer % 2 ? STARPU_W : STARPU_RW);
		for (int reader = 0; reader < workers; reader++)
			witnesses[reader] = access_on(reader, datum, STARPU_R, true, 0);
		for (int reader = 0; reader < workers; reader++)
			datum_finish(witnesses[reader]);
		for (unsigned node = 0; node < starpu_memory_nodes_get_count(); node++)
			ck_assert(is_valid_on(datum, node));
	}
	datum_visit(datum, STARPU_W);
	for (unsigned node = 0; node < starpu_memory_nodes_get_count(); node++)
		ck_assert(is_valid_on(datum, node) == (node == STARPU_MAIN_RAM));
	datum_finish(datum);
}
END_TEST

START_TEST(host_and_device_write_in_turn)
{
	struct datum *datum = datum_create(SHAPE_VECTOR, (enum home)_i, 20011, 1);
	struct datum *witness = datum_vector(1);
	datum_visit(datum, STARPU_W);
	for (int round = 0; round < 40; round++) {
		/* A host write follows a device read as well as a device write: an upload may still be under
		 * way. */
		struct mix mix = {.where = kind_of(device_worker()),
				  .async = true,
				  .uses = {{datum, round % 3 ? STARPU_RW : STARPU_R}, {witness, STARPU_RW}}};
		mix_submit(&mix);
		datum_visit(datum, round % 4 ? STARPU_RW : STARPU_W);
	}
	datum_finish(witness);
	datum_finish(datum);
}
END_TEST

/* Large enough, and with rows far enough apart, for CUDA to copy a pinned tile with a kernel, and a pageable
 * one in large pieces. The parent's rows are padded to a multiple of four words. */
START_TEST(a_tile_of_a_wide_matrix_travels_alone)
{
	enum { TILES = 5, WIDTH = 508, HEIGHT = 300 };
	struct datum *probe = datum_create(SHAPE_MATRIX, HOME_PAGEABLE, 1, 1);
	unsigned spare = (4 - (probe->ld - 1) % 4) % 4;
	datum_finish(probe);
	struct datum *whole = datum_create(SHAPE_MATRIX, (enum home)_i, TILES * WIDTH + spare, HEIGHT);
	struct datum tile = *whole;
	tile.nx = WIDTH;
	tile.words += WIDTH;
	tile.expected += WIDTH;
	starpu_matrix_data_register(&tile.handle, STARPU_MAIN_RAM, (uintptr_t)tile.words, tile.ld, WIDTH,
				    HEIGHT, sizeof(unsigned));
	mix_on(device_worker(), NULL, &tile, STARPU_RW);
	starpu_data_unregister(tile.handle);
	datum_finish(whole);
}
END_TEST

START_TEST(prefetch_copies_without_a_task)
{
	struct datum *datum = datum_vector(5000);
	ck_assert(!is_valid_on(datum, device_node()));
	ck_assert_int_eq(starpu_data_prefetch_on_node(datum->handle, device_node(), 0), 0);
	ck_assert(is_valid_on(datum, device_node()));
	ck_assert(starpu_data_test_if_allocated_on_node(datum->handle, device_node()));

	datum_visit(datum, STARPU_RW);
	ck_assert_int_eq(starpu_data_prefetch_on_node(datum->handle, device_node(), 1), 0);
	for (int waited = 0; waited < 10000 && !is_valid_on(datum, device_node()); waited++)
		sleep_ms(1);
	ck_assert(is_valid_on(datum, device_node()));

	mix_on(device_worker(), NULL, datum, STARPU_RW);
	wait_for_all();
	ck_assert_int_eq(starpu_data_fetch_on_node(datum->handle, STARPU_MAIN_RAM, 0), 0);
	ck_assert(is_valid_on(datum, STARPU_MAIN_RAM));
	datum_finish(datum);
}
END_TEST

START_TEST(a_prefetch_never_hides_a_later_write)
{
	struct datum *datum = datum_vector(100000);
	for (int round = 0; round < 5; round++) {
		datum_visit(datum, STARPU_W);
		ck_assert_int_eq(starpu_data_prefetch_on_node(datum->handle, device_node(), 1), 0);
		datum_visit(datum, STARPU_RW);
		mix_on(device_worker(), NULL, datum, STARPU_RW);
		datum_visit(datum, STARPU_R);
	}
	datum_finish(datum);
}
END_TEST

START_TEST(wont_use_keeps_the_value)
{
	struct datum *datum = datum_create(SHAPE_VECTOR, (enum home)_i, 1000, 1);
	mix_on(device_worker(), NULL, datum, STARPU_W);
	for (int round = 0; round < 2 * worker_count(); round++) {
		starpu_data_wont_use(datum->handle);
		mix_on(round % 2 ? device_worker() : round / 2, NULL, datum, STARPU_RW);
	}
	if (ON_ORRERY) /* StarPU can crash when unregistering follows this hint at once. */
		starpu_data_wont_use(datum->handle);
	datum_finish(datum);
}
END_TEST

START_TEST(invalidation_drops_the_value_after_its_readers)
{
	struct datum *datum = datum_create(SHAPE_VECTOR, (enum home)_i, 1000, 1);
	struct datum *witness = datum_vector(10);
	for (int worker = 0; worker < worker_count(); worker++) {
		mix_on(worker, NULL, datum, STARPU_W);
		mix_on(device_worker(), datum, witness, STARPU_RW);
		starpu_data_invalidate_submit(datum->handle);
	}
	mix_on(device_worker(), NULL, datum, STARPU_W);
	starpu_data_invalidate(datum->handle);
	for (unsigned node = 0; node < starpu_memory_nodes_get_count(); node++)
		ck_assert(!is_valid_on(datum, node));

	mix_on(device_worker(), witness, datum, STARPU_W);
	datum_finish(datum);
	datum_finish(witness);
}
END_TEST

__attribute__((constructor)) static void add_tests(void)
{
	suite_add_loop("coherence", EVERYWHERE, hazards_are_ordered_between_all_workers,
		       2 * COUNT_OF(hazards));
	suite_add("coherence", EVERYWHERE, a_write_supersedes_every_replica, NULL);
	suite_add_loop("coherence", ON_DEVICES, host_and_device_write_in_turn, HOME_COUNT);
	suite_add_loop("coherence", ON_DEVICES, a_tile_of_a_wide_matrix_travels_alone, HOME_NONE);
	suite_add("coherence", ON_DEVICES, prefetch_copies_without_a_task,
		  a_prefetch_never_hides_a_later_write, NULL);
	suite_add_loop("coherence", EVERYWHERE, wont_use_keeps_the_value, HOME_COUNT);
	suite_add_loop("coherence", EVERYWHERE, invalidation_drops_the_value_after_its_readers, HOME_COUNT);
}
