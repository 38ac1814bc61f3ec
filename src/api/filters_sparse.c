/* The stock filters for CSR and BCSR matrices. */
#include <starpu_data_filters.h>

#include "base/error.h"
#include "data/layout.h"
#include "data/layout_sparse.h"

static struct starpu_bcsr_interface read_parent(const void *parent)
{
	if (layout_type(parent) != STARPU_CSR_INTERFACE_ID && layout_type(parent) != STARPU_BCSR_INTERFACE_ID)
		fatal("partitioning: this filter is for sparse matrices");
	return sparse_read(parent);
}

void starpu_csr_filter_vertical_block(void *parent, void *child, struct starpu_data_filter *filter,
				      unsigned id, unsigned nparts)
{
	(void)filter;
	struct starpu_bcsr_interface matrix = read_parent(parent);
	if (!matrix.ram_rowptr)
		fatal("partitioning: a sparse matrix is cut by rows only if it was registered in main "
		      "memory");
	size_t row;
	starpu_filter_nparts_compute_chunk_size_and_offset(matrix.nrow, nparts, 1, id, 1, &matrix.nrow, &row);
	uint32_t begin = matrix.ram_rowptr[row];
	uint32_t end = matrix.ram_rowptr[row + matrix.nrow];
	if (begin < matrix.firstentry || end < begin || end - matrix.firstentry > matrix.nnz)
		fatal("partitioning: the row pointers of a sparse matrix do not rise from %u within its %u "
		      "entries",
		      matrix.firstentry, matrix.nnz);

	size_t skipped = begin - matrix.firstentry;
	matrix.nnz = end - begin;
	matrix.firstentry = begin;
	matrix.ram_rowptr += row;
	if (matrix.rowptr)
		matrix.rowptr += row;
	if (matrix.nzval) {
		matrix.nzval += skipped * sparse_entry_size(&matrix);
		matrix.colind += skipped;
	}
	if (matrix.ram_colind)
		matrix.ram_colind += skipped;
	sparse_write(&matrix, child);
}

void starpu_bcsr_filter_vertical_block(void *parent, void *child, struct starpu_data_filter *filter,
				       unsigned id, unsigned nparts)
{
	starpu_csr_filter_vertical_block(parent, child, filter, id, nparts);
}

void starpu_bcsr_filter_canonical_block(void *parent, void *child, struct starpu_data_filter *filter,
					unsigned id, unsigned nparts)
{
	(void)filter;
	struct starpu_bcsr_interface matrix = read_parent(parent);
	if (nparts > matrix.nnz)
		fatal("partitioning: %u children asked of a sparse matrix with %u blocks", nparts,
		      matrix.nnz);
	struct layout block = {.origin = {.ptr = matrix.nzval, .base = matrix.nzval},
			       .elemsize = matrix.elemsize,
			       .capacity = sparse_entry_size(&matrix),
			       .rank = 2,
			       .length = {matrix.c, matrix.r},
			       .stride = {1, matrix.c}};
	origin_advance(&block.origin, id * block.capacity);
	layout_write(&block, STARPU_MATRIX_INTERFACE_ID, child);
}

unsigned starpu_bcsr_filter_canonical_block_get_nchildren(struct starpu_data_filter *filter,
							  starpu_data_handle_t parent)
{
	(void)filter;
	return starpu_bcsr_get_nnz(parent);
}
