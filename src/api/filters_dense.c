/* The stock filters for dense data. They work on the strided layout, so one function serves every type under
 * that type's name for it. */
#include <starpu_data_filters.h>

#include "base/error.h"
#include "data/layout.h"

#define SAME_AS(function) __attribute__((alias(#function)))

/* Which part of which dimension a child is. */
struct cut {
	unsigned dimension;
	size_t shadow;
	unsigned id;
	unsigned nparts;
};

void starpu_filter_nparts_compute_chunk_size_and_offset(unsigned n, unsigned nparts, size_t elemsize,
							unsigned id, unsigned blocksize, unsigned *chunk_size,
							size_t *offset)
{
	if (id >= nparts)
		fatal("%s: there is no part %u of %u", __func__, id, nparts);
	unsigned longer = n % nparts;
	*chunk_size = n / nparts + (id < longer);
	if (offset)
		*offset = ((size_t)id * (n / nparts) + (id < longer ? id : longer)) * blocksize * elemsize;
}

static struct layout read_parent(const void *parent, unsigned least_rank)
{
	if (!layout_is_dense(layout_type(parent)))
		fatal("partitioning: this filter is for dense data");
	struct layout layout;
	layout_read(&layout, parent);
	if (layout.rank < least_rank)
		fatal("partitioning: the filter needs %u dimensions, but the data has %u", least_rank,
		      layout.rank);
	return layout;
}

/* The type other than ndim that has the layout's rank. */
static enum starpu_data_interface_id fixed_type(const struct layout *layout)
{
	static const enum starpu_data_interface_id by_rank[] = {
		STARPU_VARIABLE_INTERFACE_ID, STARPU_VECTOR_INTERFACE_ID, STARPU_MATRIX_INTERFACE_ID,
		STARPU_BLOCK_INTERFACE_ID, STARPU_TENSOR_INTERFACE_ID};
	if (layout->rank >= sizeof by_rank / sizeof *by_rank)
		fatal("partitioning: children of %u dimensions must be ndim arrays", layout->rank);
	if (layout->rank && layout->stride[0] != 1 && layout->length[0] > 1)
		fatal("partitioning: children whose elements are not adjacent in x must be ndim arrays");
	return by_rank[layout->rank];
}

static void write_child(struct layout *layout, enum starpu_data_interface_id type, void *child)
{
	layout->capacity = layout_size(layout);
	layout_write(layout, type, child);
}

static void narrow(struct layout *layout, unsigned dimension, size_t start, size_t length)
{
	if (dimension >= layout->rank)
		fatal("partitioning: no dimension %u in data of %u dimensions", dimension, layout->rank);
	uint32_t whole = layout->length[dimension];
	if (start > whole || length > whole - start)
		fatal("partitioning: %zu elements from index %zu do not fit in the %u of dimension %u",
		      length, start, whole, dimension);
	origin_advance(&layout->origin, start * layout->stride[dimension] * layout->elemsize);
	layout->length[dimension] = (uint32_t)length;
}

static struct layout part(const void *parent, struct cut cut)
{
	struct layout layout = read_parent(parent, cut.dimension + 1);
	uint32_t whole = cut.dimension < layout.rank ? layout.length[cut.dimension] : 0;
	if (cut.shadow > whole / 2)
		fatal("partitioning: two shadows of %zu do not fit in %u elements", cut.shadow, whole);
	unsigned length;
	size_t start;
	starpu_filter_nparts_compute_chunk_size_and_offset(whole - 2 * (unsigned)cut.shadow, cut.nparts, 1,
							   cut.id, 1, &length, &start);
	narrow(&layout, cut.dimension, start, length + 2 * cut.shadow);
	return layout;
}

static void cut_along(const void *parent, void *child, struct cut cut)
{
	struct layout layout = part(parent, cut);
	write_child(&layout, layout_type(parent), child);
}

/* A number that the filter carries in its pointer. */
static size_t number_of(const struct starpu_data_filter *filter)
{
	return (uintptr_t)filter->filter_arg_ptr;
}

static void cut_x(void *parent, void *child, struct starpu_data_filter *filter, unsigned id, unsigned nparts)
{
	(void)filter;
	cut_along(parent, child, (struct cut){0, 0, id, nparts});
}

static void cut_y(void *parent, void *child, struct starpu_data_filter *filter, unsigned id, unsigned nparts)
{
	(void)filter;
	cut_along(parent, child, (struct cut){1, 0, id, nparts});
}

static void cut_z(void *parent, void *child, struct starpu_data_filter *filter, unsigned id, unsigned nparts)
{
	(void)filter;
	cut_along(parent, child, (struct cut){2, 0, id, nparts});
}

static void cut_t(void *parent, void *child, struct starpu_data_filter *filter, unsigned id, unsigned nparts)
{
	(void)filter;
	cut_along(parent, child, (struct cut){3, 0, id, nparts});
}

static void cut_ndim(void *parent, void *child, struct starpu_data_filter *filter, unsigned id,
		     unsigned nparts)
{
	cut_along(parent, child, (struct cut){filter->filter_arg, 0, id, nparts});
}

static void shadow_x(void *parent, void *child, struct starpu_data_filter *filter, unsigned id,
		     unsigned nparts)
{
	cut_along(parent, child, (struct cut){0, number_of(filter), id, nparts});
}

static void shadow_y(void *parent, void *child, struct starpu_data_filter *filter, unsigned id,
		     unsigned nparts)
{
	cut_along(parent, child, (struct cut){1, number_of(filter), id, nparts});
}

static void shadow_z(void *parent, void *child, struct starpu_data_filter *filter, unsigned id,
		     unsigned nparts)
{
	cut_along(parent, child, (struct cut){2, number_of(filter), id, nparts});
}

static void shadow_t(void *parent, void *child, struct starpu_data_filter *filter, unsigned id,
		     unsigned nparts)
{
	cut_along(parent, child, (struct cut){3, number_of(filter), id, nparts});
}

static void shadow_ndim(void *parent, void *child, struct starpu_data_filter *filter, unsigned id,
			unsigned nparts)
{
	cut_along(parent, child, (struct cut){filter->filter_arg, number_of(filter), id, nparts});
}

static void cut_to_fixed(void *parent, void *child, struct starpu_data_filter *filter, unsigned id,
			 unsigned nparts)
{
	struct layout layout = read_parent(parent, 0);
	if (layout.rank)
		layout = part(parent, (struct cut){layout.rank == 1 ? 0 : filter->filter_arg, 0, id, nparts});
	else if (nparts != 1)
		fatal("partitioning: an array of no dimensions has one child, not %u", nparts);
	write_child(&layout, fixed_type(&layout), child);
}

static void cut_vector(const void *parent, void *child, size_t start, size_t length)
{
	struct layout layout = read_parent(parent, 1);
	narrow(&layout, 0, start, length);
	write_child(&layout, layout_type(parent), child);
}

void starpu_vector_filter_list(void *parent, void *child, struct starpu_data_filter *filter, unsigned id,
			       unsigned nparts)
{
	(void)nparts;
	const uint32_t *lengths = filter->filter_arg_ptr;
	size_t start = 0;
	for (unsigned i = 0; i < id; i++)
		start += lengths[i];
	cut_vector(parent, child, start, lengths[id]);
}

void starpu_vector_filter_list_long(void *parent, void *child, struct starpu_data_filter *filter, unsigned id,
				    unsigned nparts)
{
	(void)nparts;
	const long *lengths = filter->filter_arg_ptr;
	size_t start = 0;
	for (unsigned i = 0; i < id; i++)
		start += (size_t)lengths[i];
	cut_vector(parent, child, start, (size_t)lengths[id]);
}

void starpu_vector_filter_divide_in_2(void *parent, void *child, struct starpu_data_filter *filter,
				      unsigned id, unsigned nparts)
{
	if (nparts != 2)
		fatal("%s: makes 2 children, not %u", __func__, nparts);
	size_t first = filter->filter_arg;
	cut_vector(parent, child, id ? first : 0, id ? STARPU_VECTOR_GET_NX(parent) - first : first);
}

/* The slice at `index` of a dimension, without that dimension. */
static struct layout slice(const void *parent, unsigned dimension, size_t index)
{
	struct layout layout = read_parent(parent, 1);
	narrow(&layout, dimension, index, 1);
	layout.rank--;
	for (unsigned d = dimension; d < layout.rank; d++) {
		layout.length[d] = layout.length[d + 1];
		layout.stride[d] = layout.stride[d + 1];
	}
	return layout;
}

static void pick(const void *parent, void *child, unsigned dimension, size_t index)
{
	struct layout layout = slice(parent, dimension, index);
	write_child(&layout, fixed_type(&layout), child);
}

static void pick_x(void *parent, void *child, struct starpu_data_filter *filter, unsigned id, unsigned nparts)
{
	(void)nparts;
	pick(parent, child, 0, number_of(filter) + id);
}

static void pick_y(void *parent, void *child, struct starpu_data_filter *filter, unsigned id, unsigned nparts)
{
	(void)nparts;
	pick(parent, child, 1, number_of(filter) + id);
}

static void pick_z(void *parent, void *child, struct starpu_data_filter *filter, unsigned id, unsigned nparts)
{
	(void)nparts;
	pick(parent, child, 2, number_of(filter) + id);
}

static void pick_t(void *parent, void *child, struct starpu_data_filter *filter, unsigned id, unsigned nparts)
{
	(void)nparts;
	pick(parent, child, 3, number_of(filter) + id);
}

static void pick_fixed(void *parent, void *child, struct starpu_data_filter *filter, unsigned id,
		       unsigned nparts)
{
	(void)nparts;
	pick(parent, child, filter->filter_arg, number_of(filter) + id);
}

static void pick_ndim(void *parent, void *child, struct starpu_data_filter *filter, unsigned id,
		      unsigned nparts)
{
	(void)nparts;
	struct layout layout = slice(parent, filter->filter_arg, number_of(filter) + id);
	write_child(&layout, STARPU_NDIM_INTERFACE_ID, child);
}

static void pick_element(void *parent, void *child, struct starpu_data_filter *filter, unsigned id,
			 unsigned nparts)
{
	(void)nparts;
	const uint32_t *first = filter->filter_arg_ptr;
	struct layout layout = read_parent(parent, 0);
	for (unsigned d = 0; d < layout.rank; d++)
		narrow(&layout, d, (size_t)first[d] + (d ? 0 : id), 1);
	layout.rank = 0;
	write_child(&layout, STARPU_VARIABLE_INTERFACE_ID, child);
}

static struct starpu_data_interface_ops *variable_ops(struct starpu_data_filter *filter, unsigned id)
{
	(void)filter;
	(void)id;
	return &starpu_interface_variable_ops;
}

static struct starpu_data_interface_ops *vector_ops(struct starpu_data_filter *filter, unsigned id)
{
	(void)filter;
	(void)id;
	return &starpu_interface_vector_ops;
}

static struct starpu_data_interface_ops *matrix_ops(struct starpu_data_filter *filter, unsigned id)
{
	(void)filter;
	(void)id;
	return &starpu_interface_matrix_ops;
}

static struct starpu_data_interface_ops *block_ops(struct starpu_data_filter *filter, unsigned id)
{
	(void)filter;
	(void)id;
	return &starpu_interface_block_ops;
}

static struct starpu_data_interface_ops *tensor_ops(struct starpu_data_filter *filter, unsigned id)
{
	(void)filter;
	(void)id;
	return &starpu_interface_tensor_ops;
}

orrery_filter_function starpu_vector_filter_block SAME_AS(cut_x);
orrery_filter_function starpu_matrix_filter_block SAME_AS(cut_x);
orrery_filter_function starpu_block_filter_block SAME_AS(cut_x);
orrery_filter_function starpu_tensor_filter_block SAME_AS(cut_x);
orrery_filter_function starpu_matrix_filter_vertical_block SAME_AS(cut_y);
orrery_filter_function starpu_block_filter_vertical_block SAME_AS(cut_y);
orrery_filter_function starpu_tensor_filter_vertical_block SAME_AS(cut_y);
orrery_filter_function starpu_block_filter_depth_block SAME_AS(cut_z);
orrery_filter_function starpu_tensor_filter_depth_block SAME_AS(cut_z);
orrery_filter_function starpu_tensor_filter_time_block SAME_AS(cut_t);
orrery_filter_function starpu_ndim_filter_block SAME_AS(cut_ndim);

orrery_filter_function starpu_vector_filter_block_shadow SAME_AS(shadow_x);
orrery_filter_function starpu_matrix_filter_block_shadow SAME_AS(shadow_x);
orrery_filter_function starpu_block_filter_block_shadow SAME_AS(shadow_x);
orrery_filter_function starpu_tensor_filter_block_shadow SAME_AS(shadow_x);
orrery_filter_function starpu_matrix_filter_vertical_block_shadow SAME_AS(shadow_y);
orrery_filter_function starpu_block_filter_vertical_block_shadow SAME_AS(shadow_y);
orrery_filter_function starpu_tensor_filter_vertical_block_shadow SAME_AS(shadow_y);
orrery_filter_function starpu_block_filter_depth_block_shadow SAME_AS(shadow_z);
orrery_filter_function starpu_tensor_filter_depth_block_shadow SAME_AS(shadow_z);
orrery_filter_function starpu_tensor_filter_time_block_shadow SAME_AS(shadow_t);
orrery_filter_function starpu_ndim_filter_block_shadow SAME_AS(shadow_ndim);

orrery_filter_function starpu_ndim_filter_to_variable SAME_AS(cut_to_fixed);
orrery_filter_function starpu_ndim_filter_to_vector SAME_AS(cut_to_fixed);
orrery_filter_function starpu_ndim_filter_to_matrix SAME_AS(cut_to_fixed);
orrery_filter_function starpu_ndim_filter_to_block SAME_AS(cut_to_fixed);
orrery_filter_function starpu_ndim_filter_to_tensor SAME_AS(cut_to_fixed);

orrery_filter_function starpu_vector_filter_pick_variable SAME_AS(pick_x);
orrery_filter_function starpu_ndim_filter_1d_pick_variable SAME_AS(pick_x);
orrery_filter_function starpu_matrix_filter_pick_vector_y SAME_AS(pick_y);
orrery_filter_function starpu_block_filter_pick_matrix_y SAME_AS(pick_y);
orrery_filter_function starpu_tensor_filter_pick_block_y SAME_AS(pick_y);
orrery_filter_function starpu_block_filter_pick_matrix_z SAME_AS(pick_z);
orrery_filter_function starpu_tensor_filter_pick_block_z SAME_AS(pick_z);
orrery_filter_function starpu_tensor_filter_pick_block_t SAME_AS(pick_t);
orrery_filter_function starpu_ndim_filter_2d_pick_vector SAME_AS(pick_fixed);
orrery_filter_function starpu_ndim_filter_3d_pick_matrix SAME_AS(pick_fixed);
orrery_filter_function starpu_ndim_filter_4d_pick_block SAME_AS(pick_fixed);
orrery_filter_function starpu_ndim_filter_5d_pick_tensor SAME_AS(pick_fixed);
orrery_filter_function starpu_ndim_filter_pick_ndim SAME_AS(pick_ndim);

orrery_filter_function starpu_matrix_filter_pick_variable SAME_AS(pick_element);
orrery_filter_function starpu_block_filter_pick_variable SAME_AS(pick_element);
orrery_filter_function starpu_tensor_filter_pick_variable SAME_AS(pick_element);
orrery_filter_function starpu_ndim_filter_pick_variable SAME_AS(pick_element);

orrery_child_ops_function starpu_vector_filter_pick_variable_child_ops SAME_AS(variable_ops);
orrery_child_ops_function starpu_matrix_filter_pick_variable_child_ops SAME_AS(variable_ops);
orrery_child_ops_function starpu_block_filter_pick_variable_child_ops SAME_AS(variable_ops);
orrery_child_ops_function starpu_tensor_filter_pick_variable_child_ops SAME_AS(variable_ops);
orrery_child_ops_function starpu_ndim_filter_pick_variable_child_ops SAME_AS(variable_ops);
orrery_child_ops_function starpu_ndim_filter_to_variable_child_ops SAME_AS(variable_ops);
orrery_child_ops_function starpu_matrix_filter_pick_vector_child_ops SAME_AS(vector_ops);
orrery_child_ops_function starpu_ndim_filter_pick_vector_child_ops SAME_AS(vector_ops);
orrery_child_ops_function starpu_ndim_filter_to_vector_child_ops SAME_AS(vector_ops);
orrery_child_ops_function starpu_block_filter_pick_matrix_child_ops SAME_AS(matrix_ops);
orrery_child_ops_function starpu_ndim_filter_pick_matrix_child_ops SAME_AS(matrix_ops);
orrery_child_ops_function starpu_ndim_filter_to_matrix_child_ops SAME_AS(matrix_ops);
orrery_child_ops_function starpu_bcsr_filter_canonical_block_child_ops SAME_AS(matrix_ops);
orrery_child_ops_function starpu_tensor_filter_pick_block_child_ops SAME_AS(block_ops);
orrery_child_ops_function starpu_ndim_filter_pick_block_child_ops SAME_AS(block_ops);
orrery_child_ops_function starpu_ndim_filter_to_block_child_ops SAME_AS(block_ops);
orrery_child_ops_function starpu_ndim_filter_pick_tensor_child_ops SAME_AS(tensor_ops);
orrery_child_ops_function starpu_ndim_filter_to_tensor_child_ops SAME_AS(tensor_ops);
