/* Finds how much host memory the process may use. Under overcommit malloc succeeds beyond that, and the
 * process is killed later with no message, so programs ask before they allocate. */
#include "apps/common/memory.h"

#include "apps/common/options.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const double GIB = 1024.0 * 1024 * 1024;

/* The number in a cgroup file. One that is absent or says "max" sets no cap. */
static double read_cap(const char *path)
{
	FILE *file = fopen(path, "r");
	if (!file)
		return INFINITY;
	char text[32];
	double cap = fgets(text, sizeof text, file) ? strtod(text, NULL) : 0;
	fclose(file);
	return cap > 0 ? cap : INFINITY;
}

/* Walks from `group` up to the root of its hierarchy, shortening `group` on the way. */
static double tightest_cap(const char *root, const char *hierarchy, char *group, const char *file)
{
	double cap = INFINITY;
	for (;;) {
		char path[PATH_MAX];
		if (snprintf(path, sizeof path, "%s/%s%s/%s", root, hierarchy, group, file) < PATH_MAX)
			cap = fmin(cap, read_cap(path));
		char *slash = strrchr(group, '/');
		if (!slash)
			return cap;
		*slash = '\0';
	}
}

double app_cgroup_memory_limit(const char *membership, const char *root)
{
	double cap = INFINITY;
	FILE *file = fopen(membership, "r");
	if (!file)
		return cap;
	/* Lines read "id:controllers:group". Version 2 lists no controllers. */
	char line[PATH_MAX];
	while (fgets(line, sizeof line, file)) {
		char *group = line;
		strsep(&group, ":");
		const char *controllers = strsep(&group, ":");
		if (!group)
			continue;
		group[strcspn(group, "\n")] = '\0';
		if (!*controllers)
			cap = fmin(cap, tightest_cap(root, "", group, "memory.max"));
		else if (strstr(controllers, "memory"))
			cap = fmin(cap, tightest_cap(root, controllers, group, "memory.limit_in_bytes"));
	}
	fclose(file);
	return cap;
}

double app_memory_limit(void)
{
	double limit = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
	struct rlimit resource;
	if (getrlimit(RLIMIT_AS, &resource) == 0)
		limit = fmin(limit, (double)resource.rlim_cur);
	if (getrlimit(RLIMIT_DATA, &resource) == 0)
		limit = fmin(limit, (double)resource.rlim_cur);
	return fmin(limit, app_cgroup_memory_limit("/proc/self/cgroup", "/sys/fs/cgroup"));
}

void app_require_memory(double bytes, const char *what)
{
	double limit = app_memory_limit();
	if (bytes > limit)
		app_fatal("not enough memory for %s: %.1f GiB needed, and this process may use %.1f GiB",
			  what, bytes / GIB, limit / GIB);
}

void *app_calloc(size_t count, size_t size)
{
	void *memory = calloc(count ? count : 1, size ? size : 1);
	if (!memory)
		app_fatal("not enough memory for %zu items of %zu bytes", count, size);
	return memory;
}
