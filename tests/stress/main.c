/* Runs random programs and compares each with its sequential run.
 *
 * They run in a child process, so that a wrong result, a crash and a hang all end with their seed printed.
 * A single program runs in this process, for debuggers. */
#include "apps/common/options.h"
#include "program.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 60 };

static const char *machine_name = "cpu";
static const char *feature_list = "all";
static long first_seed;
static long count = 90;
static long max_cpus = 32;

static const struct app_option options[] = {
	{"seed", "N", "the first program", .integer = &first_seed, .max = INT32_MAX},
	{"count", "N", "how many programs to run", .integer = &count, .min = 1, .max = INT32_MAX},
	{"cpus", "N", "the most CPU workers to start", .integer = &max_cpus, .min = 1, .max = 32},
	{"features", "LIST", "such as commute,threads or all,-tight", .text = &feature_list},
	{NULL},
};

static const struct app_command command = {
	.name = "random-programs",
	.summary = "Compares random task programs with their sequential runs.",
	.options = options,
	.operands = "[MACHINE]"};

static feature_set features_named(const char *name)
{
	feature_set set = 0;
	for (enum feature feature = 0; feature < FEATURE_COUNT; feature++)
		if (strcmp(name, "all") == 0 || strcmp(name, features[feature].name) == 0)
			set |= (feature_set)1 << feature;
	if (set)
		return set;
	fputs("Features: all", stderr);
	for (enum feature feature = 0; feature < FEATURE_COUNT; feature++)
		fprintf(stderr, " %s", features[feature].name);
	fputc('\n', stderr);
	app_usage_error("there is no feature \"%s\"", name);
}

static feature_set parse_features(const char *list)
{
	feature_set set = 0;
	for (char *rest = strdupa(list); rest;) {
		const char *name = strsep(&rest, ",");
		set = name[0] == '-' ? set & ~features_named(name + 1) : set | features_named(name);
	}
	return set;
}

static int run_programs(feature_set allowed, volatile unsigned *seed)
{
	set_variables("STARPU_SILENT=1");
	const struct machine *machine = machine_select(machine_name);
	for (long i = 0; i < count; i++) {
		*seed = (unsigned)(first_seed + i);
		alarm(TIMEOUT_SECONDS);
		run_program(*seed, allowed, (unsigned)max_cpus, machine->cuda + machine->opencl > 0);
	}
	runtime_stop();
	printf("%s: %ld programs from seed %ld equal their sequential runs\n", machine->name, count,
	       first_seed);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	int operand = app_parse(&command, argc, argv);
	if (operand < argc)
		machine_name = argv[operand];
	feature_set allowed = parse_features(feature_list);
	unsigned *seed = mmap(NULL, sizeof *seed, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	require(seed != MAP_FAILED, "out of memory");
	if (count == 1 || start_child() == 0)
		return run_programs(allowed, seed);

	int status = wait_for_child();
	if (status == EXIT_SUCCESS || status == EXIT_SKIP)
		return status;
	app_fatal("seed %u %s. To run it alone:\n%s --seed %u --count 1 --cpus %ld --features %s %s", *seed,
		  status == 128 + SIGALRM ? "hung" : "failed", argv[0], *seed, max_cpus, feature_list,
		  machine_name);
}
