/* Disks, and data that is larger than main memory may be. */
#include "tests/support/suite.h"

#include <orrery.h>

enum { MIB = 1 << 20, MIB_OF_WORDS = MIB / sizeof(unsigned), TILES = 12 };

static void fill(struct datum **tiles, int count, unsigned words)
{
	for (int i = 0; i < count; i++) {
		tiles[i] = datum_create(i % 2 ? SHAPE_MATRIX : SHAPE_VECTOR, HOME_NONE, words / 64, 64);
		mix_submit(&(struct mix){.uses = {{tiles[i], STARPU_W}}});
	}
}

START_TEST(more_data_than_main_memory_holds_survives)
{
	runtime_start("STARPU_LIMIT_CPU_MEM=1;STARPU_DISK_SWAP=.;" ONE_MIB_DEVICES);
	ck_assert_int_eq(starpu_node_get_kind((unsigned)starpu_disk_swap_node), STARPU_DISK_RAM);
	struct datum *tiles[2 * TILES];
	fill(tiles, 2 * TILES, MIB_OF_WORDS / 4);
	for (int i = 0; i < 2 * TILES; i++)
		mix_on(i % 2 ? device_worker() : cpu_worker(), tiles[(i + 5) % TILES], tiles[i], STARPU_RW);
	wait_for_all();
	ck_assert_uint_le(starpu_memory_get_used(STARPU_MAIN_RAM), MIB);
	ck_assert_uint_gt(starpu_memory_get_used((unsigned)starpu_disk_swap_node), MIB);
	for (int i = 0; i < 2 * TILES; i++)
		datum_finish(tiles[i]);
	ck_assert_uint_eq(starpu_memory_get_used((unsigned)starpu_disk_swap_node), 0);
}
END_TEST

START_TEST(a_device_waits_to_evict_while_main_memory_is_held)
{
	runtime_start("STARPU_LIMIT_CPU_MEM=1;STARPU_DISK_SWAP=.;" ONE_MIB_DEVICES);
	struct datum *tiles[3];
	for (int i = 0; i < 3; i++)
		tiles[i] = datum_create(SHAPE_VECTOR, HOME_NONE, 3 * MIB_OF_WORDS / 4, 1);
	mix_on(device_worker(), NULL, tiles[0], STARPU_W);
	mix_on(cpu_worker(), NULL, tiles[1], STARPU_W);
	ck_assert_int_eq(starpu_data_acquire(tiles[1]->handle, STARPU_R), 0);
	mix_on(device_worker(), NULL, tiles[2], STARPU_W);
	sleep_ms(20);
	starpu_data_release(tiles[1]->handle);
	for (int i = 0; i < 3; i++)
		datum_finish(tiles[i]);
}
END_TEST

START_TEST(data_marked_in_core_stays_there)
{
	runtime_start("STARPU_LIMIT_CPU_MEM=1;STARPU_DISK_SWAP=.");
	struct datum *tiles[TILES];
	fill(tiles, 1, MIB_OF_WORDS / 4);
	starpu_data_set_ooc_flag(tiles[0]->handle, 0);
	fill(tiles + 1, TILES - 1, MIB_OF_WORDS / 4);
	wait_for_all();
	ck_assert(starpu_data_is_on_node(tiles[0]->handle, STARPU_MAIN_RAM));
	ck_assert_uint_eq(starpu_data_get_ooc_flag(tiles[0]->handle), 0);
	for (int i = 0; i < TILES; i++)
		datum_finish(tiles[i]);
}
END_TEST

START_TEST(a_file_can_be_the_home_of_a_partitioned_handle)
{
	runtime_start("");
	char *folder = make_scratch_folder();
	char path[4096];
	snprintf(path, sizeof path, "%s/values", folder);
	struct datum *datum = datum_create(SHAPE_MATRIX, HOME_PAGEABLE, 10, 6);
	size_t words = (size_t)datum->ld * datum->ny;
	starpu_data_unregister(datum->handle);
	FILE *file = fopen(path, "w+");
	ck_assert(file && fwrite(datum->words, sizeof(unsigned), words, file) == words && fflush(file) == 0);

	int node = starpu_disk_register(&starpu_disk_unistd_ops, folder, -1);
	ck_assert_int_gt(node, 0);
	ck_assert_ptr_null(starpu_disk_open((unsigned)node, "values", words * sizeof(unsigned) + 1));
	void *object = starpu_disk_open((unsigned)node, "values", words * sizeof(unsigned));
	starpu_matrix_data_register(&datum->handle, node, (uintptr_t)object, datum->ld, datum->nx, datum->ny,
				    sizeof(unsigned));
	mix_on(device_worker(), NULL, datum, STARPU_RW);
	starpu_data_partition(
		datum->handle,
		&(struct starpu_data_filter){.filter_func = starpu_matrix_filter_block, .nchildren = 2});
	struct datum half = datum_part(datum, starpu_data_get_child(datum->handle, 1), true, 2, 1);
	mix_on(cpu_worker(), NULL, &half, STARPU_RW);
	starpu_data_unregister(datum->handle);
	starpu_disk_close((unsigned)node, object, words * sizeof(unsigned));
	runtime_stop();

	ck_assert(fseek(file, 0, SEEK_SET) == 0 &&
		  fread(datum->words, sizeof(unsigned), words, file) == words);
	ck_assert_mem_eq(datum->words, datum->expected, words * sizeof(unsigned));
	fclose(file);
	datum_free(datum);
	remove_folder(folder);
}
END_TEST

static atomic_int objects_left;

static void *allocate_a_few(void *base, size_t size)
{
	return objects_left-- > 0 ? starpu_disk_unistd_ops.alloc(base, size) : NULL;
}

static int fail_to_write(void *base, void *object, const void *buffer, off_t offset, size_t size)
{
	(void)base;
	(void)object;
	(void)buffer;
	(void)offset;
	(void)size;
	errno = EIO;
	return -1;
}

static void keep_cause(const struct orrery_error *error, void *outcome)
{
	struct outcome *kept = outcome;
	snprintf(kept->messages, sizeof kept->messages, "%s", error->cause);
}

/* The disk has room for two tiles or, the second time, fails when written. Main memory has room for four. */
START_TEST(a_full_or_failing_disk_loses_nothing)
{
	runtime_start("STARPU_LIMIT_CPU_MEM=1");
	struct starpu_disk_ops ops = starpu_disk_unistd_ops;
	ops.alloc = allocate_a_few;
	ops.write = _i ? fail_to_write : ops.write;
	objects_left = 2;
	ck_assert_int_gt(starpu_disk_register(&ops, ".", -1), 0);
	struct outcome outcome = {0};
	orrery_set_error_handler(keep_cause, &outcome);
	struct datum *tiles[7];
	int fitting = _i ? 4 : 6;
	fill(tiles, fitting, MIB_OF_WORDS / 4);
	wait_for_all();
	fill(tiles + fitting, 1, MIB_OF_WORDS / 4);
	ck_assert_int_eq(starpu_task_wait_for_all(), -ENOMEM);
	assert_said(&outcome, _i ? "the disk has failed" : "the disk is full");
	orrery_set_error_handler(NULL, NULL);
	starpu_data_unregister_no_coherency(tiles[fitting]->handle);
	datum_free(tiles[fitting]);
	/* Those in main memory go first, and so make room for the others. */
	for (unsigned in_memory = 2; in_memory-- > 0;)
		for (int i = 0; i < fitting; i++)
			if (tiles[i] &&
			    (!in_memory || starpu_data_is_on_node(tiles[i]->handle, STARPU_MAIN_RAM))) {
				datum_finish(tiles[i]);
				tiles[i] = NULL;
			}
	runtime_stop();
}
END_TEST

START_TEST(disks_that_cannot_be_used_are_refused)
{
	runtime_start("");
	ck_assert_int_eq(starpu_disk_register(&starpu_disk_unistd_ops, "no/such/folder", -1), -ENOENT);
	ck_assert_int_eq(starpu_disk_register(&starpu_disk_unistd_ops, ".", 1000), -EINVAL);
	ck_assert_int_eq(starpu_disk_register(&(struct starpu_disk_ops){0}, ".", -1), -EINVAL);
	runtime_stop();
	set_variables("STARPU_DISK_SWAP=no/such/folder");
	ck_assert_int_eq(starpu_init(NULL), -ENOENT);
	unset_variables("STARPU_DISK_SWAP=");
}
END_TEST

__attribute__((constructor)) static void add_tests(void)
{
	suite_add("disk", ON_DEVICES | OWN_SETTINGS, a_device_waits_to_evict_while_main_memory_is_held, NULL);
	suite_add("disk", EVERYWHERE | OWN_SETTINGS, more_data_than_main_memory_holds_survives,
		  a_file_can_be_the_home_of_a_partitioned_handle, NULL);
	suite_add("disk", ON_CPUS | OWN_SETTINGS, data_marked_in_core_stays_there, NULL);
	suite_add_loop("disk", UNSTARTED, a_full_or_failing_disk_loses_nothing, 2);
	suite_add("disk", UNSTARTED, disks_that_cannot_be_used_are_refused, NULL);
}
