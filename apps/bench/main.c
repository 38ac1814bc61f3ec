/* orrery-bench: the cost of a task on Orrery beside its peers. This file chooses what to run. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "apps/common/options.h"
#include "table.h"

static struct effort effort;
static bool quick;
static bool list;
static long workers;
static const char *peer_list;
static bool peers[PEERS];
static char **choices; /* GROUP or GROUP/ROW; ends with NULL */

static const struct app_option options[] = {
	{"quick", NULL, "3 runs of 0.02 s, and none of the longest rows", .flag = &quick},
	{"runs", "N", "runs of each row on each peer (default 5)", .integer = &effort.runs, .min = 1,
	 .max = MAX_RUNS},
	{"seconds", "S", "length of a run (default 0.2)", .real = &effort.seconds, .min = 1e-4, .max = 60},
	{"tasks", "N", "give every peer this many tasks a run instead", .integer = &effort.tasks, .min = 1,
	 .max = 1e9},
	{"workers", "N", "CPU workers and OpenMP threads (default: each runtime's own)", .integer = &workers,
	 .min = 1, .max = 512},
	{"peers", "LIST", "some of orrery,starpu,gcc,llvm,hand (default: all that were built)",
	 .text = &peer_list},
	{"list", NULL, "name the groups and their rows", .flag = &list},
	{0},
};

static const struct app_command command = {
	.name = "orrery-bench",
	.summary = "Runs the same tasks on Orrery and its peers by turns, checks each result, and compares "
		   "costs.",
	.options = options,
	.operands = "[GROUP[/ROW]]...",
	.epilogue = "StarPU is a peer in builds configured --with-starpu.",
};

static bool names_row(const char *choice, const struct group *group, const struct row *row)
{
	size_t length = strlen(group->name);
	if (strncmp(choice, group->name, length) != 0)
		return false;
	if (choice[length] == '/')
		return strcmp(choice + length + 1, row->name) == 0;
	return choice[length] == '\0' && !(quick && row->slow);
}

static bool is_chosen(const struct group *group, const struct row *row)
{
	for (char **choice = choices; *choice; choice++)
		if (names_row(*choice, group, row))
			return true;
	return !*choices && !(quick && row->slow);
}

static void check_choice(const char *choice)
{
	for (const struct group *group = groups; group->name; group++)
		for (const struct row *row = group->rows; row->name; row++)
			if (names_row(choice, group, row))
				return;
	app_usage_error("no group or row is named '%s'; --list names them", choice);
}

static void choose_peer(const char *name, size_t length)
{
	for (enum peer peer = 0; peer < PEERS; peer++) {
		if (strlen(peer_names[peer].option) != length ||
		    strncmp(name, peer_names[peer].option, length) != 0)
			continue;
		if (!runner_exists(peer))
			app_fatal("this build has no runner for %s", peer_names[peer].heading);
		peers[peer] = true;
		return;
	}
	app_usage_error("--peers: no peer is named '%.*s'", (int)length, name);
}

static void choose_peers(void)
{
	if (!peer_list) {
		if (!runner_exists(PEER_ORRERY))
			app_fatal("cannot find the runners, which belong in %s", BENCH_RUNNER_DIR);
		for (enum peer peer = 0; peer < PEERS; peer++)
			peers[peer] = runner_exists(peer);
		return;
	}
	for (const char *name = peer_list;; name++) {
		size_t length = strcspn(name, ",");
		choose_peer(name, length);
		name += length;
		if (*name == '\0')
			return;
	}
}

static void print_list(void)
{
	for (const struct group *group = groups; group->name; group++) {
		printf("%-10s%s\n%9s", group->name, group->title, "");
		for (const struct row *row = group->rows; row->name; row++)
			printf(" %s", row->name);
		putchar('\n');
	}
}

/* Returns whether every run was right. */
static bool run_group(const struct group *group)
{
	struct runner storage[PEERS];
	struct runner *runners[PEERS] = {0};
	bool any_peer = false;
	for (enum peer peer = 0; peer < PEERS; peer++) {
		storage[peer] = (struct runner){.peer = peer, .group = group};
		if (peers[peer] && group->peers[peer]) {
			runners[peer] = &storage[peer];
			any_peer = true;
		}
	}

	struct table table = {.group = group, .runners = runners};
	bool any_row = false;
	bool right = true;
	for (const struct row *row = group->rows; any_peer && row->name; row++) {
		if (!is_chosen(group, row))
			continue;
		any_row = true;
		struct figure figures[PEERS];
		sample_row(row, runners, &effort, figures);
		table_add_row(&table, row, figures);
		for (enum peer peer = 0; peer < PEERS; peer++)
			right &= figures[peer].verdict != VERDICT_FAILED;
	}
	if (any_row)
		table_finish(&table);
	for (enum peer peer = 0; peer < PEERS; peer++)
		right &= runner_finish(&storage[peer]);
	return right;
}

static void run_groups(void)
{
	choose_peers();
	if (effort.runs == 0)
		effort.runs = quick ? 3 : 5;
	if (effort.seconds == 0)
		effort.seconds = quick ? 0.02 : 0.2;
	if (workers > 0) {
		char count[32];
		snprintf(count, sizeof count, "%ld", workers);
		setenv("STARPU_NCPU", count, 1);
		setenv("OMP_NUM_THREADS", count, 1);
	}

	printf("Medians of %ld runs, ~ half their range. A ratio is the peer's figure over Orrery's.\n",
	       effort.runs);
	bool right = true;
	for (const struct group *group = groups; group->name; group++)
		right &= run_group(group);
	if (!right)
		app_fatal("some runs failed");
}

int main(int argc, char **argv)
{
	choices = argv + app_parse(&command, argc, argv);
	for (char **choice = choices; *choice; choice++)
		check_choice(*choice);
	if (list)
		print_list();
	else
		run_groups();
	app_flush_output();
	return 0;
}
