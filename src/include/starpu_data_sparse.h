/* Sparse matrices in compressed rows, of single elements (CSR) or of dense blocks (BCSR).
 *
 * Row i has the entries from rowptr[i] - firstentry up to rowptr[i + 1] - firstentry, of `nnz` in all. Entry
 * k has its value in nzval[k] and its column in colind[k]. On OpenCL nodes the three arrays are cl_mem
 * objects. `ram_colind` and `ram_rowptr` are the index arrays in main memory, where the matrix was registered
 * there.
 *
 * Registration, getters and macros follow the pattern described in starpu_data_dense.h. */
#ifndef ORRERY_STARPU_DATA_SPARSE_H
#define ORRERY_STARPU_DATA_SPARSE_H

#include <starpu_data_interfaces.h>

ORRERY_BEGIN_DECLS

extern struct starpu_data_interface_ops starpu_interface_csr_ops;
extern struct starpu_data_interface_ops starpu_interface_bcsr_ops;

struct starpu_csr_interface {
	enum starpu_data_interface_id id;
	uint32_t nnz;
	uint32_t nrow;
	uintptr_t nzval;
	uint32_t *colind;
	uint32_t *rowptr;
	uint32_t *ram_colind;
	uint32_t *ram_rowptr;
	uint32_t firstentry;
	size_t elemsize;
};

void starpu_csr_data_register(starpu_data_handle_t *handle, int home_node, uint32_t nnz, uint32_t nrow,
			      uintptr_t nzval, uint32_t *colind, uint32_t *rowptr, uint32_t firstentry,
			      size_t elemsize);
uint32_t starpu_csr_get_nnz(starpu_data_handle_t handle);
uint32_t starpu_csr_get_nrow(starpu_data_handle_t handle);
uint32_t starpu_csr_get_firstentry(starpu_data_handle_t handle);
size_t starpu_csr_get_elemsize(starpu_data_handle_t handle);
uintptr_t starpu_csr_get_local_nzval(starpu_data_handle_t handle);
uint32_t *starpu_csr_get_local_colind(starpu_data_handle_t handle);
uint32_t *starpu_csr_get_local_rowptr(starpu_data_handle_t handle);

#define STARPU_CSR_GET_NNZ(buffer) (((struct starpu_csr_interface *)(buffer))->nnz)
#define STARPU_CSR_GET_NROW(buffer) (((struct starpu_csr_interface *)(buffer))->nrow)
#define STARPU_CSR_GET_NZVAL(buffer) (((struct starpu_csr_interface *)(buffer))->nzval)
#define STARPU_CSR_GET_COLIND(buffer) (((struct starpu_csr_interface *)(buffer))->colind)
#define STARPU_CSR_GET_ROWPTR(buffer) (((struct starpu_csr_interface *)(buffer))->rowptr)
#define STARPU_CSR_GET_RAM_COLIND(buffer) (((struct starpu_csr_interface *)(buffer))->ram_colind)
#define STARPU_CSR_GET_RAM_ROWPTR(buffer) (((struct starpu_csr_interface *)(buffer))->ram_rowptr)
#define STARPU_CSR_GET_FIRSTENTRY(buffer) (((struct starpu_csr_interface *)(buffer))->firstentry)
#define STARPU_CSR_GET_ELEMSIZE(buffer) (((struct starpu_csr_interface *)(buffer))->elemsize)
#define STARPU_CSR_GET_NZVAL_DEV_HANDLE STARPU_CSR_GET_NZVAL
#define STARPU_CSR_GET_COLIND_DEV_HANDLE STARPU_CSR_GET_COLIND
#define STARPU_CSR_GET_ROWPTR_DEV_HANDLE STARPU_CSR_GET_ROWPTR
#define STARPU_CSR_GET_OFFSET 0

/* As CSR, where each entry is `r` rows of `c` elements, and `nnz` and `nrow` count blocks. */
struct starpu_bcsr_interface {
	enum starpu_data_interface_id id;
	uint32_t nnz;
	uint32_t nrow;
	uintptr_t nzval;
	uint32_t *colind;
	uint32_t *rowptr;
	uint32_t *ram_colind;
	uint32_t *ram_rowptr;
	uint32_t firstentry;
	size_t elemsize;
	uint32_t r;
	uint32_t c;
};

void starpu_bcsr_data_register(starpu_data_handle_t *handle, int home_node, uint32_t nnz, uint32_t nrow,
			       uintptr_t nzval, uint32_t *colind, uint32_t *rowptr, uint32_t firstentry,
			       uint32_t r, uint32_t c, size_t elemsize);
uint32_t starpu_bcsr_get_nnz(starpu_data_handle_t handle);
uint32_t starpu_bcsr_get_nrow(starpu_data_handle_t handle);
uint32_t starpu_bcsr_get_firstentry(starpu_data_handle_t handle);
uint32_t starpu_bcsr_get_r(starpu_data_handle_t handle);
uint32_t starpu_bcsr_get_c(starpu_data_handle_t handle);
size_t starpu_bcsr_get_elemsize(starpu_data_handle_t handle);
uintptr_t starpu_bcsr_get_local_nzval(starpu_data_handle_t handle);
uint32_t *starpu_bcsr_get_local_colind(starpu_data_handle_t handle);
uint32_t *starpu_bcsr_get_local_rowptr(starpu_data_handle_t handle);

#define STARPU_BCSR_GET_NNZ(buffer) (((struct starpu_bcsr_interface *)(buffer))->nnz)
#define STARPU_BCSR_GET_NROW(buffer) (((struct starpu_bcsr_interface *)(buffer))->nrow)
#define STARPU_BCSR_GET_NZVAL(buffer) (((struct starpu_bcsr_interface *)(buffer))->nzval)
#define STARPU_BCSR_GET_COLIND(buffer) (((struct starpu_bcsr_interface *)(buffer))->colind)
#define STARPU_BCSR_GET_ROWPTR(buffer) (((struct starpu_bcsr_interface *)(buffer))->rowptr)
#define STARPU_BCSR_GET_RAM_COLIND(buffer) (((struct starpu_bcsr_interface *)(buffer))->ram_colind)
#define STARPU_BCSR_GET_RAM_ROWPTR(buffer) (((struct starpu_bcsr_interface *)(buffer))->ram_rowptr)
#define STARPU_BCSR_GET_FIRSTENTRY(buffer) (((struct starpu_bcsr_interface *)(buffer))->firstentry)
#define STARPU_BCSR_GET_ELEMSIZE(buffer) (((struct starpu_bcsr_interface *)(buffer))->elemsize)
#define STARPU_BCSR_GET_R(buffer) (((struct starpu_bcsr_interface *)(buffer))->r)
#define STARPU_BCSR_GET_C(buffer) (((struct starpu_bcsr_interface *)(buffer))->c)
#define STARPU_BCSR_GET_NZVAL_DEV_HANDLE STARPU_BCSR_GET_NZVAL
#define STARPU_BCSR_GET_COLIND_DEV_HANDLE STARPU_BCSR_GET_COLIND
#define STARPU_BCSR_GET_ROWPTR_DEV_HANDLE STARPU_BCSR_GET_ROWPTR
#define STARPU_BCSR_GET_OFFSET 0

ORRERY_END_DECLS

#endif
