/* Reads the fields of the built-in types from handles. */
#include <starpu_data_interfaces.h>
#include <starpu_worker.h>

#include "base/error.h"

static void *interface_on(starpu_data_handle_t handle, unsigned node,
			  const struct starpu_data_interface_ops *ops)
{
	if (starpu_data_get_interface_id(handle) != ops->interfaceid)
		fatal("starpu_%s_get_*: the handle is of another type", ops->name);
	return starpu_data_get_interface_on_node(handle, node);
}

/* The interface to read a field from that is the same on all nodes. */
static void *shape(starpu_data_handle_t handle, const struct starpu_data_interface_ops *ops)
{
	return interface_on(handle, 0, ops);
}

/* The interface on the caller's node. */
static void *local(starpu_data_handle_t handle, const struct starpu_data_interface_ops *ops)
{
	return interface_on(handle, starpu_worker_get_local_memory_node(), ops);
}

static size_t dimension(starpu_data_handle_t handle, size_t i, const char *call)
{
	if (i >= starpu_ndim_get_ndim(handle))
		fatal("%s: no dimension %zu in an array of %zu", call, i, starpu_ndim_get_ndim(handle));
	return i;
}

size_t starpu_variable_get_elemsize(starpu_data_handle_t handle)
{
	return STARPU_VARIABLE_GET_ELEMSIZE(shape(handle, &starpu_interface_variable_ops));
}

uintptr_t starpu_variable_get_local_ptr(starpu_data_handle_t handle)
{
	return STARPU_VARIABLE_GET_PTR(local(handle, &starpu_interface_variable_ops));
}

uint32_t starpu_vector_get_nx(starpu_data_handle_t handle)
{
	return STARPU_VECTOR_GET_NX(shape(handle, &starpu_interface_vector_ops));
}

size_t starpu_vector_get_elemsize(starpu_data_handle_t handle)
{
	return STARPU_VECTOR_GET_ELEMSIZE(shape(handle, &starpu_interface_vector_ops));
}

size_t starpu_vector_get_allocsize(starpu_data_handle_t handle)
{
	return STARPU_VECTOR_GET_ALLOCSIZE(shape(handle, &starpu_interface_vector_ops));
}

uintptr_t starpu_vector_get_local_ptr(starpu_data_handle_t handle)
{
	return STARPU_VECTOR_GET_PTR(local(handle, &starpu_interface_vector_ops));
}

uint32_t starpu_matrix_get_nx(starpu_data_handle_t handle)
{
	return STARPU_MATRIX_GET_NX(shape(handle, &starpu_interface_matrix_ops));
}

uint32_t starpu_matrix_get_ny(starpu_data_handle_t handle)
{
	return STARPU_MATRIX_GET_NY(shape(handle, &starpu_interface_matrix_ops));
}

uint32_t starpu_matrix_get_local_ld(starpu_data_handle_t handle)
{
	return STARPU_MATRIX_GET_LD(local(handle, &starpu_interface_matrix_ops));
}

size_t starpu_matrix_get_elemsize(starpu_data_handle_t handle)
{
	return STARPU_MATRIX_GET_ELEMSIZE(shape(handle, &starpu_interface_matrix_ops));
}

size_t starpu_matrix_get_allocsize(starpu_data_handle_t handle)
{
	return STARPU_MATRIX_GET_ALLOCSIZE(shape(handle, &starpu_interface_matrix_ops));
}

uintptr_t starpu_matrix_get_local_ptr(starpu_data_handle_t handle)
{
	return STARPU_MATRIX_GET_PTR(local(handle, &starpu_interface_matrix_ops));
}

uint32_t starpu_block_get_nx(starpu_data_handle_t handle)
{
	return STARPU_BLOCK_GET_NX(shape(handle, &starpu_interface_block_ops));
}

uint32_t starpu_block_get_ny(starpu_data_handle_t handle)
{
	return STARPU_BLOCK_GET_NY(shape(handle, &starpu_interface_block_ops));
}

uint32_t starpu_block_get_nz(starpu_data_handle_t handle)
{
	return STARPU_BLOCK_GET_NZ(shape(handle, &starpu_interface_block_ops));
}

uint32_t starpu_block_get_local_ldy(starpu_data_handle_t handle)
{
	return STARPU_BLOCK_GET_LDY(local(handle, &starpu_interface_block_ops));
}

uint32_t starpu_block_get_local_ldz(starpu_data_handle_t handle)
{
	return STARPU_BLOCK_GET_LDZ(local(handle, &starpu_interface_block_ops));
}

size_t starpu_block_get_elemsize(starpu_data_handle_t handle)
{
	return STARPU_BLOCK_GET_ELEMSIZE(shape(handle, &starpu_interface_block_ops));
}

uintptr_t starpu_block_get_local_ptr(starpu_data_handle_t handle)
{
	return STARPU_BLOCK_GET_PTR(local(handle, &starpu_interface_block_ops));
}

uint32_t starpu_tensor_get_nx(starpu_data_handle_t handle)
{
	return STARPU_TENSOR_GET_NX(shape(handle, &starpu_interface_tensor_ops));
}

uint32_t starpu_tensor_get_ny(starpu_data_handle_t handle)
{
	return STARPU_TENSOR_GET_NY(shape(handle, &starpu_interface_tensor_ops));
}

uint32_t starpu_tensor_get_nz(starpu_data_handle_t handle)
{
	return STARPU_TENSOR_GET_NZ(shape(handle, &starpu_interface_tensor_ops));
}

uint32_t starpu_tensor_get_nt(starpu_data_handle_t handle)
{
	return STARPU_TENSOR_GET_NT(shape(handle, &starpu_interface_tensor_ops));
}

uint32_t starpu_tensor_get_local_ldy(starpu_data_handle_t handle)
{
	return STARPU_TENSOR_GET_LDY(local(handle, &starpu_interface_tensor_ops));
}

uint32_t starpu_tensor_get_local_ldz(starpu_data_handle_t handle)
{
	return STARPU_TENSOR_GET_LDZ(local(handle, &starpu_interface_tensor_ops));
}

uint32_t starpu_tensor_get_local_ldt(starpu_data_handle_t handle)
{
	return STARPU_TENSOR_GET_LDT(local(handle, &starpu_interface_tensor_ops));
}

size_t starpu_tensor_get_elemsize(starpu_data_handle_t handle)
{
	return STARPU_TENSOR_GET_ELEMSIZE(shape(handle, &starpu_interface_tensor_ops));
}

uintptr_t starpu_tensor_get_local_ptr(starpu_data_handle_t handle)
{
	return STARPU_TENSOR_GET_PTR(local(handle, &starpu_interface_tensor_ops));
}

uint32_t *starpu_ndim_get_nn(starpu_data_handle_t handle)
{
	return STARPU_NDIM_GET_NN(shape(handle, &starpu_interface_ndim_ops));
}

uint32_t *starpu_ndim_get_local_ldn(starpu_data_handle_t handle)
{
	return STARPU_NDIM_GET_LDN(local(handle, &starpu_interface_ndim_ops));
}

size_t starpu_ndim_get_ndim(starpu_data_handle_t handle)
{
	return STARPU_NDIM_GET_NDIM(shape(handle, &starpu_interface_ndim_ops));
}

size_t starpu_ndim_get_elemsize(starpu_data_handle_t handle)
{
	return STARPU_NDIM_GET_ELEMSIZE(shape(handle, &starpu_interface_ndim_ops));
}

uintptr_t starpu_ndim_get_local_ptr(starpu_data_handle_t handle)
{
	return STARPU_NDIM_GET_PTR(local(handle, &starpu_interface_ndim_ops));
}

uint32_t starpu_csr_get_nnz(starpu_data_handle_t handle)
{
	return STARPU_CSR_GET_NNZ(shape(handle, &starpu_interface_csr_ops));
}

uint32_t starpu_csr_get_nrow(starpu_data_handle_t handle)
{
	return STARPU_CSR_GET_NROW(shape(handle, &starpu_interface_csr_ops));
}

uint32_t starpu_csr_get_firstentry(starpu_data_handle_t handle)
{
	return STARPU_CSR_GET_FIRSTENTRY(shape(handle, &starpu_interface_csr_ops));
}

size_t starpu_csr_get_elemsize(starpu_data_handle_t handle)
{
	return STARPU_CSR_GET_ELEMSIZE(shape(handle, &starpu_interface_csr_ops));
}

uintptr_t starpu_csr_get_local_nzval(starpu_data_handle_t handle)
{
	return STARPU_CSR_GET_NZVAL(local(handle, &starpu_interface_csr_ops));
}

uint32_t *starpu_csr_get_local_colind(starpu_data_handle_t handle)
{
	return STARPU_CSR_GET_COLIND(local(handle, &starpu_interface_csr_ops));
}

uint32_t *starpu_csr_get_local_rowptr(starpu_data_handle_t handle)
{
	return STARPU_CSR_GET_ROWPTR(local(handle, &starpu_interface_csr_ops));
}

uint32_t starpu_bcsr_get_nnz(starpu_data_handle_t handle)
{
	return STARPU_BCSR_GET_NNZ(shape(handle, &starpu_interface_bcsr_ops));
}

uint32_t starpu_bcsr_get_nrow(starpu_data_handle_t handle)
{
	return STARPU_BCSR_GET_NROW(shape(handle, &starpu_interface_bcsr_ops));
}

uint32_t starpu_bcsr_get_firstentry(starpu_data_handle_t handle)
{
	return STARPU_BCSR_GET_FIRSTENTRY(shape(handle, &starpu_interface_bcsr_ops));
}

uint32_t starpu_bcsr_get_r(starpu_data_handle_t handle)
{
	return STARPU_BCSR_GET_R(shape(handle, &starpu_interface_bcsr_ops));
}

uint32_t starpu_bcsr_get_c(starpu_data_handle_t handle)
{
	return STARPU_BCSR_GET_C(shape(handle, &starpu_interface_bcsr_ops));
}

size_t starpu_bcsr_get_elemsize(starpu_data_handle_t handle)
{
	return STARPU_BCSR_GET_ELEMSIZE(shape(handle, &starpu_interface_bcsr_ops));
}

uintptr_t starpu_bcsr_get_local_nzval(starpu_data_handle_t handle)
{
	return STARPU_BCSR_GET_NZVAL(local(handle, &starpu_interface_bcsr_ops));
}

uint32_t *starpu_bcsr_get_local_colind(starpu_data_handle_t handle)
{
	return STARPU_BCSR_GET_COLIND(local(handle, &starpu_interface_bcsr_ops));
}

uint32_t *starpu_bcsr_get_local_rowptr(starpu_data_handle_t handle)
{
	return STARPU_BCSR_GET_ROWPTR(local(handle, &starpu_interface_bcsr_ops));
}

uint32_t starpu_ndim_get_ni(starpu_data_handle_t handle, size_t i)
{
	return starpu_ndim_get_nn(handle)[dimension(handle, i, __func__)];
}

uint32_t starpu_ndim_get_local_ldi(starpu_data_handle_t handle, size_t i)
{
	return starpu_ndim_get_local_ldn(handle)[dimension(handle, i, __func__)];
}
