/* Partitioning: cutting a handle into children that tasks use separately, and the stock ways to cut. */
#ifndef ORRERY_STARPU_DATA_FILTERS_H
#define ORRERY_STARPU_DATA_FILTERS_H

#include <stdarg.h>

#include <starpu_data_interfaces.h>

ORRERY_BEGIN_DECLS

struct starpu_data_filter;

/* Describes child `id` of `nparts` in the interface `child`, given its parent's on the same node. Where the
 * parent has memory, the child points into it; elsewhere the child's pointers stay zero. */
typedef void orrery_filter_function(void *parent, void *child, struct starpu_data_filter *filter, unsigned id,
				    unsigned nparts);
/* The type of child `id`. */
typedef struct starpu_data_interface_ops *orrery_child_ops_function(struct starpu_data_filter *filter,
								    unsigned id);

/* A way to cut. Partitioning and planning keep no pointer to it, nor to what `filter_arg_ptr` points to. */
struct starpu_data_filter {
	orrery_filter_function *filter_func;
	unsigned nchildren;
	/* Optional: gives the number of children, in place of `nchildren`. */
	unsigned (*get_nchildren)(struct starpu_data_filter *filter, starpu_data_handle_t parent);
	/* Needed where the children are not of their parent's type. */
	orrery_child_ops_function *get_child_ops;
	/* Arguments for filter_func. */
	unsigned filter_arg;
	void *filter_arg_ptr;
};

/* Cuts a handle. Until it is unpartitioned, tasks use its children and not the handle itself. */
void starpu_data_partition(starpu_data_handle_t handle, struct starpu_data_filter *filter);
/* Waits for the tasks on all descendants, gathers the value on `node` (or anywhere, for -1), and destroys the
 * descendants. */
void starpu_data_unpartition(starpu_data_handle_t handle, unsigned node);
/* Cut a handle with the first filter, each child with the second, and so on. */
void starpu_data_map_filters(starpu_data_handle_t handle, unsigned count, ...);
void starpu_data_vmap_filters(starpu_data_handle_t handle, unsigned count, va_list filters);
void starpu_data_map_filters_parray(starpu_data_handle_t handle, int count,
				    struct starpu_data_filter **filters);
void starpu_data_map_filters_array(starpu_data_handle_t handle, int count,
				   struct starpu_data_filter *filters);

/* The children that starpu_data_partition() made: their number, and one of them. */
int starpu_data_get_nb_children(starpu_data_handle_t handle);
starpu_data_handle_t starpu_data_get_child(starpu_data_handle_t handle, unsigned index);
/* The descendant that `depth` child indices lead to. */
starpu_data_handle_t starpu_data_get_sub_data(starpu_data_handle_t handle, unsigned depth, ...);
starpu_data_handle_t starpu_data_vget_sub_data(starpu_data_handle_t handle, unsigned depth, va_list indices);

/* Plans a way to cut a handle, and stores the children in `children`. A handle can have many plans, and
 * children can have plans. Tasks may use any of these handles: the runtime switches between them as needed.
 */
void starpu_data_partition_plan(starpu_data_handle_t handle, struct starpu_data_filter *filter,
				starpu_data_handle_t *children);
/* Drops a plan without waiting. The value returns to `handle`, on `node` unless that is -1. */
void starpu_data_partition_clean(starpu_data_handle_t handle, unsigned nparts,
				 starpu_data_handle_t *children);
void starpu_data_partition_clean_node(starpu_data_handle_t handle, unsigned nparts,
				      starpu_data_handle_t *children, int node);

/* These submit the switches of a plan by hand. None waits, and none is ever required. */

/* The children take the value, and can be written. */
void starpu_data_partition_submit(starpu_data_handle_t handle, unsigned nparts,
				  starpu_data_handle_t *children);
void starpu_data_partition_readwrite_upgrade_submit(starpu_data_handle_t handle, unsigned nparts,
						    starpu_data_handle_t *children);
/* The handle and the children both hold the value, for reading. */
void starpu_data_partition_readonly_submit(starpu_data_handle_t handle, unsigned nparts,
					   starpu_data_handle_t *children);
void starpu_data_partition_readonly_downgrade_submit(starpu_data_handle_t handle, unsigned nparts,
						     starpu_data_handle_t *children);
void starpu_data_unpartition_readonly_submit(starpu_data_handle_t handle, unsigned nparts,
					     starpu_data_handle_t *children, int node);
/* The handle takes the value back, on `node` unless that is -1. */
void starpu_data_unpartition_submit(starpu_data_handle_t handle, unsigned nparts,
				    starpu_data_handle_t *children, int node);

/* Cuts `n` items into `nparts` runs, of which the first n % nparts are one longer. Gives the length of run
 * `id` and, unless `offset` is NULL, its start times `blocksize` times `elemsize`. */
void starpu_filter_nparts_compute_chunk_size_and_offset(unsigned n, unsigned nparts, size_t elemsize,
							unsigned id, unsigned blocksize, unsigned *chunk_size,
							size_t *offset);

/* Cut into runs as above: along x (block), y (vertical), z (depth), t (time) or dimension `filter_arg`
 * (ndim). */
orrery_filter_function starpu_vector_filter_block;
orrery_filter_function starpu_matrix_filter_block;
orrery_filter_function starpu_block_filter_block;
orrery_filter_function starpu_tensor_filter_block;
orrery_filter_function starpu_matrix_filter_vertical_block;
orrery_filter_function starpu_block_filter_vertical_block;
orrery_filter_function starpu_tensor_filter_vertical_block;
orrery_filter_function starpu_block_filter_depth_block;
orrery_filter_function starpu_tensor_filter_depth_block;
orrery_filter_function starpu_tensor_filter_time_block;
orrery_filter_function starpu_ndim_filter_block;

/* The same, where `filter_arg_ptr` is a width cast to a pointer. The border of that width at both ends is
 * left out of the cut, and each child then extends that far to both sides. Children overlap: only read them.
 */
orrery_filter_function starpu_vector_filter_block_shadow;
orrery_filter_function starpu_matrix_filter_block_shadow;
orrery_filter_function starpu_block_filter_block_shadow;
orrery_filter_function starpu_tensor_filter_block_shadow;
orrery_filter_function starpu_matrix_filter_vertical_block_shadow;
orrery_filter_function starpu_block_filter_vertical_block_shadow;
orrery_filter_function starpu_tensor_filter_vertical_block_shadow;
orrery_filter_function starpu_block_filter_depth_block_shadow;
orrery_filter_function starpu_tensor_filter_depth_block_shadow;
orrery_filter_function starpu_tensor_filter_time_block_shadow;
orrery_filter_function starpu_ndim_filter_block_shadow;

/* Cut a vector into the lengths that `filter_arg_ptr` points to, of type uint32_t or long. */
orrery_filter_function starpu_vector_filter_list;
orrery_filter_function starpu_vector_filter_list_long;

/* Cuts a vector in two, after `filter_arg` elements. */
orrery_filter_function starpu_vector_filter_divide_in_2;

/* Cut an array along dimension `filter_arg`, into children of the fixed type that has as many dimensions. */
orrery_filter_function starpu_ndim_filter_to_variable;
orrery_filter_function starpu_ndim_filter_to_vector;
orrery_filter_function starpu_ndim_filter_to_matrix;
orrery_filter_function starpu_ndim_filter_to_block;
orrery_filter_function starpu_ndim_filter_to_tensor;

/* Pick consecutive slices, which have one dimension less: the one in the name or, for arrays, `filter_arg`.
 * `filter_arg_ptr` is the index of the first, cast to a pointer. */
orrery_filter_function starpu_vector_filter_pick_variable;
orrery_filter_function starpu_ndim_filter_1d_pick_variable;
orrery_filter_function starpu_matrix_filter_pick_vector_y;
orrery_filter_function starpu_block_filter_pick_matrix_y;
orrery_filter_function starpu_tensor_filter_pick_block_y;
orrery_filter_function starpu_block_filter_pick_matrix_z;
orrery_filter_function starpu_tensor_filter_pick_block_z;
orrery_filter_function starpu_tensor_filter_pick_block_t;
orrery_filter_function starpu_ndim_filter_2d_pick_vector;
orrery_filter_function starpu_ndim_filter_3d_pick_matrix;
orrery_filter_function starpu_ndim_filter_4d_pick_block;
orrery_filter_function starpu_ndim_filter_5d_pick_tensor;
orrery_filter_function starpu_ndim_filter_pick_ndim;

/* Pick elements that are consecutive in x. `filter_arg_ptr` points to the uint32_t coordinates of the first.
 */
orrery_filter_function starpu_matrix_filter_pick_variable;
orrery_filter_function starpu_block_filter_pick_variable;
orrery_filter_function starpu_tensor_filter_pick_variable;
orrery_filter_function starpu_ndim_filter_pick_variable;

/* Cut a sparse matrix that was registered in main memory into runs of rows. */
orrery_filter_function starpu_csr_filter_vertical_block;
orrery_filter_function starpu_bcsr_filter_vertical_block;

/* Makes each block of a BCSR matrix a dense matrix; its `get_nchildren`. */
orrery_filter_function starpu_bcsr_filter_canonical_block;
unsigned starpu_bcsr_filter_canonical_block_get_nchildren(struct starpu_data_filter *filter,
							  starpu_data_handle_t parent);

/* The `get_child_ops` of the filters that change the type. */
orrery_child_ops_function starpu_vector_filter_pick_variable_child_ops;
orrery_child_ops_function starpu_matrix_filter_pick_variable_child_ops;
orrery_child_ops_function starpu_block_filter_pick_variable_child_ops;
orrery_child_ops_function starpu_tensor_filter_pick_variable_child_ops;
orrery_child_ops_function starpu_ndim_filter_pick_variable_child_ops;
orrery_child_ops_function starpu_ndim_filter_to_variable_child_ops;
orrery_child_ops_function starpu_matrix_filter_pick_vector_child_ops;
orrery_child_ops_function starpu_ndim_filter_pick_vector_child_ops;
orrery_child_ops_function starpu_ndim_filter_to_vector_child_ops;
orrery_child_ops_function starpu_block_filter_pick_matrix_child_ops;
orrery_child_ops_function starpu_ndim_filter_pick_matrix_child_ops;
orrery_child_ops_function starpu_ndim_filter_to_matrix_child_ops;
orrery_child_ops_function starpu_bcsr_filter_canonical_block_child_ops;
orrery_child_ops_function starpu_tensor_filter_pick_block_child_ops;
orrery_child_ops_function starpu_ndim_filter_pick_block_child_ops;
orrery_child_ops_function starpu_ndim_filter_to_block_child_ops;
orrery_child_ops_function starpu_ndim_filter_pick_tensor_child_ops;
orrery_child_ops_function starpu_ndim_filter_to_tensor_child_ops;

ORRERY_END_DECLS

#endif
