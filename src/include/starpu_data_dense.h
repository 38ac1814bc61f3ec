/* The dense types of data: variables, vectors, matrices, blocks, tensors, n-dimensional arrays, and void.
 *
 * Lengths (nx, ny...) and strides (ld, ldy...) count elements of `elemsize` bytes, and x varies fastest.
 * A replica starts at `ptr`. On OpenCL and disk nodes `ptr` is 0, and it starts `offset` bytes into the
 * object `dev_handle`. Strides differ between replicas, so a codelet reads them from its buffers.
 *
 * For each type T:
 * - starpu_T_data_register() makes a handle for the data at `ptr` on `home_node`. With `home_node` -1 the
 *   handle has no value yet, and `ptr` and the strides are ignored. Strides that make elements overlap, and
 *   sizes that overflow, are fatal errors.
 * - starpu_T_ptr_register() supplies the memory to use for the replica on another node.
 * - starpu_T_get_FIELD() reads a field from a handle; the `local` forms read it on the caller's node.
 * - STARPU_T_GET_FIELD() reads a field from a codelet's buffer. */
#ifndef ORRERY_STARPU_DATA_DENSE_H
#define ORRERY_STARPU_DATA_DENSE_H

#include <starpu_data_interfaces.h>

ORRERY_BEGIN_DECLS

extern struct starpu_data_interface_ops starpu_interface_void_ops;
extern struct starpu_data_interface_ops starpu_interface_variable_ops;
extern struct starpu_data_interface_ops starpu_interface_vector_ops;
extern struct starpu_data_interface_ops starpu_interface_matrix_ops;
extern struct starpu_data_interface_ops starpu_interface_block_ops;
extern struct starpu_data_interface_ops starpu_interface_tensor_ops;
extern struct starpu_data_interface_ops starpu_interface_ndim_ops;

/* Makes a handle with no content, which only orders the tasks that use it. */
void starpu_void_data_register(starpu_data_handle_t *handle);

/* One element. On OpenCL nodes `ptr` is the cl_mem too, unless `offset` is not 0. */
struct starpu_variable_interface {
	enum starpu_data_interface_id id;
	uintptr_t ptr;
	uintptr_t dev_handle;
	size_t offset;
	size_t elemsize;
};

void starpu_variable_data_register(starpu_data_handle_t *handle, int home_node, uintptr_t ptr, size_t size);
void starpu_variable_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr,
				  uintptr_t dev_handle, size_t offset);
size_t starpu_variable_get_elemsize(starpu_data_handle_t handle);
uintptr_t starpu_variable_get_local_ptr(starpu_data_handle_t handle);

#define STARPU_VARIABLE_GET_PTR(buffer) (((struct starpu_variable_interface *)(buffer))->ptr)
#define STARPU_VARIABLE_GET_DEV_HANDLE(buffer) (((struct starpu_variable_interface *)(buffer))->dev_handle)
#define STARPU_VARIABLE_GET_OFFSET(buffer) (((struct starpu_variable_interface *)(buffer))->offset)
#define STARPU_VARIABLE_GET_ELEMSIZE(buffer) (((struct starpu_variable_interface *)(buffer))->elemsize)

/* Adjacent elements. */
struct starpu_vector_interface {
	enum starpu_data_interface_id id;
	uintptr_t ptr;
	uintptr_t dev_handle;
	size_t offset;
	uint32_t nx;
	size_t elemsize;
	uint32_t slice_base; /* for the program's own use */
	size_t allocsize;    /* bytes that each replica has room for */
};

void starpu_vector_data_register(starpu_data_handle_t *handle, int home_node, uintptr_t ptr, uint32_t nx,
				 size_t elemsize);
/* With room for `allocsize` bytes, within which a codelet that writes the vector may change its length. */
void starpu_vector_data_register_allocsize(starpu_data_handle_t *handle, int home_node, uintptr_t ptr,
					   uint32_t nx, size_t elemsize, size_t allocsize);
void starpu_vector_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr,
				uintptr_t dev_handle, size_t offset);
uint32_t starpu_vector_get_nx(starpu_data_handle_t handle);
size_t starpu_vector_get_elemsize(starpu_data_handle_t handle);
size_t starpu_vector_get_allocsize(starpu_data_handle_t handle);
uintptr_t starpu_vector_get_local_ptr(starpu_data_handle_t handle);

#define STARPU_VECTOR_GET_PTR(buffer) (((struct starpu_vector_interface *)(buffer))->ptr)
#define STARPU_VECTOR_GET_DEV_HANDLE(buffer) (((struct starpu_vector_interface *)(buffer))->dev_handle)
#define STARPU_VECTOR_GET_OFFSET(buffer) (((struct starpu_vector_interface *)(buffer))->offset)
#define STARPU_VECTOR_GET_ELEMSIZE(buffer) (((struct starpu_vector_interface *)(buffer))->elemsize)
#define STARPU_VECTOR_GET_NX(buffer) (((struct starpu_vector_interface *)(buffer))->nx)
#define STARPU_VECTOR_GET_SLICE_BASE(buffer) (((struct starpu_vector_interface *)(buffer))->slice_base)
#define STARPU_VECTOR_GET_ALLOCSIZE(buffer) (((struct starpu_vector_interface *)(buffer))->allocsize)
#define STARPU_VECTOR_SET_NX(buffer, value) ((void)(STARPU_VECTOR_GET_NX(buffer) = (value)))

/* Element (x, y) is at index x + y * ld. */
struct starpu_matrix_interface {
	enum starpu_data_interface_id id;
	uintptr_t ptr;
	uintptr_t dev_handle;
	size_t offset;
	uint32_t nx;
	uint32_t ny;
	uint32_t ld;
	size_t elemsize;
	size_t allocsize; /* bytes that each replica has room for */
};

void starpu_matrix_data_register(starpu_data_handle_t *handle, int home_node, uintptr_t ptr, uint32_t ld,
				 uint32_t nx, uint32_t ny, size_t elemsize);
/* With room for `allocsize` bytes, within which a codelet that writes the matrix may change its shape. */
void starpu_matrix_data_register_allocsize(starpu_data_handle_t *handle, int home_node, uintptr_t ptr,
					   uint32_t ld, uint32_t nx, uint32_t ny, size_t elemsize,
					   size_t allocsize);
void starpu_matrix_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr,
				uintptr_t dev_handle, size_t offset, uint32_t ld);
uint32_t starpu_matrix_get_nx(starpu_data_handle_t handle);
uint32_t starpu_matrix_get_ny(starpu_data_handle_t handle);
uint32_t starpu_matrix_get_local_ld(starpu_data_handle_t handle);
size_t starpu_matrix_get_elemsize(starpu_data_handle_t handle);
size_t starpu_matrix_get_allocsize(starpu_data_handle_t handle);
uintptr_t starpu_matrix_get_local_ptr(starpu_data_handle_t handle);

#define STARPU_MATRIX_GET_PTR(buffer) (((struct starpu_matrix_interface *)(buffer))->ptr)
#define STARPU_MATRIX_GET_DEV_HANDLE(buffer) (((struct starpu_matrix_interface *)(buffer))->dev_handle)
#define STARPU_MATRIX_GET_OFFSET(buffer) (((struct starpu_matrix_interface *)(buffer))->offset)
#define STARPU_MATRIX_GET_ELEMSIZE(buffer) (((struct starpu_matrix_interface *)(buffer))->elemsize)
#define STARPU_MATRIX_GET_NX(buffer) (((struct starpu_matrix_interface *)(buffer))->nx)
#define STARPU_MATRIX_GET_NY(buffer) (((struct starpu_matrix_interface *)(buffer))->ny)
#define STARPU_MATRIX_GET_LD(buffer) (((struct starpu_matrix_interface *)(buffer))->ld)
#define STARPU_MATRIX_GET_ALLOCSIZE(buffer) (((struct starpu_matrix_interface *)(buffer))->allocsize)
#define STARPU_MATRIX_SET_NX(buffer, value) ((void)(STARPU_MATRIX_GET_NX(buffer) = (value)))
#define STARPU_MATRIX_SET_NY(buffer, value) ((void)(STARPU_MATRIX_GET_NY(buffer) = (value)))
#define STARPU_MATRIX_SET_LD(buffer, value) ((void)(STARPU_MATRIX_GET_LD(buffer) = (value)))

/* Element (x, y, z) is at index x + y * ldy + z * ldz. */
struct starpu_block_interface {
	enum starpu_data_interface_id id;
	uintptr_t ptr;
	uintptr_t dev_handle;
	size_t offset;
	uint32_t nx;
	uint32_t ny;
	uint32_t nz;
	uint32_t ldy;
	uint32_t ldz;
	size_t elemsize;
};

void starpu_block_data_register(starpu_data_handle_t *handle, int home_node, uintptr_t ptr, uint32_t ldy,
				uint32_t ldz, uint32_t nx, uint32_t ny, uint32_t nz, size_t elemsize);
void starpu_block_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr,
			       uintptr_t dev_handle, size_t offset, uint32_t ldy, uint32_t ldz);
uint32_t starpu_block_get_nx(starpu_data_handle_t handle);
uint32_t starpu_block_get_ny(starpu_data_handle_t handle);
uint32_t starpu_block_get_nz(starpu_data_handle_t handle);
uint32_t starpu_block_get_local_ldy(starpu_data_handle_t handle);
uint32_t starpu_block_get_local_ldz(starpu_data_handle_t handle);
size_t starpu_block_get_elemsize(starpu_data_handle_t handle);
uintptr_t starpu_block_get_local_ptr(starpu_data_handle_t handle);

#define STARPU_BLOCK_GET_PTR(buffer) (((struct starpu_block_interface *)(buffer))->ptr)
#define STARPU_BLOCK_GET_DEV_HANDLE(buffer) (((struct starpu_block_interface *)(buffer))->dev_handle)
#define STARPU_BLOCK_GET_OFFSET(buffer) (((struct starpu_block_interface *)(buffer))->offset)
#define STARPU_BLOCK_GET_ELEMSIZE(buffer) (((struct starpu_block_interface *)(buffer))->elemsize)
#define STARPU_BLOCK_GET_NX(buffer) (((struct starpu_block_interface *)(buffer))->nx)
#define STARPU_BLOCK_GET_NY(buffer) (((struct starpu_block_interface *)(buffer))->ny)
#define STARPU_BLOCK_GET_NZ(buffer) (((struct starpu_block_interface *)(buffer))->nz)
#define STARPU_BLOCK_GET_LDY(buffer) (((struct starpu_block_interface *)(buffer))->ldy)
#define STARPU_BLOCK_GET_LDZ(buffer) (((struct starpu_block_interface *)(buffer))->ldz)

/* Element (x, y, z, t) is at index x + y * ldy + z * ldz + t * ldt. */
struct starpu_tensor_interface {
	enum starpu_data_interface_id id;
	uintptr_t ptr;
	uintptr_t dev_handle;
	size_t offset;
	uint32_t nx;
	uint32_t ny;
	uint32_t nz;
	uint32_t nt;
	uint32_t ldy;
	uint32_t ldz;
	uint32_t ldt;
	size_t elemsize;
};

void starpu_tensor_data_register(starpu_data_handle_t *handle, int home_node, uintptr_t ptr, uint32_t ldy,
				 uint32_t ldz, uint32_t ldt, uint32_t nx, uint32_t ny, uint32_t nz,
				 uint32_t nt, size_t elemsize);
void starpu_tensor_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr,
				uintptr_t dev_handle, size_t offset, uint32_t ldy, uint32_t ldz,
				uint32_t ldt);
uint32_t starpu_tensor_get_nx(starpu_data_handle_t handle);
uint32_t starpu_tensor_get_ny(starpu_data_handle_t handle);
uint32_t starpu_tensor_get_nz(starpu_data_handle_t handle);
uint32_t starpu_tensor_get_nt(starpu_data_handle_t handle);
uint32_t starpu_tensor_get_local_ldy(starpu_data_handle_t handle);
uint32_t starpu_tensor_get_local_ldz(starpu_data_handle_t handle);
uint32_t starpu_tensor_get_local_ldt(starpu_data_handle_t handle);
size_t starpu_tensor_get_elemsize(starpu_data_handle_t handle);
uintptr_t starpu_tensor_get_local_ptr(starpu_data_handle_t handle);

#define STARPU_TENSOR_GET_PTR(buffer) (((struct starpu_tensor_interface *)(buffer))->ptr)
#define STARPU_TENSOR_GET_DEV_HANDLE(buffer) (((struct starpu_tensor_interface *)(buffer))->dev_handle)
#define STARPU_TENSOR_GET_OFFSET(buffer) (((struct starpu_tensor_interface *)(buffer))->offset)
#define STARPU_TENSOR_GET_ELEMSIZE(buffer) (((struct starpu_tensor_interface *)(buffer))->elemsize)
#define STARPU_TENSOR_GET_NX(buffer) (((struct starpu_tensor_interface *)(buffer))->nx)
#define STARPU_TENSOR_GET_NY(buffer) (((struct starpu_tensor_interface *)(buffer))->ny)
#define STARPU_TENSOR_GET_NZ(buffer) (((struct starpu_tensor_interface *)(buffer))->nz)
#define STARPU_TENSOR_GET_NT(buffer) (((struct starpu_tensor_interface *)(buffer))->nt)
#define STARPU_TENSOR_GET_LDY(buffer) (((struct starpu_tensor_interface *)(buffer))->ldy)
#define STARPU_TENSOR_GET_LDZ(buffer) (((struct starpu_tensor_interface *)(buffer))->ldz)
#define STARPU_TENSOR_GET_LDT(buffer) (((struct starpu_tensor_interface *)(buffer))->ldt)

/* The most dimensions that an array can have. */
#define ORRERY_MAX_NDIM 32

/* Dimension i has length nn[i] and stride ldn[i]. The handle owns both arrays, and frees them with free(). */
struct starpu_ndim_interface {
	enum starpu_data_interface_id id;
	uintptr_t ptr;
	uintptr_t dev_handle;
	size_t offset;
	size_t allocsize;
	uint32_t *nn;
	uint32_t *ldn;
	size_t ndim;
	size_t elemsize;
};

/* Both copy the arrays that they are given. */
void starpu_ndim_data_register(starpu_data_handle_t *handle, int home_node, uintptr_t ptr,
			       const uint32_t *ldn, const uint32_t *nn, size_t ndim, size_t elemsize);
void starpu_ndim_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr, uintptr_t dev_handle,
			      size_t offset, const uint32_t *ldn);
uint32_t *starpu_ndim_get_nn(starpu_data_handle_t handle);
uint32_t *starpu_ndim_get_local_ldn(starpu_data_handle_t handle);
uint32_t starpu_ndim_get_ni(starpu_data_handle_t handle, size_t i);
uint32_t starpu_ndim_get_local_ldi(starpu_data_handle_t handle, size_t i);
size_t starpu_ndim_get_ndim(starpu_data_handle_t handle);
size_t starpu_ndim_get_elemsize(starpu_data_handle_t handle);
uintptr_t starpu_ndim_get_local_ptr(starpu_data_handle_t handle);

#define STARPU_NDIM_GET_PTR(buffer) (((struct starpu_ndim_interface *)(buffer))->ptr)
#define STARPU_NDIM_GET_DEV_HANDLE(buffer) (((struct starpu_ndim_interface *)(buffer))->dev_handle)
#define STARPU_NDIM_GET_OFFSET(buffer) (((struct starpu_ndim_interface *)(buffer))->offset)
#define STARPU_NDIM_GET_ELEMSIZE(buffer) (((struct starpu_ndim_interface *)(buffer))->elemsize)
#define STARPU_NDIM_GET_NN(buffer) (((struct starpu_ndim_interface *)(buffer))->nn)
#define STARPU_NDIM_GET_LDN(buffer) (((struct starpu_ndim_interface *)(buffer))->ldn)
#define STARPU_NDIM_GET_NDIM(buffer) (((struct starpu_ndim_interface *)(buffer))->ndim)

ORRERY_END_DECLS

#endif
