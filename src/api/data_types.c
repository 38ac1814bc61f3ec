/* Registers handles of the built-in types, and copies strided data for programs' own types. */
#include <starpu_data_interfaces.h>

#include "base/error.h"
#include "data/layout.h"
#include "data/layout_sparse.h"

/* Checks a dense interface whose `ptr` is as the program gave it, and registers it. */
static void register_dense(starpu_data_handle_t *handle, int home_node, void *description,
			   struct starpu_data_interface_ops *ops, const char *call)
{
	struct layout layout;
	layout_read(&layout, description);
	layout_check(&layout, home_node >= 0, call);
	size_t size = layout_size(&layout);
	if (home_node >= 0 && size && !layout.origin.ptr)
		fatal("%s: the pointer is NULL; give home node -1 to have memory allocated", call);
	if (layout.capacity < size)
		layout.capacity = size;
	layout.origin =
		home_node >= 0 ? origin_on_node(layout.origin.ptr, (unsigned)home_node) : (struct origin){0};
	layout_write(&layout, ops->interfaceid, description);
	starpu_data_register(handle, home_node, description, ops);
}

void starpu_void_data_register(starpu_data_handle_t *handle)
{
	struct starpu_variable_interface nothing = {.id = STARPU_VOID_INTERFACE_ID};
	starpu_data_register(handle, 0, &nothing, &starpu_interface_void_ops);
}

void starpu_variable_data_register(starpu_data_handle_t *handle, int home_node, uintptr_t ptr, size_t size)
{
	struct starpu_variable_interface variable = {
		.id = STARPU_VARIABLE_INTERFACE_ID, .ptr = ptr, .elemsize = size};
	register_dense(handle, home_node, &variable, &starpu_interface_variable_ops, __func__);
}

void starpu_vector_data_register_allocsize(starpu_data_handle_t *handle, int home_node, uintptr_t ptr,
					   uint32_t nx, size_t elemsize, size_t allocsize)
{
	struct starpu_vector_interface vector = {.id = STARPU_VECTOR_INTERFACE_ID,
						 .ptr = ptr,
						 .nx = nx,
						 .elemsize = elemsize,
						 .allocsize = allocsize};
	register_dense(handle, home_node, &vector, &starpu_interface_vector_ops,
		       "starpu_vector_data_register");
}

void starpu_vector_data_register(starpu_data_handle_t *handle, int home_node, uintptr_t ptr, uint32_t nx,
				 size_t elemsize)
{
	starpu_vector_data_register_allocsize(handle, home_node, ptr, nx, elemsize, 0);
}

void starpu_matrix_data_register_allocsize(starpu_data_handle_t *handle, int home_node, uintptr_t ptr,
					   uint32_t ld, uint32_t nx, uint32_t ny, size_t elemsize,
					   size_t allocsize)
{
	struct starpu_matrix_interface matrix = {.id = STARPU_MATRIX_INTERFACE_ID,
						 .ptr = ptr,
						 .nx = nx,
						 .ny = ny,
						 .ld = ld,
						 .elemsize = elemsize,
						 .allocsize = allocsize};
	register_dense(handle, home_node, &matrix, &starpu_interface_matrix_ops,
		       "starpu_matrix_data_register");
}

void starpu_matrix_data_register(starpu_data_handle_t *handle, int home_node, uintptr_t ptr, uint32_t ld,
				 uint32_t nx, uint32_t ny, size_t elemsize)
{
	starpu_matrix_data_register_allocsize(handle, home_node, ptr, ld, nx, ny, elemsize, 0);
}

void starpu_block_data_register(starpu_data_handle_t *handle, int home_node, uintptr_t ptr, uint32_t ldy,
				uint32_t ldz, uint32_t nx, uint32_t ny, uint32_t nz, size_t elemsize)
{
	struct starpu_block_interface block = {
		STARPU_BLOCK_INTERFACE_ID, ptr, 0, 0, nx, ny, nz, ldy, ldz, elemsize};
	register_dense(handle, home_node, &block, &starpu_interface_block_ops, __func__);
}

void starpu_tensor_data_register(starpu_data_handle_t *handle, int home_node, uintptr_t ptr, uint32_t ldy,
				 uint32_t ldz, uint32_t ldt, uint32_t nx, uint32_t ny, uint32_t nz,
				 uint32_t nt, size_t elemsize)
{
	struct starpu_tensor_interface tensor = {
		STARPU_TENSOR_INTERFACE_ID, ptr, 0, 0, nx, ny, nz, nt, ldy, ldz, ldt, elemsize};
	register_dense(handle, home_node, &tensor, &starpu_interface_tensor_ops, __func__);
}

/* A layout with no origin. `strides` may be NULL for one with no gaps. */
static struct layout array_layout(size_t ndim, const uint32_t *lengths, const uint32_t *strides,
				  size_t elemsize, const char *call)
{
	if (ndim > ORRERY_MAX_NDIM)
		fatal("%s: %zu dimensions, but the limit is %d", call, ndim, ORRERY_MAX_NDIM);
	struct layout layout = {.elemsize = elemsize, .rank = (unsigned)ndim};
	for (size_t d = 0; d < ndim; d++)
		layout.length[d] = lengths[d];
	layout_compact(&layout);
	for (size_t d = 0; strides && d < ndim; d++)
		layout.stride[d] = strides[d];
	return layout;
}

void starpu_ndim_data_register(starpu_data_handle_t *handle, int home_node, uintptr_t ptr,
			       const uint32_t *ldn, const uint32_t *nn, size_t ndim, size_t elemsize)
{
	struct layout shape = array_layout(ndim, nn, ldn, elemsize, __func__);
	struct starpu_ndim_interface array = {.id = STARPU_NDIM_INTERFACE_ID,
					      .ptr = ptr,
					      .nn = shape.length,
					      .ldn = shape.stride,
					      .ndim = ndim,
					      .elemsize = elemsize};
	register_dense(handle, home_node, &array, &starpu_interface_ndim_ops, __func__);
}

static void register_sparse(starpu_data_handle_t *handle, int home_node, struct starpu_bcsr_interface *matrix,
			    struct starpu_data_interface_ops *ops, const char *call)
{
	ssize_t bytes;
	if (__builtin_mul_overflow((uint64_t)matrix->r * matrix->c, matrix->elemsize, &bytes) ||
	    __builtin_mul_overflow(bytes, matrix->nnz, &bytes))
		fatal("%s: the size of the values overflows", call);
	if (home_node >= 0 && (!matrix->rowptr || (matrix->nnz && (!matrix->nzval || !matrix->colind))))
		fatal("%s: an array is NULL; give home node -1 to have memory allocated", call);
	starpu_data_register(handle, home_node, matrix, ops);
}

void starpu_csr_data_register(starpu_data_handle_t *handle, int home_node, uint32_t nnz, uint32_t nrow,
			      uintptr_t nzval, uint32_t *colind, uint32_t *rowptr, uint32_t firstentry,
			      size_t elemsize)
{
	struct starpu_bcsr_interface matrix = {STARPU_CSR_INTERFACE_ID,
					       nnz,
					       nrow,
					       nzval,
					       colind,
					       rowptr,
					       NULL,
					       NULL,
					       firstentry,
					       elemsize,
					       1,
					       1};
	register_sparse(handle, home_node, &matrix, &starpu_interface_csr_ops, __func__);
}

void starpu_bcsr_data_register(starpu_data_handle_t *handle, int home_node, uint32_t nnz, uint32_t nrow,
			       uintptr_t nzval, uint32_t *colind, uint32_t *rowptr, uint32_t firstentry,
			       uint32_t r, uint32_t c, size_t elemsize)
{
	struct starpu_bcsr_interface matrix = {STARPU_BCSR_INTERFACE_ID,
					       nnz,
					       nrow,
					       nzval,
					       colind,
					       rowptr,
					       NULL,
					       NULL,
					       firstentry,
					       elemsize,
					       r,
					       c};
	register_sparse(handle, home_node, &matrix, &starpu_interface_bcsr_ops, __func__);
}

/* Points the replica on `node` to the program's memory. `strides` has one entry for each dimension. */
static void supply_memory(starpu_data_handle_t handle, unsigned node, struct origin origin,
			  const uint32_t *strides, enum starpu_data_interface_id id, const char *call)
{
	if (starpu_data_get_interface_id(handle) != id)
		fatal("%s: the handle is of another type", call);
	void *replica = starpu_data_get_interface_on_node(handle, node);
	struct layout layout;
	layout_read(&layout, replica);
	layout.origin = origin.base ? origin : origin_on_node(origin.ptr, node);
	for (unsigned d = 0; strides && d < layout.rank; d++)
		layout.stride[d] = strides[d];
	layout_check(&layout, true, call);
	layout_write(&layout, id, replica);
	starpu_data_ptr_register(handle, node);
}

void starpu_variable_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr,
				  uintptr_t dev_handle, size_t offset)
{
	supply_memory(handle, node, (struct origin){ptr, dev_handle, offset}, NULL,
		      STARPU_VARIABLE_INTERFACE_ID, __func__);
}

void starpu_vector_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr,
				uintptr_t dev_handle, size_t offset)
{
	supply_memory(handle, node, (struct origin){ptr, dev_handle, offset}, NULL,
		      STARPU_VECTOR_INTERFACE_ID, __func__);
}

void starpu_matrix_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr,
				uintptr_t dev_handle, size_t offset, uint32_t ld)
{
	supply_memory(handle, node, (struct origin){ptr, dev_handle, offset}, (uint32_t[]){1, ld},
		      STARPU_MATRIX_INTERFACE_ID, __func__);
}

void starpu_block_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr,
			       uintptr_t dev_handle, size_t offset, uint32_t ldy, uint32_t ldz)
{
	supply_memory(handle, node, (struct origin){ptr, dev_handle, offset}, (uint32_t[]){1, ldy, ldz},
		      STARPU_BLOCK_INTERFACE_ID, __func__);
}

void starpu_tensor_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr,
				uintptr_t dev_handle, size_t offset, uint32_t ldy, uint32_t ldz, uint32_t ldt)
{
	supply_memory(handle, node, (struct origin){ptr, dev_handle, offset}, (uint32_t[]){1, ldy, ldz, ldt},
		      STARPU_TENSOR_INTERFACE_ID, __func__);
}

void starpu_ndim_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr, uintptr_t dev_handle,
			      size_t offset, const uint32_t *ldn)
{
	supply_memory(handle, node, (struct origin){ptr, dev_handle, offset}, ldn, STARPU_NDIM_INTERFACE_ID,
		      __func__);
}

int starpu_interface_copy3d(uintptr_t from, size_t from_offset, unsigned from_node, uintptr_t to,
			    size_t to_offset, unsigned to_node, size_t size, size_t count1, size_t from_step1,
			    size_t to_step1, size_t count2, size_t from_step2, size_t to_step2,
			    void *async_data)
{
	return starpu_interface_copy4d(from, from_offset, from_node, to, to_offset, to_node, size, count1,
				       from_step1, to_step1, count2, from_step2, to_step2, 1, 0, 0,
				       async_data);
}

int starpu_interface_copy4d(uintptr_t from, size_t from_offset, unsigned from_node, uintptr_t to,
			    size_t to_offset, unsigned to_node, size_t size, size_t count1, size_t from_step1,
			    size_t to_step1, size_t count2, size_t from_step2, size_t to_step2, size_t count3,
			    size_t from_step3, size_t to_step3, void *async_data)
{
	struct runs runs = {.run = size};
	runs_repeat(&runs, (struct run_loop){count1, from_step1, to_step1});
	runs_repeat(&runs, (struct run_loop){count2, from_step2, to_step2});
	runs_repeat(&runs, (struct run_loop){count3, from_step3, to_step3});
	struct route route = {{0, from, from_offset}, {0, to, to_offset}, from_node, to_node, async_data};
	return runs_copy(&runs, &route);
}

int starpu_interface_copynd(uintptr_t from, size_t from_offset, unsigned from_node, uintptr_t to,
			    size_t to_offset, unsigned to_node, size_t elemsize, size_t ndim,
			    const uint32_t *nn, const uint32_t *from_ldn, const uint32_t *to_ldn,
			    void *async_data)
{
	struct layout source = array_layout(ndim, nn, from_ldn, elemsize, __func__);
	struct layout destination = array_layout(ndim, nn, to_ldn, elemsize, __func__);
	source.origin = (struct origin){.base = from, .offset = from_offset};
	destination.origin = (struct origin){.base = to, .offset = to_offset};
	return layout_copy(&source, from_node, &destination, to_node, async_data);
}
