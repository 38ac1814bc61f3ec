/* The histogram and the sort against plain loops: on the devices alone, and then with CPU workers too. */
#include "tests/support/suite.h"

#include "apps/common/random.h"
#include "codelets/histogram/histogram.h"
#include "codelets/sort/sort.h"

static void start_workers(int with_cpus)
{
	runtime_start("");
	bool devices = starpu_worker_get_count() > starpu_cpu_worker_get_count();
	runtime_start(with_cpus ? "STARPU_SCHED=eager" : devices ? "STARPU_NCPU=0" : "");
}

START_TEST(histograms_agree_with_a_plain_loop)
{
	enum { MOST = 200000 };
	static uint8_t bytes[MOST];
	start_workers(_i);
	histogram_start();
	struct app_random random = {.seed = 1};
	for (size_t size = 0; size < MOST; size = 3 * size + 1) {
		uint64_t expected[HISTOGRAM_VALUES] = {[7] = UINT32_MAX};
		uint64_t counts[HISTOGRAM_VALUES] = {[7] = UINT32_MAX};
		for (size_t i = 0; i < size; i++)
			expected[bytes[i] = i % 3 ? (uint8_t)app_random_bits(&random) : 7]++;
		ck_assert_int_eq(histogram_add(counts, bytes, size, 1 + size / (1 + size % 11)), 0);
		ck_assert_mem_eq(counts, expected, sizeof counts);
	}
}
END_TEST

static int compare_keys(const void *left, const void *right)
{
	return *(const uint32_t *)left < *(const uint32_t *)right
		       ? -1
		       : memcmp(left, right, sizeof(uint32_t)) != 0;
}

START_TEST(sorts_agree_with_qsort)
{
	enum { MOST = 70001 };
	static const uint32_t sizes[] = {0, 1, 2, 31, 2047, 2048, 2049, 8192, 8193, 20480, MOST};
	static const uint32_t part_counts[] = {1, 2, 5, 13};
	static uint32_t keys[MOST];
	static uint32_t expected[MOST];
	start_workers(_i);
	sort_start();
	struct app_random random = {.seed = 2};
	for (size_t trial = 0; trial < COUNT_OF(sizes) * COUNT_OF(part_counts); trial++) {
		uint32_t size = sizes[trial / COUNT_OF(part_counts)];
		uint32_t parts = part_counts[trial % COUNT_OF(part_counts)];
		/* Few values, the largest among them, are what padding and ties get wrong. */
		for (uint32_t i = 0; i < size; i++) {
			uint32_t bits = (uint32_t)app_random_bits(&random);
			expected[i] = keys[i] = trial % 3 == 0   ? bits
						: trial % 3 == 1 ? bits % 3 - 1
								 : size - i;
		}
		qsort(expected, size, sizeof *keys, compare_keys);
		ck_assert_int_eq(sort_keys(keys, size, parts), 0);
		ck_assert_msg(!memcmp(keys, expected, size * sizeof *keys), "%u keys in %u parts", size,
			      parts);
	}
}
END_TEST

__attribute__((constructor)) static void add_tests(void)
{
	suite_add_loop("codelets", EVERYWHERE | OWN_SETTINGS, histograms_agree_with_a_plain_loop, 2);
	suite_add_loop("codelets", EVERYWHERE | OWN_SETTINGS, sorts_agree_with_qsort, 2);
}
