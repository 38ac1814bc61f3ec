/* orrery-histogram: bins the bytes of a file, or random ones, with tasks, and checks them against a plain
 * loop. */
#include "apps/common/engine.h"
#include "apps/common/memory.h"
#include "apps/common/progress.h"
#include "apps/common/random.h"
#include "apps/common/shares.h"
#include "codelets/histogram/histogram.h"

#include <inttypes.h>

/* A file passes through a buffer of this size, so it may be a pipe, or larger than memory. */
enum { FILE_BUFFER = 256 << 20, DEFAULT_SIZE = 256 << 20, MOST_TASKS = 1 << 24 };

struct settings {
	long size, bins, chunk, runs, seed;
	bool compare;
	const char *path;
};

struct tally {
	uint64_t counts[HISTOGRAM_VALUES], expected[HISTOGRAM_VALUES];
	size_t size;
	double seconds, plain_seconds;
};

static void parse(struct settings *settings, int argc, char **argv)
{
	*settings = (struct settings){.size = -1, .bins = 16, .chunk = 4 << 20, .runs = 1, .seed = 1};
	const struct app_option options[] = {
		{"size", "N", "random bytes (default: 256 MiB), or the most to read of FILE",
		 .integer = &settings->size, .max = 1e15},
		{"bins", "B", "that share the values 0 to 255", .integer = &settings->bins, .min = 1,
		 .max = HISTOGRAM_VALUES},
		{"chunk", "C", "bytes for each task", .integer = &settings->chunk, .min = 1,
		 .max = HISTOGRAM_MAX_CHUNK},
		{"runs", "R", "times to count and check random bytes", .integer = &settings->runs, .min = 1,
		 .max = 1e6},
		{"seed", "S", "of the random bytes", .integer = &settings->seed, .max = INT32_MAX},
		{"compare", NULL, "also time plain copies of random bytes to the first device",
		 .flag = &settings->compare},
		{0},
	};
	const struct app_command command = {
		.name = "orrery-histogram",
		.summary = "Count the bytes of FILE (- for standard input), or random ones, in bins.",
		.options = options,
		.operands = "[FILE]",
		.epilogue = APP_EPILOGUE,
	};
	int first = app_parse(&command, argc, argv);
	if (argc - first > 1)
		app_usage_error("only one file can be counted");
	settings->path = first < argc ? argv[first] : NULL;
	if (settings->path && (settings->runs > 1 || settings->compare))
		app_usage_error("--runs and --compare are for random bytes, not for a file");
	if (settings->path)
		return;
	settings->size = settings->size < 0 ? DEFAULT_SIZE : settings->size;
	app_require_memory((double)settings->size, "this --size");
	if (settings->size / settings->chunk > MOST_TASKS)
		app_usage_error("--chunk %ld is too small: a run may have up to %d tasks", settings->chunk,
				MOST_TASKS);
}

static void count_plainly(struct tally *tally, const uint8_t *data, size_t size)
{
	double start = app_seconds();
	for (size_t i = 0; i < size; i++)
		tally->expected[data[i]]++;
	tally->plain_seconds += app_seconds() - start;
	tally->size += size;
}

static void count_with_tasks(struct tally *tally, const uint8_t *data, size_t size, long chunk)
{
	double start = app_seconds();
	int status = histogram_add(tally->counts, data, size, (size_t)chunk);
	tally->seconds += app_seconds() - start;
	if (status)
		app_fatal("cannot count: %s", strerror(-status));
	for (size_t value = 0; value < HISTOGRAM_VALUES; value++)
		if (tally->counts[value] != tally->expected[value])
			app_fatal("wrong result: %" PRIu64 " bytes of value %zu were counted as %" PRIu64,
				  tally->expected[value], value, tally->counts[value]);
}

static void print_time(const char *label, size_t size, double seconds)
{
	printf("%s: %.4f s, %.2f GB/s\n", label, seconds, size ? (double)size / seconds / 1e9 : 0);
	fflush(stdout);
}

static void count_file(const struct settings *settings, struct tally *tally)
{
	FILE *file = strcmp(settings->path, "-") == 0 ? stdin : fopen(settings->path, "rb");
	if (!file)
		app_fatal("%s: %s", settings->path, strerror(errno));
	size_t left = settings->size < 0 ? SIZE_MAX : (size_t)settings->size;
	uint8_t *buffer = app_pinned(left < FILE_BUFFER ? left : FILE_BUFFER);
	while (left && !feof(file)) {
		size_t size = fread(buffer, 1, left < FILE_BUFFER ? left : FILE_BUFFER, file);
		if (ferror(file))
			app_fatal("%s: %s", settings->path, strerror(errno));
		count_plainly(tally, buffer, size);
		count_with_tasks(tally, buffer, size, settings->chunk);
		left -= size;
	}
	fclose(file);
	starpu_free(buffer);
	print_time("plain loop", tally->size, tally->plain_seconds);
	print_time("tasks", tally->size, tally->seconds);
}

/* The best of three copies, each in one piece. */
static void compare_with_bus(const uint8_t *data, size_t size, double best_seconds)
{
	unsigned node = starpu_worker_get_memory_node(0);
	size_t piece = size < HISTOGRAM_MAX_CHUNK ? size : HISTOGRAM_MAX_CHUNK;
	uintptr_t target = node != STARPU_MAIN_RAM && piece ? starpu_malloc_on_node(node, piece) : 0;
	if (!target) {
		app_warn("the bus is not timed: it needs data, and a device with room for it");
		return;
	}
	double seconds = INFINITY;
	for (int run = 0; run < 3; run++) {
		double start = app_seconds();
		if (starpu_interface_copy((uintptr_t)data, 0, STARPU_MAIN_RAM, target, 0, node, piece, NULL))
			app_fatal("cannot copy to the device");
		seconds = fmin(seconds, app_seconds() - start);
	}
	starpu_free_on_node(node, target, piece);
	print_time("plain copy", piece, seconds);
	printf("the tasks ran at %.0f%% of the bus rate\n",
	       100 * (double)size / best_seconds * seconds / (double)piece);
}

static void count_random(const struct settings *settings, struct tally *tally)
{
	size_t size = (size_t)settings->size;
	uint64_t *words = app_pinned(size + sizeof *words);
	const uint8_t *data = (const uint8_t *)words;
	for (size_t i = 0; i <= size / sizeof *words; i++)
		words[i] = app_random_at((uint64_t)settings->seed, i);
	count_plainly(tally, data, size);
	print_time("plain loop", size, tally->plain_seconds);
	double best = INFINITY;
	for (long run = 1; run <= settings->runs; run++) {
		char label[32];
		snprintf(label, sizeof label, "run %ld", run);
		memset(tally->counts, 0, sizeof tally->counts);
		tally->seconds = 0;
		count_with_tasks(tally, data, size, settings->chunk);
		print_time(label, size, tally->seconds);
		best = fmin(best, tally->seconds);
	}
	if (settings->compare)
		compare_with_bus(data, size, best);
	starpu_free(words);
}

static void print_bins(const struct tally *tally, size_t bins)
{
	printf("%zu bytes in %zu bins:\n", tally->size, bins);
	for (size_t bin = 0; bin < bins; bin++) {
		size_t first = bin * HISTOGRAM_VALUES / bins;
		size_t end = (bin + 1) * HISTOGRAM_VALUES / bins;
		uint64_t count = 0;
		for (size_t value = first; value < end; value++)
			count += tally->counts[value];
		printf("  %3zu to %3zu %15" PRIu64 " %6.2f%%\n", first, end - 1, count,
		       count ? 100 * (double)count / (double)tally->size : 0);
	}
}

int main(int argc, char **argv)
{
	struct settings settings;
	parse(&settings, argc, argv);
	app_require_started(starpu_init(NULL));
	double start = app_seconds();
	histogram_start();
	printf("kernels loaded in %.3f s\n", app_seconds() - start);

	struct tally tally = {0};
	if (settings.path)
		count_file(&settings, &tally);
	else
		count_random(&settings, &tally);
	app_shares_print(stdout);
	print_bins(&tally, (size_t)settings.bins);
	starpu_shutdown();
	app_flush_output();
	return 0;
}
