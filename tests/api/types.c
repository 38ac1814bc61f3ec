/* Every type of data keeps its elements, and nothing but them, through copies and serialisation. */
#include "tests/support/suite.h"

enum { WORDS = 2048, ROWS = 4, ENTRIES = 6 };
enum type { VARIABLE, VECTOR, MATRIX, BLOCK, TENSOR, NDIM, CSR, BCSR, TYPE_COUNT };

/* Enough memory for a handle of any type. */
struct arrays {
	unsigned words[WORDS];
	uint32_t columns[ENTRIES], rows[ROWS + 1];
};

static uint32_t lengths[] = {3, 2, 4, 2, 3};
static uint32_t strides[] = {1, 5, 10, 50, 150};

static void fill(struct arrays *home)
{
	*home = (struct arrays){.columns = {0, 3, 1, 0, 2, 3}, .rows = {0, 2, 3, 3, ENTRIES}};
	for (unsigned i = 0; i < WORDS; i++)
		home->words[i] = i + 1;
}

static starpu_data_handle_t register_type(enum type type, struct arrays *home)
{
	starpu_data_handle_t handle = NULL;
	uintptr_t at = (uintptr_t)home->words;
	const uint32_t *n = lengths;
	const uint32_t *ld = strides;
	const size_t size = sizeof(unsigned);
	if (type == VARIABLE)
		starpu_variable_data_register(&handle, 0, at, size);
	else if (type == VECTOR)
		starpu_vector_data_register(&handle, 0, at, n[0], size);
	else if (type == MATRIX)
		starpu_matrix_data_register(&handle, 0, at, ld[1], n[0], n[1], size);
	else if (type == BLOCK)
		starpu_block_data_register(&handle, 0, at, ld[1], ld[2], n[0], n[1], n[2], size);
	else if (type == TENSOR)
		starpu_tensor_data_register(&handle, 0, at, ld[1], ld[2], ld[3], n[0], n[1], n[2], n[3],
					    size);
	else if (type == NDIM)
		starpu_ndim_data_register(&handle, 0, at, strides, lengths, COUNT_OF(lengths), size);
	else if (type == CSR)
		starpu_csr_data_register(&handle, 0, ENTRIES, ROWS, at, home->columns, home->rows, 0, size);
	else
		starpu_bcsr_data_register(&handle, 0, ENTRIES, ROWS, at, home->columns, home->rows, 0, 2, 3,
					  size);
	return handle;
}

/* A dense type's number is its rank. */
static bool is_element(enum type type, unsigned index)
{
	if (type >= CSR)
		return index < (type == CSR ? ENTRIES : ENTRIES * 2 * 3);
	for (unsigned d = type; d-- > 0; index %= strides[d])
		if (index / strides[d] >= lengths[d])
			return false;
	return index == 0;
}

/* Checks a home that was zeroed and then given the value that `fill` makes. */
static void assert_restored(enum type type, const struct arrays *home)
{
	struct arrays expected;
	fill(&expected);
	for (unsigned i = 0; i < WORDS; i++)
		expected.words[i] *= is_element(type, i);
	ck_assert_mem_eq(home, &expected, type >= CSR ? sizeof expected : sizeof expected.words);
}

static void move_to(starpu_data_handle_t handle, unsigned node)
{
	ck_assert_int_eq(starpu_data_acquire_on_node(handle, (int)node, STARPU_RW), 0);
	starpu_data_release_on_node(handle, (int)node);
}

START_TEST(each_type_returns_from_a_device)
{
	struct arrays home;
	fill(&home);
	starpu_data_handle_t handle = register_type(_i, &home);
	move_to(handle, device_node());
	memset(&home, 0, sizeof home);
	starpu_data_unregister(handle);
	assert_restored(_i, &home);
}
END_TEST

START_TEST(each_type_is_packed_and_unpacked)
{
	struct arrays homes[2] = {0};
	fill(&homes[0]);
	starpu_data_handle_t from = register_type(_i, &homes[0]);
	starpu_data_handle_t to = register_type(_i, &homes[1]);
	void *buffer = NULL;
	starpu_ssize_t size = 0;
	ck_assert_int_eq(starpu_data_pack(from, &buffer, &size), 0);
	ck_assert_int_eq(size, (starpu_ssize_t)starpu_data_get_size(from));
	ck_assert_int_eq(starpu_data_unpack(to, buffer, (size_t)size), 0);
	starpu_data_unregister(from);
	starpu_data_unregister(to);
	assert_restored(_i, &homes[1]);
}
END_TEST

#ifdef ORRERY
START_TEST(each_type_is_copied_through_a_handle_with_no_home)
{
	struct arrays homes[2] = {0};
	fill(&homes[0]);
	starpu_data_handle_t handles[] = {register_type(_i, &homes[0]), NULL, register_type(_i, &homes[1])};
	starpu_data_register_same(&handles[1], handles[0]);
	move_to(handles[0], device_node());
	for (int i = 0; i < 2; i++)
		ck_assert_int_eq(starpu_data_cpy(handles[i + 1], handles[i], 1, NULL, NULL), 0);
	for (int i = 0; i < 3; i++)
		starpu_data_unregister(handles[i]);
	assert_restored(_i, &homes[1]);
}
END_TEST

static struct cutting {
	enum type type;
	struct starpu_data_filter filter;
} cuttings[] = {
	{VECTOR,
	 {starpu_vector_filter_pick_variable, 3, NULL, starpu_vector_filter_pick_variable_child_ops, 0,
	  NULL}},
	{BLOCK,
	 {starpu_block_filter_pick_matrix_y, 2, NULL, starpu_block_filter_pick_matrix_child_ops, 0, NULL}},
	{TENSOR, {starpu_tensor_filter_depth_block, 3, NULL, NULL, 0, NULL}},
	{NDIM, {starpu_ndim_filter_pick_ndim, 3, NULL, NULL, 0, NULL}},
	{NDIM,
	 {starpu_ndim_filter_5d_pick_tensor, 4, NULL, starpu_ndim_filter_pick_tensor_child_ops, 2, NULL}},
	{CSR, {starpu_csr_filter_vertical_block, 3, NULL, NULL, 0, NULL}},
	{BCSR, {starpu_bcsr_filter_vertical_block, 2, NULL, NULL, 0, NULL}},
	{BCSR,
	 {starpu_bcsr_filter_canonical_block, ENTRIES, NULL, starpu_bcsr_filter_canonical_block_child_ops, 0,
	  NULL}},
};

START_TEST(children_of_each_type_bring_their_parent_home)
{
	struct cutting *cutting = &cuttings[_i];
	struct arrays home;
	fill(&home);
	starpu_data_handle_t handle = register_type(cutting->type, &home);
	move_to(handle, device_node());
	starpu_data_partition(handle, &cutting->filter);
	for (unsigned i = 0; i < cutting->filter.nchildren; i++)
		move_to(starpu_data_get_child(handle, i), device_node());
	memset(home.words, 0, sizeof home.words);
	starpu_data_unpartition(handle, STARPU_MAIN_RAM);
	assert_restored(cutting->type, &home);
	starpu_data_unregister(handle);
}
END_TEST

static void shorten(void *buffers[], void *unused)
{
	(void)unused;
	STARPU_VECTOR_SET_NX(buffers[0], 2);
}

START_TEST(a_new_length_travels_with_the_value)
{
	struct arrays home;
	fill(&home);
	starpu_data_handle_t handle = register_type(VECTOR, &home);
	struct starpu_codelet codelet = {
		.cpu_funcs = {shorten}, .cuda_funcs = {shorten}, .opencl_funcs = {shorten}, .nbuffers = 1};
	ck_assert_int_eq(
		starpu_task_insert(&codelet, STARPU_RW, handle, STARPU_EXECUTE_ON_WORKER, device_worker(), 0),
		0);
	move_to(handle, STARPU_MAIN_RAM);
	ck_assert_uint_eq(starpu_vector_get_nx(handle), 2);
	ck_assert_uint_eq(starpu_vector_get_allocsize(handle), lengths[0] * sizeof(unsigned));
	starpu_data_unregister(handle);
}
END_TEST

static int register_badly(const void *argument)
{
	runtime_start("");
	starpu_data_handle_t handle = NULL;
	uintptr_t at = (uintptr_t)lengths;
	int choice = *(const int *)argument;
	if (choice == 0)
		starpu_matrix_data_register(&handle, 0, at, 2, 3, 2, 1);
	else if (choice == 1)
		starpu_vector_data_register(&handle, -1, 0, UINT32_MAX, SIZE_MAX / 4);
	else if (choice == 2)
		starpu_vector_data_register(&handle, 0, 0, 1, 1);
	else
		starpu_ndim_data_register(&handle, 0, at, strides, lengths, ORRERY_MAX_NDIM + 1, 1);
	return EXIT_SUCCESS;
}

static const char *const complaints[] = {"starpu_matrix_data_register: the leading dimension 2", "overflows",
					 "the pointer is NULL", "the limit is"};

START_TEST(impossible_shapes_are_refused)
{
	struct outcome outcome = run_apart(register_badly, &_i);
	ck_assert_int_eq(outcome.status, EXIT_FAILURE);
	assert_said(&outcome, complaints[_i]);
}
END_TEST
#endif

__attribute__((constructor)) static void add_tests(void)
{
	suite_add_loop("types", ON_DEVICES, each_type_returns_from_a_device, TYPE_COUNT);
	suite_add_loop("types", ON_CPUS, each_type_is_packed_and_unpacked, TYPE_COUNT);
#ifdef ORRERY
	suite_add_loop("types", EVERYWHERE, each_type_is_copied_through_a_handle_with_no_home, TYPE_COUNT);
	suite_add_loop("types", ON_DEVICES, children_of_each_type_bring_their_parent_home,
		       COUNT_OF(cuttings));
	suite_add("types", EVERYWHERE, a_new_length_travels_with_the_value, NULL);
	suite_add_loop("types", UNSTARTED, impossible_shapes_are_refused, COUNT_OF(complaints));
#endif
}
