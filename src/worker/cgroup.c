#include "worker/cgroup.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *cgroup_root = "";

/* Reads the limit of one group. What is not positive means that there is none. */
typedef double limit_reader(const char *folder, bool unified);

/* The first or second number in a file, or 0 if there is none, as when it says "max". */
static double number_in(const char *folder, const char *file, bool second)
{
	char path[2 * PATH_MAX];
	char line[64] = "";
	snprintf(path, sizeof path, "%s/%s", folder, file);
	FILE *stream = fopen(path, "re");
	if (!stream)
		return 0;
	const char *text = fgets(line, sizeof line, stream);
	fclose(stream);
	return text ? (double)strtoll(text + (second ? strcspn(text, " ") : 0), NULL, 10) : 0;
}

static double read_cpus(const char *folder, bool unified)
{
	double quota = number_in(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", false);
	double period = quota > 0 ? number_in(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified) : 0;
	return period > 0 ? quota / period : 0;
}

/* Version 1 writes no limit as about 2^63. */
static double read_bytes(const char *folder, bool unified)
{
	double bytes = number_in(folder, unified ? "memory.max" : "memory.limit_in_bytes", false);
	return bytes < 0x1p62 ? bytes : 0;
}

/* A limit on any enclosing group holds too. Inside a container the named group may be mounted as the root. */
static double least_along(const char *hierarchy, char *group, limit_reader *read)
{
	double least = INFINITY;
	for (char *slash = group + strlen(group); slash; slash = strrchr(group, '/')) {
		char folder[PATH_MAX];
		*slash = '\0';
		snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", cgroup_root, hierarchy, group);
		double limit = read(folder, !*hierarchy);
		least = limit > 0 ? fmin(least, limit) : least;
	}
	return least;
}

static double least_limit(const char *controller, limit_reader *read)
{
	char line[PATH_MAX / 2];
	snprintf(line, sizeof line, "%s/proc/self/cgroup", cgroup_root);
	FILE *stream = fopen(line, "re");
	double least = INFINITY;
	while (stream && fgets(line, sizeof line, stream)) {
		char *rest = line;
		strsep(&rest, ":");
		char *controllers = strsep(&rest, ":");
		char *group = strsep(&rest, "\n");
		bool unified = group && !*controllers;
		bool applies = unified;
		for (const char *name = NULL; group && (name = strsep(&controllers, ","));)
			applies |= !strcmp(name, controller);
		least = applies ? fmin(least, least_along(unified ? "" : controller, group, read)) : least;
	}
	if (stream)
		fclose(stream);
	return isinf(least) ? 0 : least;
}

double cgroup_cpu_quota(void)
{
	return least_limit("cpu", read_cpus);
}

size_t cgroup_memory_cap(void)
{
	return (size_t)least_limit("memory", read_bytes);
}
