/* The names that STARPU_SCHED accepts. */
#include "sched/policies.h"

#include <string.h>
#include <strings.h>

enum {
	STEALING = POLICY_LOCAL | POLICY_SORTED,
	DMDA = POLICY_LOCAL | POLICY_COPY_AWARE,
	DMDAS = DMDA | POLICY_READY_FIRST | POLICY_SORTED,
};

static const struct policy policies[] = {
	{"auto", &earliest_ops, DMDAS | POLICY_REUSE,
	 "the default: lws on CPUs; with devices dmdas, counting on copied data being used again"},
	{"eager", &greedy_ops, 0, "one queue in order of submission, with positive priorities first"},
	{"prio", &greedy_ops, POLICY_SORTED, "one queue in order of priority"},
	{"random", &greedy_ops, POLICY_RANDOM, "a worker drawn for each task, the faster ones more often"},
	{"ws", &greedy_ops, STEALING, "a queue for each CPU worker, by priority; idle workers steal"},
	{"lws", &greedy_ops, STEALING, "the same as ws, which steals from the nearest workers first"},
	{"dm", &earliest_ops, POLICY_LOCAL, "the earliest expected finish, from measured kernel times"},
	{"dmda", &earliest_ops, DMDA, "dm, counting the time to copy data"},
	{"dmdar", &earliest_ops, DMDA | POLICY_READY_FIRST,
	 "dmda; a device first runs tasks whose data it has"},
	{"dmdas", &earliest_ops, DMDAS, "dmdar, in order of priority"},
};

/* StarPU's other policies, each with the nearest of ours. Its modular ones are found without their prefix. */
static const char *const aliases[][2] = {
	{"heft", "dmda"},
	{"heft2", "dmda"},
	{"heft-prio", "dmdas"},
	{"dmdap", "dmdas"},
	{"dmdasd", "dmdas"},
	{"pheft", "dmda"},
	{"peager", "eager"},
	{"darts", "auto"},
	{"heteroprio", "dmdas"},
	{"heteroprio-heft", "dmdas"},
	{"eager-prio", "prio"},
	{"eager-prefetching", "eager"},
	{"prio-prefetching", "prio"},
	{"random-prio", "random"},
	{"random-prefetching", "random"},
	{"random-prio-prefetching", "random"},
	{"gemm", "dmdas"},
	{"ez", "dmda"},
	{"graph_test", "prio"},
};

static void list_policies(void)
{
	fprintf(stderr, "STARPU_SCHED selects one of these policies:\n");
	for (size_t i = 0; i < COUNT_OF(policies); i++)
		fprintf(stderr, "  %-7s %s\n", policies[i].name, policies[i].description);
}

const struct policy *policy_named(const char *name, const char *source)
{
	if (name && !strcasecmp(name, "help"))
		list_policies();
	if (!name || !*name || !strcasecmp(name, "help"))
		return &policies[0];
	const char *ours =
		strncasecmp(name, "modular-", strlen("modular-")) ? name : name + strlen("modular-");
	for (size_t i = 0; i < COUNT_OF(aliases); i++)
		ours = strcasecmp(ours, aliases[i][0]) ? ours : aliases[i][1];
	char names[NAME_SIZE] = "";
	for (size_t i = 0; i < COUNT_OF(policies); i++) {
		if (!strcasecmp(ours, policies[i].name))
			return &policies[i];
		snprintf(names + strlen(names), sizeof names - strlen(names), "%s, ", policies[i].name);
	}
	report("%s is \"%.80s\"; it accepts %sor help", source, name, names);
	return NULL;
}
