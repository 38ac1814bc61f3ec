/* nbody-distance A B LIMIT: fails unless two snapshots are of one time, and their positions differ by less
 * than LIMIT, relative to B's. Bodies are matched by ID. */
#include "apps/common/memory.h"
#include "apps/common/options.h"
#include "apps/nbody/snapshot.h"

#include <math.h>
#include <stdlib.h>

static struct bodies read_by_id(const char *path)
{
	struct snapshot_header header = {0};
	struct bodies stored = snapshot_read(path, &header);
	struct bodies sorted = bodies_allocate(stored.count);
	sorted.time = stored.time;
	for (size_t i = 0; i < stored.count; i++)
		sorted.body[stored.id ? stored.id[i] % stored.count : i] = stored.body[i];
	bodies_free(&stored);
	return sorted;
}

int main(int argc, char **argv)
{
	if (argc != 4)
		app_fatal("usage: nbody-distance A B LIMIT");
	struct bodies a = read_by_id(argv[1]);
	struct bodies b = read_by_id(argv[2]);
	if (a.count != b.count || a.time != b.time)
		app_fatal("%zu bodies at t = %g, against %zu at t = %g", a.count, a.time, b.count, b.time);
	double miss = 0;
	double size = 0;
	for (size_t i = 0; i < a.count; i++) {
		for (int k = 0; k < 3; k++) {
			miss += pow(a.body[i].position[k] - b.body[i].position[k], 2);
			size += pow(b.body[i].position[k], 2);
		}
	}
	bodies_free(&a);
	bodies_free(&b);
	printf("distance %.2e\n", sqrt(miss / size));
	return sqrt(miss / size) < strtod(argv[3], NULL) ? EXIT_SUCCESS : EXIT_FAILURE;
}
