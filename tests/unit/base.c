/* Properties of the containers, the estimate, the pool, the settings and the arena, on seeded random input.
 */
#include "base/estimate.h"
#include "base/hash.h"
#include "base/heap.h"
#include "base/pool.h"
#include "base/settings.h"
#include "data/arena.h"
#include "sched/model_file.h"
#include "tests/support/process.h"
#include "tests/support/runner.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { SEEDS = 8, SLOTS = 200, STEPS = 5000 };

static uint64_t dice;

static uint64_t draw(uint64_t bound)
{
	return (dice = hash_mix(dice, 0)) % bound;
}

static uint64_t least_key(const struct heap_node *nodes, const bool *held)
{
	uint64_t least = UINT64_MAX;
	for (size_t i = 0; i < SLOTS; i++)
		least = held[i] && nodes[i].key < least ? nodes[i].key : least;
	return least;
}

static void take_least(const struct heap_node *nodes, bool *held, const struct heap_node *node)
{
	require(held[node - nodes] && node->key == least_key(nodes, held), "the heap gave a wrong node");
	held[node - nodes] = false;
}

/* Keys mostly rise, as tickets do, with a jitter that grows with the seed. */
START_TEST(a_heap_always_gives_its_least_key)
{
	struct heap heap = {0};
	struct heap_node nodes[SLOTS];
	bool held[SLOTS] = {0};
	dice = (uint64_t)_i;
	for (uint64_t step = 0; step < STEPS; step++) {
		size_t slot = draw(SLOTS);
		if (!held[slot]) {
			heap_push(&heap, &nodes[slot], step / 2 + draw(UINT64_C(1) << 2 * _i));
			held[slot] = true;
		} else if (draw(20)) {
			take_least(nodes, held, heap_pop(&heap));
		} else {
			uint64_t most = nodes[slot].key;
			for (struct heap_node *node = heap_pop_until(&heap, most); node;
			     node = node->sibling) {
				require(node->key <= most, "the heap gave too much");
				take_least(nodes, held, node);
			}
			ck_assert_uint_gt(least_key(nodes, held), most);
		}
	}
	for (struct heap_node *node = NULL; (node = heap_pop(&heap));)
		take_least(nodes, held, node);
	ck_assert_uint_eq(least_key(nodes, held), UINT64_MAX);
}
END_TEST

START_TEST(an_estimate_ignores_outliers_and_follows_drift)
{
	struct estimate estimate = {0};
	dice = (uint64_t)_i;
	if (_i % 2)
		estimate_restore(&estimate, 1e9, INT32_MAX - (unsigned)_i);
	for (int phase = 0; phase < 50; phase++) {
		double level = (double)(1 + draw(100000));
		for (int i = 0; i < 6 * ESTIMATE_WINDOW; i++) {
			/* The first phase also sees the count wrap. */
			bool settled = i >= (phase ? 1 : 3) * ESTIMATE_WINDOW;
			bool outlier = settled && i % ESTIMATE_WINDOW < ESTIMATE_WINDOW / 2;
			estimate_add(&estimate, outlier ? level * (draw(2) ? 500 : 0.002) : level);
			require(!settled || estimate.value == level, "the estimate is %g, not %g",
				estimate.value, level);
		}
	}
}
END_TEST

static struct object {
	unsigned char *bytes;
	size_t size;
} objects[STEPS];

/* Frees half of what earlier threads allocated, and allocates in its place. */
static void *churn(void *unused)
{
	for (struct object *object = objects; object < objects + STEPS; object++) {
		unsigned char mark = (unsigned char)(object - objects);
		for (size_t i = 0; i < object->size; i++)
			require(object->bytes[i] == mark, "two objects overlap");
		if (object->bytes && draw(2))
			continue;
		if (object->bytes)
			pool_free(object->bytes, object->size);
		object->size = 1 + draw((uint64_t)(POOL_CLASSES + 2) * POOL_GRAIN);
		object->bytes = pool_allocate(object->size);
		require(object->bytes && (uintptr_t)object->bytes % POOL_GRAIN == 0,
			"an object is misaligned");
		memset(object->bytes, mark, object->size);
	}
	return unused;
}

START_TEST(the_pool_keeps_objects_apart_and_reuses_what_threads_leave)
{
	size_t early = 0;
	for (int round = 0; round < 30; round++) {
		pthread_t thread;
		ck_assert(pthread_create(&thread, NULL, churn, NULL) == 0 && pthread_join(thread, NULL) == 0);
		early = round == 3 ? resident_bytes() : early;
	}
	ck_assert(!pool_serves(1) || resident_bytes() < early + (16 << 20));
}
END_TEST

static int load_with(const struct setting *setting, const char *format, double number)
{
	char text[64];
	snprintf(text, sizeof text, format, number);
	setenv(setting->name, text, 1);
	int status = settings_load();
	unsetenv(setting->name);
	return status;
}

START_TEST(every_number_is_accepted_within_its_bounds_only)
{
	ck_assert_ptr_nonnull(freopen("/dev/null", "w", stderr));
	for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
		const struct setting *setting = &settings[id];
		if (setting->type == SETTING_TEXT)
			continue;
		ck_assert_int_eq(load_with(setting, "%.0f", setting->least - 1), -EINVAL);
		ck_assert_int_eq(load_with(setting, "%.0f", setting->most + 1), -EINVAL);
		ck_assert_int_eq(load_with(setting, "%.0fx", setting->least), -EINVAL);
		ck_assert_int_eq(load_with(setting, "%.0f.5", setting->least),
				 setting->type == SETTING_REAL ? 0 : -EINVAL);
		ck_assert_int_eq(load_with(setting, " %.0f\r\n", setting->most), 0);
		ck_assert(setting->type == SETTING_LIST || setting_real(id) == setting->most);
	}
}
END_TEST

START_TEST(input_past_its_limit_is_refused)
{
	char text[SETTING_SIZE + 1] = "";
	for (size_t length = SETTING_SIZE - 1; length <= SETTING_SIZE; length++) {
		setenv("STARPU_HOME", memset(text, 'x', length), 1);
		ck_assert_int_eq(settings_load(), length < SETTING_SIZE ? 0 : -EINVAL);
	}
	for (long size = MODEL_FILE_MOST_BYTES - 100; size < MODEL_FILE_MOST_BYTES + 200; size += 200) {
		FILE *file = tmpfile();
		fputs("orrery-model 1\n", file);
		for (long at = 0; at < size;)
			at += fprintf(file, "%60s\n", "1 2 0 3 4");
		fputs("end\n", file);
		ck_assert_int_eq(model_file_read(file, NULL, NULL),
				 size < MODEL_FILE_MOST_BYTES ? MODEL_FILE_GOOD : MODEL_FILE_DAMAGED);
		fclose(file);
	}
}
END_TEST

START_TEST(a_list_expands_to_what_was_written)
{
	char text[SETTING_SIZE] = "";
	unsigned written[SLOTS];
	unsigned read[SLOTS];
	size_t count = 0;
	dice = (uint64_t)_i;
	while (count < SLOTS / 2) {
		unsigned first = (unsigned)draw(1000);
		unsigned last = first + (unsigned)draw(3);
		char *end = text + strlen(text);
		end += sprintf(end, last > first ? "%u-%u" : "%u", first, last);
		sprintf(end, "%s", draw(2) ? " " : ", ");
		while (first <= last)
			written[count++] = first++;
	}
	setenv("STARPU_WORKERS_CPUID", text, 1);
	ck_assert_int_eq(settings_load(), 0);
	ck_assert_uint_eq(setting_list(SETTING_WORKERS_CPUID, 0, read, 3), 3);
	ck_assert_uint_eq(setting_list(SETTING_WORKERS_CPUID, 0, read, SLOTS), count);
	ck_assert_mem_eq(read, written, count * sizeof *read);
}
END_TEST

/* A device whose addresses carry their slab's number and size, and which refuses now and then. */
struct supplier {
	uintptr_t slabs;
	size_t held;
	bool refused;
};

enum { SPAN_BITS = 32, SIZE_BITS = 21, BLOCK_ALIGNMENT = 256 };

static size_t slab_sizes[STEPS * 2];

static uintptr_t take(void *owner, size_t size)
{
	struct supplier *supplier = owner;
	if (draw(8) == 0) {
		supplier->refused = true;
		return 0;
	}
	supplier->held += slab_sizes[++supplier->slabs] = size;
	return supplier->slabs << SPAN_BITS;
}

static void give_back(void *owner, uintptr_t base)
{
	((struct supplier *)owner)->held -= slab_sizes[base >> SPAN_BITS];
	slab_sizes[base >> SPAN_BITS] = 0;
}

struct block {
	uintptr_t start, end;
};

static void check_blocks(const struct block *blocks, const struct block *newest)
{
	for (const struct block *block = blocks; block < blocks + SLOTS; block++) {
		require(!block->start || (uint32_t)block->end <= slab_sizes[block->start >> SPAN_BITS],
			"a block lies outside the slabs");
		require(block == newest || block->end <= newest->start || newest->end <= block->start,
			"two blocks overlap");
	}
}

START_TEST(an_arena_keeps_blocks_apart_and_gives_everything_back)
{
	struct supplier supplier = {0};
	struct arena arena = {.take = take,
			      .give_back = give_back,
			      .owner = &supplier,
			      .divisible = _i % 2,
			      .limit = _i % 4 < 2 ? SIZE_MAX : 32 << 20,
			      .lock = PTHREAD_MUTEX_INITIALIZER};
	struct block blocks[SLOTS] = {0};
	dice = (uint64_t)_i;
	for (int step = 0; step < STEPS; step++) {
		struct block *block = &blocks[draw(SLOTS)];
		require(arena_free(&arena, block->start) == (block->start != 0), "the arena mistook a block");
		size_t size = draw(UINT64_C(4) << draw(SIZE_BITS + 1));
		supplier.refused = false;
		uintptr_t start = arena_allocate(&arena, size);
		require(start ? start % BLOCK_ALIGNMENT == 0 : supplier.refused, "an allocation went wrong");
		*block = (struct block){start, start ? start + size : 0};
		if (draw(100) == 0)
			arena_trim(&arena, 0);
		check_blocks(blocks, block);
		require(arena.reserved == supplier.held, "the arena has miscounted");
	}
	for (size_t i = 0; i < SLOTS; i++)
		arena_free(&arena, blocks[i].start);
	arena_trim(&arena, 0);
	ck_assert_uint_eq(supplier.held, 0);
}
END_TEST

int main(void)
{
	TCase *tests = tcase_create("base");
	tcase_set_timeout(tests, 60);
	tcase_add_loop_test(tests, a_heap_always_gives_its_least_key, 0, SEEDS);
	tcase_add_loop_test(tests, an_estimate_ignores_outliers_and_follows_drift, 0, SEEDS);
	tcase_add_test(tests, the_pool_keeps_objects_apart_and_reuses_what_threads_leave);
	tcase_add_test(tests, every_number_is_accepted_within_its_bounds_only);
	tcase_add_test(tests, input_past_its_limit_is_refused);
	tcase_add_loop_test(tests, a_list_expands_to_what_was_written, 0, SEEDS);
	tcase_add_loop_test(tests, an_arena_keeps_blocks_apart_and_gives_everything_back, 0, SEEDS);
	return run_case("unit", tests);
}
