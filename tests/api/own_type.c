/* A type of data that the program defines: two arrays of the same length, with its own filter. */
#include "tests/support/suite.h"

enum { LENGTH = 12, PARTS = 3 };

struct pair {
	uintptr_t memory[2];
	size_t offset, count;
};

static void register_pair(starpu_data_handle_t handle, int home, void *description)
{
	const struct pair *given = description;
	for (int node = 0; node < STARPU_MAXNODES; node++) {
		struct pair *pair = starpu_data_get_interface_on_node(handle, (unsigned)node);
		*pair = node == home ? *given : (struct pair){.count = given->count};
	}
}

static starpu_ssize_t allocate_pair(void *interface, unsigned node)
{
	struct pair *pair = interface;
	pair->offset = 0;
	for (int i = 0; i < 2; i++) {
		pair->memory[i] = starpu_malloc_on_node(node, pair->count);
		require(pair->memory[i], "no room for a few bytes");
	}
	return 2 * (starpu_ssize_t)pair->count;
}

static void free_pair(void *interface, unsigned node)
{
	const struct pair *pair = interface;
	for (int i = 0; i < 2; i++)
		starpu_free_on_node(node, pair->memory[i], pair->count);
}

static int copy_pair(void *source, unsigned from_node, void *target, unsigned to_node, void *async)
{
	const struct pair *from = source;
	const struct pair *to = target;
	int status = 0;
	for (int i = 0; i < 2; i++)
		if (starpu_interface_copy(from->memory[i], from->offset, from_node, to->memory[i], to->offset,
					  to_node, from->count, async))
			status = -EAGAIN;
	return status;
}

static size_t pair_size(starpu_data_handle_t handle)
{
	return 2 * ((struct pair *)starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM))->count;
}

static uint32_t pair_footprint(starpu_data_handle_t handle)
{
	return (uint32_t)pair_size(handle);
}

static void cut_pair(void *parent, void *child, struct starpu_data_filter *filter, unsigned id,
		     unsigned nparts)
{
	(void)filter;
	struct pair *part = memcpy(child, parent, sizeof *part);
	part->count /= nparts;
	part->offset += id * part->count;
}

static struct starpu_data_interface_ops pair_ops = {
	.register_data_handle = register_pair,
	.allocate_data_on_node = allocate_pair,
	.free_data_on_node = free_pair,
	.copy_methods = &(struct starpu_data_copy_methods){.any_to_any = copy_pair},
	.get_size = pair_size,
	.footprint = pair_footprint,
	.interfaceid = STARPU_UNKNOWN_INTERFACE_ID,
	.interface_size = sizeof(struct pair),
	.dontcache = 1,
};

static void visit(starpu_data_handle_t handle, unsigned node)
{
	ck_assert_int_eq(starpu_data_acquire_on_node(handle, (int)node, STARPU_RW), 0);
	starpu_data_release_on_node(handle, (int)node);
}

/* The home is wiped while the device has the only copy of the middle part, and that part must return. */
START_TEST(a_programs_own_type_is_cut_and_copied)
{
	char home[2][LENGTH + 1] = {"abcdefghijkl", "mnopqrstuvwx"};
	starpu_data_handle_t handle = NULL;
	starpu_data_register(&handle, STARPU_MAIN_RAM,
			     &(struct pair){{(uintptr_t)home[0], (uintptr_t)home[1]}, 0, LENGTH}, &pair_ops);
	ck_assert_int_ge(starpu_data_get_interface_id(handle), STARPU_MAX_INTERFACE_ID);
	visit(handle, device_node());
	memset(home[0], '-', LENGTH);
	starpu_data_partition(handle,
			      &(struct starpu_data_filter){.filter_func = cut_pair, .nchildren = PARTS});
	for (unsigned i = 0; i < PARTS; i++)
		visit(starpu_data_get_child(handle, i), i == 1 ? device_node() : STARPU_MAIN_RAM);
	memset(home[1], '-', LENGTH);
	starpu_data_unpartition(handle, STARPU_MAIN_RAM);
	starpu_data_unregister(handle);
	ck_assert_str_eq(home[0], "abcdefghijkl");
	ck_assert_str_eq(home[1], "----qrst----");
}
END_TEST

__attribute__((constructor)) static void add_tests(void)
{
	suite_add("types", ON_DEVICES, a_programs_own_type_is_cut_and_copied, NULL);
}
