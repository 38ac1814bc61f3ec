/* Translates between the public dense interfaces and the strided layout, and measures layouts. */
#include "data/layout.h"

#include <stdlib.h>
#include <string.h>

#include <starpu_worker.h>

#include "base/error.h"

/* How every dense interface starts. */
struct __attribute__((may_alias)) dense_head {
	enum starpu_data_interface_id id;
	struct origin origin;
};

/* Where a type of fixed rank keeps its other fields, as offsets; 0 for a field that it lacks. */
struct spelling {
	uint8_t rank;
	uint8_t elemsize;
	uint8_t capacity;
	uint8_t lengths; /* `rank` of them, followed by the strides of all dimensions but the first */
};

static const struct spelling spellings[STARPU_MAX_INTERFACE_ID] = {
	[STARPU_VOID_INTERFACE_ID] = {.elemsize = offsetof(struct starpu_variable_interface, elemsize)},
	[STARPU_VARIABLE_INTERFACE_ID] = {.elemsize = offsetof(struct starpu_variable_interface, elemsize)},
	[STARPU_VECTOR_INTERFACE_ID] = {.rank = 1,
					.elemsize = offsetof(struct starpu_vector_interface, elemsize),
					.capacity = offsetof(struct starpu_vector_interface, allocsize),
					.lengths = offsetof(struct starpu_vector_interface, nx)},
	[STARPU_MATRIX_INTERFACE_ID] = {.rank = 2,
					.elemsize = offsetof(struct starpu_matrix_interface, elemsize),
					.capacity = offsetof(struct starpu_matrix_interface, allocsize),
					.lengths = offsetof(struct starpu_matrix_interface, nx)},
	[STARPU_BLOCK_INTERFACE_ID] = {.rank = 3,
				       .elemsize = offsetof(struct starpu_block_interface, elemsize),
				       .lengths = offsetof(struct starpu_block_interface, nx)},
	[STARPU_TENSOR_INTERFACE_ID] = {.rank = 4,
					.elemsize = offsetof(struct starpu_tensor_interface, elemsize),
					.lengths = offsetof(struct starpu_tensor_interface, nx)},
};

bool layout_is_dense(enum starpu_data_interface_id id)
{
	return id == STARPU_NDIM_INTERFACE_ID ||
	       (id >= 0 && id < STARPU_MAX_INTERFACE_ID && spellings[id].elemsize);
}

enum starpu_data_interface_id layout_type(const void *replica)
{
	return ((const struct dense_head *)replica)->id;
}

void layout_read_shape(struct layout *layout, const void *replica)
{
	const struct starpu_ndim_interface *array = replica;
	const char *fields = replica;
	bool ndim = layout_type(replica) == STARPU_NDIM_INTERFACE_ID;
	const struct spelling *spelling = ndim ? NULL : &spellings[layout_type(replica)];
	const uint32_t *lengths = ndim ? array->nn : (const uint32_t *)(fields + spelling->lengths);
	layout->elemsize = ndim ? array->elemsize : *(const size_t *)(fields + spelling->elemsize);
	layout->rank = ndim ? (unsigned)array->ndim : spelling->rank;
	for (unsigned d = 0; d < layout->rank; d++)
		layout->length[d] = lengths[d];
}

void layout_read(struct layout *layout, const void *replica)
{
	const struct dense_head *head = replica;
	layout_read_shape(layout, replica);
	layout->origin = head->origin;
	if (head->id == STARPU_NDIM_INTERFACE_ID) {
		const struct starpu_ndim_interface *array = replica;
		layout->capacity = array->allocsize;
		for (unsigned d = 0; d < layout->rank; d++)
			layout->stride[d] = array->ldn[d];
		return;
	}
	const struct spelling *spelling = &spellings[head->id];
	const char *fields = replica;
	const uint32_t *numbers = (const uint32_t *)(fields + spelling->lengths);
	layout->capacity = spelling->capacity ? *(const size_t *)(fields + spelling->capacity) : 0;
	for (unsigned d = 0; d < layout->rank; d++)
		layout->stride[d] = d ? numbers[layout->rank + d - 1] : 1;
}

/* Other threads may be reading the shape, so what stays the same is not stored. */
static void update(void *field, const void *value, size_t size)
{
	if (memcmp(field, value, size) != 0)
		memcpy(field, value, size);
}

static void write_ndim(const struct layout *layout, struct starpu_ndim_interface *array)
{
	if (!array->nn) {
		/* One more than needed, so that an array of no dimensions is not taken for a failure. */
		array->nn = or_die(calloc(layout->rank + 1, sizeof *array->nn));
		array->ldn = or_die(calloc(layout->rank + 1, sizeof *array->ldn));
	}
	update(&array->elemsize, &layout->elemsize, sizeof array->elemsize);
	array->allocsize = layout->capacity;
	update(&array->ndim, &(size_t){layout->rank}, sizeof array->ndim);
	update(array->nn, layout->length, layout->rank * sizeof *array->nn);
	memcpy(array->ldn, layout->stride, layout->rank * sizeof *array->ldn);
}

void layout_write(const struct layout *layout, enum starpu_data_interface_id id, void *replica)
{
	struct dense_head *head = replica;
	update(&head->id, &id, sizeof id);
	head->origin = layout->origin;
	/* OpenCL codelets take a variable's buffer from its pointer. */
	if (id == STARPU_VARIABLE_INTERFACE_ID && !head->origin.ptr && !head->origin.offset)
		head->origin.ptr = head->origin.base;
	if (id == STARPU_NDIM_INTERFACE_ID) {
		write_ndim(layout, replica);
		return;
	}
	const struct spelling *spelling = &spellings[id];
	char *fields = replica;
	uint32_t *numbers = (uint32_t *)(fields + spelling->lengths);
	update(fields + spelling->elemsize, &layout->elemsize, sizeof layout->elemsize);
	if (spelling->capacity)
		*(size_t *)(fields + spelling->capacity) = layout->capacity;
	for (unsigned d = 0; d < layout->rank; d++) {
		update(&numbers[d], &layout->length[d], sizeof *numbers);
		if (d)
			numbers[layout->rank + d - 1] = layout->stride[d];
	}
}

size_t layout_size(const struct layout *layout)
{
	size_t size = layout->elemsize;
	for (unsigned d = 0; d < layout->rank; d++)
		size *= layout->length[d];
	return size;
}

size_t layout_span(const struct layout *layout)
{
	size_t last = 0;
	for (unsigned d = 0; d < layout->rank; d++)
		last += (size_t)(layout->length[d] - 1) * layout->stride[d];
	return layout_size(layout) ? (last + 1) * layout->elemsize : 0;
}

void layout_compact(struct layout *layout)
{
	uint32_t stride = 1;
	for (unsigned d = 0; d < layout->rank; d++) {
		layout->stride[d] = stride;
		stride *= layout->length[d];
	}
}

void layout_check(const struct layout *layout, bool check_strides, const char *call)
{
	for (unsigned d = 0; d < layout->rank; d++)
		if (layout->length[d] == 0)
			return;

	/* Elements from the first to the last, over the dimensions so far. It stays below 2^64 because each
	 * dimension that adds to it has a 32-bit stride that is no smaller. */
	uint64_t span = 1;
	for (unsigned d = 0; d < layout->rank; d++) {
		if (layout->length[d] == 1)
			continue;
		if (span > UINT32_MAX)
			fatal("%s: the stride of dimension %u does not fit in 32 bits", call, d);
		uint64_t stride = check_strides ? layout->stride[d] : span;
		if (stride < span)
			fatal("%s: the leading dimension %u is less than the %u elements that it must step "
			      "over",
			      call, (unsigned)stride, (unsigned)span);
		span += (layout->length[d] - 1) * stride;
	}
	ssize_t bytes;
	if (__builtin_mul_overflow(span, layout->elemsize, &bytes))
		fatal("%s: the size overflows: %ju elements of %zu bytes", call, (uintmax_t)span,
		      layout->elemsize);
}

struct origin origin_on_node(uintptr_t memory, unsigned node)
{
	enum starpu_node_kind kind = node == 0 ? STARPU_CPU_RAM : starpu_node_get_kind(node);
	bool is_object = kind == STARPU_OPENCL_RAM || kind == STARPU_DISK_RAM;
	return (struct origin){.ptr = is_object ? 0 : memory, .base = memory};
}

void origin_advance(struct origin *origin, size_t bytes)
{
	if (origin->ptr)
		origin->ptr += bytes;
	if (origin->base)
		origin->offset += bytes;
}
