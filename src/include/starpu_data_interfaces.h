/* What a type of data is to the runtime, and the calls that a new type is built from.
 *
 * An "interface" is the struct that describes one replica of a handle on one memory node. Codelets receive
 * interfaces as their buffers. The built-in types are in the two headers included at the end. */
#ifndef ORRERY_STARPU_DATA_INTERFACES_H
#define ORRERY_STARPU_DATA_INTERFACES_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <starpu_config.h>
#include <starpu_data.h>

ORRERY_BEGIN_DECLS

/* What cudaStream_t and cl_event point to, so that this header needs neither toolkit. */
struct CUstream_st;
struct _cl_event;
typedef struct CUstream_st *starpu_cudaStream_t;

/* How to copy a replica from interface `from` to the allocated interface `to`. A method returns 0, or -EAGAIN
 * if the copy is only enqueued. It must not wait for tasks or call functions that take a handle. */
/* The type of a method for hardware or a feature that Orrery lacks. It is never called. Such fields keep
 * StarPU's places, for C++ initialisers. */
typedef int (*orrery_unused_method_t)(void *from, unsigned from_node, void *to, unsigned to_node);

struct starpu_data_copy_methods {
	/* Optional: whether a direct copy is possible. If not, the data goes through main memory. */
	int (*can_copy)(void *from, unsigned from_node, void *to, unsigned to_node, unsigned handling_node);

	/* Optional: methods for one pair of node kinds. */
	int (*ram_to_ram)(void *from, unsigned from_node, void *to, unsigned to_node);
	int (*ram_to_cuda)(void *from, unsigned from_node, void *to, unsigned to_node);
	orrery_unused_method_t ram_to_hip;
	int (*ram_to_opencl)(void *from, unsigned from_node, void *to, unsigned to_node);
	orrery_unused_method_t ram_to_max_fpga;
	int (*cuda_to_ram)(void *from, unsigned from_node, void *to, unsigned to_node);
	int (*cuda_to_cuda)(void *from, unsigned from_node, void *to, unsigned to_node);
	orrery_unused_method_t hip_to_ram, hip_to_hip;
	int (*opencl_to_ram)(void *from, unsigned from_node, void *to, unsigned to_node);
	int (*opencl_to_opencl)(void *from, unsigned from_node, void *to, unsigned to_node);
	orrery_unused_method_t max_fpga_to_ram;
	int (*ram_to_cuda_async)(void *from, unsigned from_node, void *to, unsigned to_node,
				 starpu_cudaStream_t stream);
	int (*cuda_to_ram_async)(void *from, unsigned from_node, void *to, unsigned to_node,
				 starpu_cudaStream_t stream);
	int (*cuda_to_cuda_async)(void *from, unsigned from_node, void *to, unsigned to_node,
				  starpu_cudaStream_t stream);
	orrery_unused_method_t ram_to_hip_async, hip_to_ram_async, hip_to_hip_async;
	int (*ram_to_opencl_async)(void *from, unsigned from_node, void *to, unsigned to_node,
				   struct _cl_event **event);
	int (*opencl_to_ram_async)(void *from, unsigned from_node, void *to, unsigned to_node,
				   struct _cl_event **event);
	int (*opencl_to_opencl_async)(void *from, unsigned from_node, void *to, unsigned to_node,
				      struct _cl_event **event);
	orrery_unused_method_t ram_to_max_fpga_async, max_fpga_to_ram_async;

	/* The method for all pairs: it passes `async_data` on to starpu_interface_copy() and its kin. */
	int (*any_to_any)(void *from, unsigned from_node, void *to, unsigned to_node, void *async_data);
};

enum starpu_data_interface_id {
	STARPU_UNKNOWN_INTERFACE_ID = -1, /* a program's own type, not yet numbered */
	STARPU_MATRIX_INTERFACE_ID,
	STARPU_BLOCK_INTERFACE_ID,
	STARPU_VECTOR_INTERFACE_ID,
	STARPU_CSR_INTERFACE_ID,
	STARPU_BCSR_INTERFACE_ID,
	STARPU_VARIABLE_INTERFACE_ID,
	STARPU_VOID_INTERFACE_ID,
	STARPU_TENSOR_INTERFACE_ID,
	STARPU_NDIM_INTERFACE_ID,
	STARPU_MAX_INTERFACE_ID /* programs' own types are numbered from here */
};

/* A type of data. The fields are in StarPU's order, which C++ initialisers depend on. */
struct starpu_data_interface_ops {
	/* Fills the handle's interface on every node from `description`; only the home node's points to data.
	 */
	void (*register_data_handle)(starpu_data_handle_t handle, int home_node, void *description);
	/* Optional: frees what register_data_handle allocated. */
	void (*unregister_data_handle)(starpu_data_handle_t handle);
	/* Gives the interface memory on `node`. Returns the bytes taken, or -ENOMEM. */
	starpu_ssize_t (*allocate_data_on_node)(void *replica, unsigned node);
	void (*free_data_on_node)(void *replica, unsigned node);
	/* Never called: freed memory is reused below the level of interfaces. */
	void (*cache_data_on_node)(void *cached, void *replica, unsigned node);
	void (*reuse_data_on_node)(void *replica, const void *cached, unsigned node);
	orrery_unused_method_t map_data, unmap_data, update_map;
	/* Optional: prepares a new, zeroed interface. */
	void (*init)(void *replica);
	const struct starpu_data_copy_methods *copy_methods;
	/* Optional: the address of the data, given a handle (the older form) or an interface. */
	void *(*handle_to_pointer)(starpu_data_handle_t handle, unsigned node);
	void *(*to_pointer)(void *replica, unsigned node);
	/* The bytes of the value; optionally the bytes that a replica takes, and the most that it ever will.
	 */
	size_t (*get_size)(starpu_data_handle_t handle);
	size_t (*get_alloc_size)(starpu_data_handle_t handle);
	size_t (*get_max_size)(starpu_data_handle_t handle);
	/* A hash of the shape, which keys performance models; optionally one of the allocation. */
	uint32_t (*footprint)(starpu_data_handle_t handle);
	uint32_t (*alloc_footprint)(starpu_data_handle_t handle);
	/* Optional: 1 if two interfaces have the same shape, or the same allocation; else 0. */
	int (*compare)(void *a, void *b);
	int (*alloc_compare)(void *a, void *b);
	/* Optional: print the shape, to a stream or as snprintf() does. */
	void (*display)(starpu_data_handle_t handle, FILE *stream);
	starpu_ssize_t (*describe)(void *replica, char *text, size_t size);
	enum starpu_data_interface_id interfaceid;
	/* The size of the interface struct. */
	size_t interface_size;
	/* These three have no effect. */
	char is_multiformat;
	char dontcache;
	struct starpu_multiformat_data_interface_ops *(*get_mf_ops)(void *replica);
	/* Optional: serialisation, as starpu_data_pack_node() and its kin describe it. */
	int (*pack_data)(starpu_data_handle_t handle, unsigned node, void **buffer, starpu_ssize_t *size);
	int (*peek_data)(starpu_data_handle_t handle, unsigned node, void *buffer, size_t size);
	int (*unpack_data)(starpu_data_handle_t handle, unsigned node, void *buffer, size_t size);
	/* Never called: they serve remote workers, which Orrery does not have. */
	int (*pack_meta)(void *replica, void **buffer, starpu_ssize_t *size);
	int (*unpack_meta)(void **replica, void *buffer, starpu_ssize_t *size);
	int (*free_meta)(void *replica);
	const char *name;
};

/* Makes a handle of any type. With `home_node` -1 it has no value, and gets memory where it is first used. */
void starpu_data_register(starpu_data_handle_t *handle, int home_node, void *description,
			  struct starpu_data_interface_ops *ops);
/* Makes a handle of the same type and shape as `model`, with no home node. */
void starpu_data_register_same(starpu_data_handle_t *handle, starpu_data_handle_t model);
/* Declares that the interface on `node` now points to the program's own memory, to use for that replica. */
void starpu_data_ptr_register(starpu_data_handle_t handle, unsigned node);
/* Numbers a type whose interfaceid is STARPU_UNKNOWN_INTERFACE_ID. Registering a handle also does. */
void starpu_data_register_ops(struct starpu_data_interface_ops *ops);
/* A type number that is not yet in use. */
int starpu_data_interface_get_next_id(void);

/* The handle's interface on a node; its type; its home node, or -1. */
void *starpu_data_get_interface_on_node(starpu_data_handle_t handle, unsigned node);
enum starpu_data_interface_id starpu_data_get_interface_id(starpu_data_handle_t handle);
int starpu_data_get_home_node(starpu_data_handle_t handle);
/* The address of the replica on `node`, or on the caller's node; NULL if it has no memory there. */
void *starpu_data_handle_to_pointer(starpu_data_handle_t handle, unsigned node);
void *starpu_data_get_local_ptr(starpu_data_handle_t handle);
/* The bytes of the handle's value. */
size_t starpu_data_get_size(starpu_data_handle_t handle);

/* Serialisation of the replica on `node`, or on the caller's node. The caller must hold the handle there, as
 * a task's buffer or by an acquire. Each returns 0 or a negative errno value. */

/* Stores the size and, unless `buffer` is NULL, the value in memory from starpu_malloc_on_node_flags(.., 0).
 */
int starpu_data_pack_node(starpu_data_handle_t handle, unsigned node, void **buffer, starpu_ssize_t *size);
int starpu_data_pack(starpu_data_handle_t handle, void **buffer, starpu_ssize_t *size);
/* Set the value from such a buffer. Unpacking then frees the buffer. */
int starpu_data_peek_node(starpu_data_handle_t handle, unsigned node, void *buffer, size_t size);
int starpu_data_peek(starpu_data_handle_t handle, void *buffer, size_t size);
int starpu_data_unpack_node(starpu_data_handle_t handle, unsigned node, void *buffer, size_t size);
int starpu_data_unpack(starpu_data_handle_t handle, void *buffer, size_t size);

/* Allocate and free on any node; 0 means that it is full. On OpenCL and disk nodes the result is not an
 * address but an object (a cl_mem for OpenCL), and places in it are given as offsets. */
uintptr_t starpu_malloc_on_node(unsigned node, size_t size);
uintptr_t starpu_malloc_on_node_flags(unsigned node, size_t size, int flags);
void starpu_free_on_node(unsigned node, uintptr_t memory, size_t size);
void starpu_free_on_node_flags(unsigned node, uintptr_t memory, size_t size, int flags);
/* Sets the STARPU_MALLOC_* flags that the forms without flags use. */
void starpu_malloc_on_node_set_default_flags(unsigned node, int flags);

/* Copies bytes between any two nodes, for copy methods. Returns 0, or -EAGAIN if the copy is only enqueued;
 * with NULL for `async_data` it is done on return. */
int starpu_interface_copy(uintptr_t from, size_t from_offset, unsigned from_node, uintptr_t to,
			  size_t to_offset, unsigned to_node, size_t size, void *async_data);
/* The same for `count` runs of `size` bytes, which start `from_step` and `to_step` bytes apart. */
int starpu_interface_copy2d(uintptr_t from, size_t from_offset, unsigned from_node, uintptr_t to,
			    size_t to_offset, unsigned to_node, size_t size, size_t count, size_t from_step,
			    size_t to_step, void *async_data);
/* The same with one and two more levels of repetition. */
int starpu_interface_copy3d(uintptr_t from, size_t from_offset, unsigned from_node, uintptr_t to,
			    size_t to_offset, unsigned to_node, size_t size, size_t count1, size_t from_step1,
			    size_t to_step1, size_t count2, size_t from_step2, size_t to_step2,
			    void *async_data);
int starpu_interface_copy4d(uintptr_t from, size_t from_offset, unsigned from_node, uintptr_t to,
			    size_t to_offset, unsigned to_node, size_t size, size_t count1, size_t from_step1,
			    size_t to_step1, size_t count2, size_t from_step2, size_t to_step2, size_t count3,
			    size_t from_step3, size_t to_step3, void *async_data);
/* The same for an array of `ndim` dimensions, with its lengths and strides in elements. */
int starpu_interface_copynd(uintptr_t from, size_t from_offset, unsigned from_node, uintptr_t to,
			    size_t to_offset, unsigned to_node, size_t elemsize, size_t ndim,
			    const uint32_t *nn, const uint32_t *from_ldn, const uint32_t *to_ldn,
			    void *async_data);
/* Tells the statistics that a copy method moved `size` bytes. */
void starpu_interface_data_copy(unsigned from_node, unsigned to_node, size_t size);

ORRERY_END_DECLS

#include <starpu_data_dense.h>
#include <starpu_data_sparse.h>

#endif
