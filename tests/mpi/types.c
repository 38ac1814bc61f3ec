/* Data types of the program's own. This one is an array of ints of which every other one counts. */
#include "tests/mpi/suite.h"

#include <stdlib.h>

struct comb {
	int *teeth;
	size_t count;
};

static atomic_int packs, datatypes;

static struct comb *comb_of(starpu_data_handle_t handle)
{
	return starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM);
}

static void register_comb(starpu_data_handle_t handle, int home, void *description)
{
	(void)home;
	*comb_of(handle) = *(struct comb *)description;
}

static size_t comb_size(starpu_data_handle_t handle)
{
	return comb_of(handle)->count * sizeof(int);
}

static void *comb_pointer(void *replica, unsigned node)
{
	(void)node;
	return ((struct comb *)replica)->teeth;
}

static int pack_comb(starpu_data_handle_t handle, unsigned node, void **buffer, starpu_ssize_t *size)
{
	int *packed = (int *)starpu_malloc_on_node_flags(node, comb_size(handle), 0);
	for (size_t i = 0; i < comb_of(handle)->count; i++)
		packed[i] = comb_of(handle)->teeth[2 * i];
	*buffer = packed;
	*size = (starpu_ssize_t)comb_size(handle);
	packs++;
	return 0;
}

static int unpack_comb(starpu_data_handle_t handle, unsigned node, void *buffer, size_t size)
{
	for (size_t i = 0; i < size / sizeof(int); i++)
		comb_of(handle)->teeth[2 * i] = ((int *)buffer)[i];
	starpu_free_on_node_flags(node, (uintptr_t)buffer, size, 0);
	return 0;
}

static struct starpu_data_interface_ops comb_ops = {
	.register_data_handle = register_comb,
	.to_pointer = comb_pointer,
	.get_size = comb_size,
	.pack_data = pack_comb,
	.unpack_data = unpack_comb,
	.interfaceid = STARPU_UNKNOWN_INTERFACE_ID,
	.interface_size = sizeof(struct comb),
};

static int make_datatype(starpu_data_handle_t handle, MPI_Datatype *datatype)
{
	datatypes++;
	MPI_Type_vector((int)comb_of(handle)->count, 1, 2, MPI_INT, datatype);
	return MPI_Type_commit(datatype);
}

static void free_datatype(MPI_Datatype *datatype)
{
	datatypes--;
	MPI_Type_free(datatype);
}

static void pass_comb_on(size_t count)
{
	struct comb comb = {calloc(2 * count, sizeof(int)), count};
	starpu_data_handle_t handle = NULL;
	for (size_t i = 0; i < 2 * count; i++)
		comb.teeth[i] = (int)i + me;
	starpu_data_register(&handle, STARPU_MAIN_RAM, &comb, &comb_ops);
	ck_assert_int_eq(starpu_mpi_send(handle, next, 3, WORLD), 0);
	ck_assert_int_eq(starpu_mpi_recv(handle, previous, 3, WORLD, MPI_STATUS_IGNORE), 0);
	starpu_data_unregister(handle);
	for (size_t i = 0; i < 2 * count; i++)
		require(comb.teeth[i] == (int)i + (i % 2 ? me : previous), "int %zu is wrong", i);
	free(comb.teeth);
}

START_TEST(a_type_travels_packed_unless_it_has_a_datatype)
{
	pass_comb_on(SMALL);
	pass_comb_on(LARGE);
	ck_assert_int_eq(packs, 2);
	ck_assert_int_eq(
		starpu_mpi_interface_datatype_register(comb_ops.interfaceid, make_datatype, free_datatype),
		0);
	pass_comb_on(SMALL);
	pass_comb_on(LARGE);
	starpu_mpi_wait_for_all(WORLD);
	starpu_mpi_barrier(WORLD);
	ck_assert_int_eq(starpu_mpi_interface_datatype_unregister(comb_ops.interfaceid), 0);
	ck_assert_int_eq(packs, 2);
	ck_assert_int_eq(datatypes, 0);
}
END_TEST

START_TEST(sparse_and_void_data_travel)
{
	double entries[] = {me, me + 0.5};
	uint32_t columns[] = {(uint32_t)me, 9};
	uint32_t starts[] = {0, 1, 2};
	starpu_data_handle_t handles[2];
	starpu_csr_data_register(&handles[0], STARPU_MAIN_RAM, 2, 2, (uintptr_t)entries, columns, starts, 0,
				 sizeof(double));
	starpu_void_data_register(&handles[1]);
	for (int i = 0; i < 2; i++) {
		ck_assert_int_eq(starpu_mpi_send(handles[i], next, i, WORLD), 0);
		ck_assert_int_eq(starpu_mpi_recv(handles[i], previous, i, WORLD, MPI_STATUS_IGNORE), 0);
		starpu_data_unregister(handles[i]);
	}
	ck_assert(entries[1] == previous + 0.5 && columns[0] == (uint32_t)previous);
}
END_TEST

void add_type_tests(Suite *suite)
{
	add_case(suite, "types",
		 (const TTest *[]){a_type_travels_packed_unless_it_has_a_datatype,
				   sparse_and_void_data_travel, NULL});
}
