/* The operations of CSR and BCSR matrices, each of which is three flat arrays. */
#include "data/layout_sparse.h"

#include <assert.h>
#include <errno.h>
#include <string.h>

#include <starpu_hash.h>

#include "base/error.h"
#include "data/layout.h"

static_assert(offsetof(struct starpu_bcsr_interface, r) == sizeof(struct starpu_csr_interface),
	      "BCSR extends CSR");

enum { VALUES, COLUMNS, ROWS, ARRAY_COUNT };

struct arrays {
	uintptr_t memory[ARRAY_COUNT];
	size_t size[ARRAY_COUNT];
};

static size_t struct_size(enum starpu_data_interface_id id)
{
	return id == STARPU_BCSR_INTERFACE_ID ? sizeof(struct starpu_bcsr_interface)
					      : sizeof(struct starpu_csr_interface);
}

struct starpu_bcsr_interface sparse_read(const void *replica)
{
	struct starpu_bcsr_interface matrix = {.r = 1, .c = 1};
	memcpy(&matrix, replica, struct_size(layout_type(replica)));
	return matrix;
}

void sparse_write(const struct starpu_bcsr_interface *matrix, void *replica)
{
	memcpy(replica, matrix, struct_size(matrix->id));
}

size_t sparse_entry_size(const struct starpu_bcsr_interface *matrix)
{
	return (size_t)matrix->r * matrix->c * matrix->elemsize;
}

static struct arrays arrays_of(const void *replica)
{
	struct starpu_bcsr_interface matrix = sparse_read(replica);
	return (struct arrays){
		.memory = {matrix.nzval, (uintptr_t)matrix.colind, (uintptr_t)matrix.rowptr},
		.size = {matrix.nnz * sparse_entry_size(&matrix), matrix.nnz * sizeof(uint32_t),
			 ((size_t)matrix.nrow + 1) * sizeof(uint32_t)},
	};
}

static size_t total_size(const struct arrays *arrays)
{
	return arrays->size[VALUES] + arrays->size[COLUMNS] + arrays->size[ROWS];
}

static void point_to(void *replica, const uintptr_t memory[ARRAY_COUNT])
{
	struct starpu_bcsr_interface matrix = sparse_read(replica);
	matrix.nzval = memory[VALUES];
	matrix.colind = (uint32_t *)memory[COLUMNS];
	matrix.rowptr = (uint32_t *)memory[ROWS];
	sparse_write(&matrix, replica);
}

static void register_sparse(starpu_data_handle_t handle, int home_node, void *description)
{
	struct starpu_bcsr_interface matrix = sparse_read(description);
	matrix.ram_colind = home_node == 0 ? matrix.colind : NULL;
	matrix.ram_rowptr = home_node == 0 ? matrix.rowptr : NULL;
	for (int node = 0; node < STARPU_MAXNODES; node++) {
		void *replica = starpu_data_get_interface_on_node(handle, (unsigned)node);
		sparse_write(&matrix, replica);
		if (node != home_node)
			point_to(replica, (uintptr_t[ARRAY_COUNT]){0});
	}
}

static void free_sparse(void *replica, unsigned node)
{
	struct arrays arrays = arrays_of(replica);
	for (int i = 0; i < ARRAY_COUNT; i++)
		if (arrays.memory[i])
			starpu_free_on_node(node, arrays.memory[i], arrays.size[i]);
	point_to(replica, (uintptr_t[ARRAY_COUNT]){0});
}

static starpu_ssize_t allocate_sparse(void *replica, unsigned node)
{
	struct arrays arrays = arrays_of(replica);
	bool full = false;
	for (int i = 0; i < ARRAY_COUNT; i++) {
		arrays.memory[i] = arrays.size[i] && !full ? starpu_malloc_on_node(node, arrays.size[i]) : 0;
		full |= arrays.size[i] && !arrays.memory[i];
	}
	point_to(replica, arrays.memory);
	if (!full)
		return (starpu_ssize_t)total_size(&arrays);
	free_sparse(replica, node);
	return -ENOMEM;
}

static int copy_sparse(void *source, unsigned from_node, void *destination, unsigned to_node, void *async)
{
	struct arrays from = arrays_of(source);
	struct arrays to = arrays_of(destination);
	if (memcmp(from.size, to.size, sizeof from.size) != 0)
		fatal("cannot copy between sparse matrices of different shapes");
	int status = 0;
	for (int i = 0; i < ARRAY_COUNT; i++)
		if (from.size[i])
			status = copy_status_merge(status, starpu_interface_copy(from.memory[i], 0, from_node,
										 to.memory[i], 0, to_node,
										 from.size[i], async));
	starpu_interface_data_copy(from_node, to_node, total_size(&from));
	return status;
}

static void *sparse_pointer(void *replica, unsigned node)
{
	return (void *)origin_on_node(sparse_read(replica).nzval, node).ptr;
}

static size_t sparse_size(starpu_data_handle_t handle)
{
	struct arrays arrays = arrays_of(starpu_data_get_interface_on_node(handle, 0));
	return total_size(&arrays);
}

static uint32_t sparse_footprint(starpu_data_handle_t handle)
{
	struct arrays arrays = arrays_of(starpu_data_get_interface_on_node(handle, 0));
	return starpu_hash_crc32c_be_n(arrays.size, sizeof arrays.size, 0);
}

static int compare_sparse(void *first, void *second)
{
	struct starpu_bcsr_interface a = sparse_read(first);
	struct starpu_bcsr_interface b = sparse_read(second);
	return a.nnz == b.nnz && a.nrow == b.nrow && a.r == b.r && a.c == b.c && a.elemsize == b.elemsize;
}

static starpu_ssize_t describe_sparse(void *replica, char *text, size_t size)
{
	struct starpu_bcsr_interface matrix = sparse_read(replica);
	return snprintf(text, size, "%u rows, %u entries of %ux%ux%zu", matrix.nrow, matrix.nnz, matrix.r,
			matrix.c, matrix.elemsize);
}

/* Copies the three arrays into or out of `buffer`, where they follow each other. */
static int serialise(starpu_data_handle_t handle, unsigned node, uintptr_t buffer, bool into_buffer)
{
	struct arrays arrays = arrays_of(starpu_data_get_interface_on_node(handle, node));
	size_t offset = 0;
	int status = 0;
	for (int i = 0; i < ARRAY_COUNT && status == 0; i++) {
		size_t size = arrays.size[i];
		if (size && into_buffer)
			status = starpu_interface_copy(arrays.memory[i], 0, node, buffer, offset, node, size,
						       NULL);
		else if (size)
			status = starpu_interface_copy(buffer, offset, node, arrays.memory[i], 0, node, size,
						       NULL);
		offset += size;
	}
	return status;
}

static int pack_sparse(starpu_data_handle_t handle, unsigned node, void **buffer, starpu_ssize_t *size)
{
	*size = (starpu_ssize_t)sparse_size(handle);
	int status = pack_buffer_allocate(buffer, node, (size_t)*size);
	return status || !buffer ? status : serialise(handle, node, (uintptr_t)*buffer, true);
}

static int peek_sparse(starpu_data_handle_t handle, unsigned node, void *buffer, size_t size)
{
	if (size != sparse_size(handle))
		fatal("starpu_data_unpack: given %zu bytes for a sparse matrix of %zu", size,
		      sparse_size(handle));
	return serialise(handle, node, (uintptr_t)buffer, false);
}

static int unpack_sparse(starpu_data_handle_t handle, unsigned node, void *buffer, size_t size)
{
	return pack_buffer_release(peek_sparse(handle, node, buffer, size), buffer, node, size);
}

static const struct starpu_data_copy_methods sparse_copy_methods = {.any_to_any = copy_sparse};

#define SPARSE_OPS                                                                                           \
	.register_data_handle = register_sparse, .allocate_data_on_node = allocate_sparse,                   \
	.free_data_on_node = free_sparse, .copy_methods = &sparse_copy_methods,                              \
	.to_pointer = sparse_pointer, .get_size = sparse_size, .footprint = sparse_footprint,                \
	.compare = compare_sparse, .describe = describe_sparse, .pack_data = pack_sparse,                    \
	.peek_data = peek_sparse, .unpack_data = unpack_sparse

struct starpu_data_interface_ops starpu_interface_csr_ops = {
	SPARSE_OPS,
	.interfaceid = STARPU_CSR_INTERFACE_ID,
	.interface_size = sizeof(struct starpu_csr_interface),
	.name = "csr",
};

struct starpu_data_interface_ops starpu_interface_bcsr_ops = {
	SPARSE_OPS,
	.interfaceid = STARPU_BCSR_INTERFACE_ID,
	.interface_size = sizeof(struct starpu_bcsr_interface),
	.name = "bcsr",
};
