/* The operations of the dense types, written once over the strided layout. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "data/handle.h"
#include "data/layout.h"

static void read_handle(struct layout *layout, starpu_data_handle_t handle, unsigned node)
{
	layout_read(layout, starpu_data_get_interface_on_node(handle, node));
}

static size_t allocation_size(const struct layout *layout)
{
	size_t size = layout_size(layout);
	return layout->capacity > size ? layout->capacity : size;
}

/* Fills the interfaces on nodes below `nodes` and on the home node. */
static void describe_nodes(starpu_data_handle_t handle, int home_node, const void *description, int nodes)
{
	enum starpu_data_interface_id id = layout_type(description);
	struct layout home;
	layout_read(&home, description);
	if (home_node != 0 || nodes > 1) {
		struct layout elsewhere = home;
		elsewhere.origin = (struct origin){0};
		layout_compact(&elsewhere);
		for (int node = 0; node < nodes; node++)
			layout_write(&elsewhere, id,
				     starpu_data_get_interface_on_node(handle, (unsigned)node));
	}
	if (home_node >= 0)
		layout_write(&home, id, starpu_data_get_interface_on_node(handle, (unsigned)home_node));
}

/* Other nodes get their interfaces when they are first used, as copies of node 0's. */
static void register_flat(starpu_data_handle_t handle, int home_node, void *description)
{
	describe_nodes(handle, home_node, description, 1);
}

static void register_vector(starpu_data_handle_t handle, int home_node, void *description)
{
	register_flat(handle, home_node, description);
	uint32_t slice_base = STARPU_VECTOR_GET_SLICE_BASE(description);
	if (slice_base)
		STARPU_VECTOR_GET_SLICE_BASE(starpu_data_get_interface_on_node(handle, 0)) = slice_base;
}

static void register_ndim(starpu_data_handle_t handle, int home_node, void *description)
{
	describe_nodes(handle, home_node, description, STARPU_MAXNODES);
}

static void unregister_ndim(starpu_data_handle_t handle)
{
	for (unsigned node = 0; node < STARPU_MAXNODES; node++) {
		struct starpu_ndim_interface *array = starpu_data_get_interface_on_node(handle, node);
		free(array->nn);
		free(array->ldn);
		array->nn = NULL;
		array->ldn = NULL;
	}
}

static starpu_ssize_t allocate_dense(void *replica, unsigned node)
{
	struct layout layout;
	layout_read(&layout, replica);
	layout.capacity = allocation_size(&layout);
	uintptr_t memory = layout.capacity ? starpu_malloc_on_node(node, layout.capacity) : 0;
	if (layout.capacity && !memory)
		return -ENOMEM;
	layout.origin = origin_on_node(memory, node);
	layout_compact(&layout);
	layout_write(&layout, layout_type(replica), replica);
	return (starpu_ssize_t)layout.capacity;
}

static void free_dense(void *replica, unsigned node)
{
	struct layout layout;
	layout_read(&layout, replica);
	if (layout.origin.base)
		starpu_free_on_node(node, layout.origin.base, allocation_size(&layout));
	layout.origin = (struct origin){0};
	layout_write(&layout, layout_type(replica), replica);
}

static bool same_shape(const struct layout *a, const struct layout *b)
{
	return a->rank == b->rank && a->elemsize == b->elemsize &&
	       memcmp(a->length, b->length, a->rank * sizeof *a->length) == 0;
}

/* Gives `to`, the layout of `replica`, the lengths of `from`: codelets may resize vectors and matrices. */
static void reshape(struct layout *to, void *replica, const struct layout *from)
{
	if (to->rank != from->rank || to->elemsize != from->elemsize ||
	    layout_size(from) > allocation_size(to))
		fatal("cannot copy %zu bytes in %u dimensions to data with room for %zu bytes in %u",
		      layout_size(from), from->rank, allocation_size(to), to->rank);
	to->capacity = allocation_size(to);
	size_t room = layout_span(to) > to->capacity ? layout_span(to) : to->capacity;
	memcpy(to->length, from->length, from->rank * sizeof *from->length);
	if (to->rank > 2 || (to->rank == 2 && to->stride[1] < to->length[0]) || layout_span(to) > room)
		layout_compact(to);
	layout_write(to, layout_type(replica), replica);
}

static int copy_dense(void *source, unsigned from_node, void *destination, unsigned to_node, void *async)
{
	struct layout from;
	struct layout to;
	layout_read(&from, source);
	layout_read(&to, destination);
	if (!same_shape(&from, &to))
		reshape(&to, destination, &from);
	starpu_interface_data_copy(from_node, to_node, layout_size(&from));
	return layout_copy(&from, from_node, &to, to_node, async);
}

static void *dense_pointer(void *replica, unsigned node)
{
	(void)node;
	struct layout layout;
	layout_read(&layout, replica);
	return (void *)layout.origin.ptr;
}

static size_t dense_size(starpu_data_handle_t handle)
{
	struct layout layout;
	layout_read_shape(&layout, starpu_data_get_interface_on_node(handle, 0));
	return layout_size(&layout);
}

static size_t dense_allocation_size(starpu_data_handle_t handle)
{
	struct layout layout;
	data_lock();
	read_handle(&layout, handle, 0);
	data_unlock();
	return allocation_size(&layout);
}

/* Asked for each task that is modelled, so it multiplies where a CRC would loop over bytes. */
static uint32_t dense_footprint(starpu_data_handle_t handle)
{
	const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
	struct layout layout;
	layout_read_shape(&layout, starpu_data_get_interface_on_node(handle, 0));
	uint64_t hash = layout.elemsize * golden_ratio;
	for (unsigned d = 0; d < layout.rank; d++)
		hash = (hash ^ hash >> 32 ^ layout.length[d]) * golden_ratio;
	return (uint32_t)(hash >> 32);
}

static int compare_dense(void *first, void *second)
{
	struct layout a;
	struct layout b;
	layout_read_shape(&a, first);
	layout_read_shape(&b, second);
	return same_shape(&a, &b);
}

/* As in "3x4x8": the lengths, then the size of an element. */
static starpu_ssize_t describe_dense(void *replica, char *text, size_t size)
{
	struct layout layout;
	layout_read(&layout, replica);
	char lengths[ORRERY_MAX_NDIM * sizeof "4294967295x"] = "";
	size_t used = 0;
	for (unsigned d = 0; d < layout.rank; d++)
		used += (size_t)snprintf(lengths + used, sizeof lengths - used, "%ux", layout.length[d]);
	return snprintf(text, size, "%s%zu", lengths, layout.elemsize);
}

/* The layout of the elements of `layout` when they lie with no gaps in `buffer`. */
static struct layout packed(const struct layout *layout, void *buffer, unsigned node)
{
	struct layout result = *layout;
	result.origin = origin_on_node((uintptr_t)buffer, node);
	layout_compact(&result);
	return result;
}

static int pack_dense(starpu_data_handle_t handle, unsigned node, void **buffer, starpu_ssize_t *size)
{
	struct layout from;
	read_handle(&from, handle, node);
	*size = (starpu_ssize_t)layout_size(&from);
	int status = pack_buffer_allocate(buffer, node, layout_size(&from));
	if (status || !buffer)
		return status;
	struct layout to = packed(&from, *buffer, node);
	return layout_copy(&from, node, &to, node, NULL);
}

static int peek_dense(starpu_data_handle_t handle, unsigned node, void *buffer, size_t size)
{
	void *replica = starpu_data_get_interface_on_node(handle, node);
	struct layout to;
	layout_read(&to, replica);
	struct layout from = packed(&to, buffer, node);
	/* A vector takes the length of what it is given. */
	if (layout_type(replica) == STARPU_VECTOR_INTERFACE_ID && size != layout_size(&to) && to.elemsize) {
		from.length[0] = (uint32_t)(size / to.elemsize);
		reshape(&to, replica, &from);
	}
	if (size != layout_size(&to))
		fatal("starpu_data_unpack: given %zu bytes for data of %zu", size, layout_size(&to));
	return layout_copy(&from, node, &to, node, NULL);
}

int pack_buffer_allocate(void **buffer, unsigned node, size_t size)
{
	if (!buffer)
		return 0;
	*buffer = size ? (void *)starpu_malloc_on_node_flags(node, size, 0) : NULL;
	return *buffer || !size ? 0 : -ENOMEM;
}

int pack_buffer_release(int status, void *buffer, unsigned node, size_t size)
{
	if (buffer)
		starpu_free_on_node_flags(node, (uintptr_t)buffer, size, 0);
	return status;
}

static int unpack_dense(starpu_data_handle_t handle, unsigned node, void *buffer, size_t size)
{
	return pack_buffer_release(peek_dense(handle, node, buffer, size), buffer, node, size);
}

static const struct starpu_data_copy_methods dense_copy_methods = {.any_to_any = copy_dense};

#define DENSE_OPS                                                                                            \
	.allocate_data_on_node = allocate_dense, .free_data_on_node = free_dense,                            \
	.copy_methods = &dense_copy_methods, .to_pointer = dense_pointer, .get_size = dense_size,            \
	.get_alloc_size = dense_allocation_size, .footprint = dense_footprint, .compare = compare_dense,     \
	.describe = describe_dense, .pack_data = pack_dense, .peek_data = peek_dense,                        \
	.unpack_data = unpack_dense

struct starpu_data_interface_ops starpu_interface_variable_ops = {
	DENSE_OPS,
	.register_data_handle = register_flat,
	.interfaceid = STARPU_VARIABLE_INTERFACE_ID,
	.interface_size = sizeof(struct starpu_variable_interface),
	.name = "variable",
};

struct starpu_data_interface_ops starpu_interface_vector_ops = {
	DENSE_OPS,
	.register_data_handle = register_vector,
	.interfaceid = STARPU_VECTOR_INTERFACE_ID,
	.interface_size = sizeof(struct starpu_vector_interface),
	.name = "vector",
};

struct starpu_data_interface_ops starpu_interface_matrix_ops = {
	DENSE_OPS,
	.register_data_handle = register_flat,
	.interfaceid = STARPU_MATRIX_INTERFACE_ID,
	.interface_size = sizeof(struct starpu_matrix_interface),
	.name = "matrix",
};

struct starpu_data_interface_ops starpu_interface_block_ops = {
	DENSE_OPS,
	.register_data_handle = register_flat,
	.interfaceid = STARPU_BLOCK_INTERFACE_ID,
	.interface_size = sizeof(struct starpu_block_interface),
	.name = "block",
};

struct starpu_data_interface_ops starpu_interface_tensor_ops = {
	DENSE_OPS,
	.register_data_handle = register_flat,
	.interfaceid = STARPU_TENSOR_INTERFACE_ID,
	.interface_size = sizeof(struct starpu_tensor_interface),
	.name = "tensor",
};

struct starpu_data_interface_ops starpu_interface_ndim_ops = {
	DENSE_OPS,
	.register_data_handle = register_ndim,
	.unregister_data_handle = unregister_ndim,
	.interfaceid = STARPU_NDIM_INTERFACE_ID,
	.interface_size = sizeof(struct starpu_ndim_interface),
	.name = "ndim",
};

/* Void data is a variable of no bytes. */
struct starpu_data_interface_ops starpu_interface_void_ops = {
	DENSE_OPS,
	.register_data_handle = register_flat,
	.interfaceid = STARPU_VOID_INTERFACE_ID,
	.interface_size = sizeof(struct starpu_variable_interface),
	.name = "void",
};
