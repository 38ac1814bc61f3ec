/* The one strided layout behind variables, vectors, matrices, blocks, tensors and n-dimensional arrays.
 *
 * The public interface structs differ only in how they spell it. Code reads a struct into a layout, works on
 * that, and writes it back, so that each operation on dense data exists once. */
#ifndef ORRERY_DATA_LAYOUT_H
#define ORRERY_DATA_LAYOUT_H

#include <stdbool.h>

#include <starpu_data_interfaces.h>

/* Where a replica starts. `base` is an address or, on OpenCL and disk nodes, an object. */
struct origin {
	uintptr_t ptr; /* base + offset, or 0 where `base` is an object */
	uintptr_t base;
	size_t offset;
};

/* Element (i0, i1...) is i0 * stride[0] + i1 * stride[1]... elements after the start. */
struct layout {
	struct origin origin;
	size_t elemsize;
	/* The bytes that a replica must have room for, where that is more than its size. */
	size_t capacity;
	unsigned rank;
	uint32_t length[ORRERY_MAX_NDIM];
	uint32_t stride[ORRERY_MAX_NDIM];
};

/* Bytes to copy: `run` adjacent ones, repeated along each of `rank` loops, the innermost first. */
struct runs {
	size_t run;
	unsigned rank;
	struct run_loop {
		size_t count;
		size_t from_step;
		size_t to_step;
	} loop[ORRERY_MAX_NDIM];
};

/* The two ends of a copy, and the `async_data` of the copy method. */
struct route {
	struct origin from;
	struct origin to;
	unsigned from_node;
	unsigned to_node;
	void *async;
};

/* Whether interfaces of this type are strided. Void data counts, as a variable of no bytes. */
bool layout_is_dense(enum starpu_data_interface_id id);
/* Reads any dense interface. */
void layout_read(struct layout *layout, const void *replica);
/* Only the rank, lengths and element size, which may be read while the replica is being allocated or freed.
 */
void layout_read_shape(struct layout *layout, const void *replica);
/* Writes an interface of type `id`, which must have the layout's rank. An ndim interface gets its arrays
 * allocated if it has none. */
void layout_write(const struct layout *layout, enum starpu_data_interface_id id, void *replica);
/* The type of a dense interface. */
enum starpu_data_interface_id layout_type(const void *replica);

/* The bytes of the elements alone, and those from the first element to the end of the last. */
size_t layout_size(const struct layout *layout);
size_t layout_span(const struct layout *layout);
/* Sets the strides that leave no gaps. */
void layout_compact(struct layout *layout);
/* Ends the process, naming `call`, if sizes overflow or, with `check_strides`, if elements overlap. */
void layout_check(const struct layout *layout, bool check_strides, const char *call);

/* The origin at the start of `memory`, which is as starpu_malloc_on_node() returns it for `node`. */
struct origin origin_on_node(uintptr_t memory, unsigned node);
/* Moves an origin forward, if it has memory. */
void origin_advance(struct origin *origin, size_t bytes);

/* Adds an outer loop, merged into what is there if it continues that without a gap. */
void runs_repeat(struct runs *runs, struct run_loop next);
/* The fewest runs that copy between two layouts of one shape. With one layout twice, they describe it. */
void layout_runs(struct runs *runs, const struct layout *from, const struct layout *to);
/* Both return as starpu_interface_copy() does. */
int runs_copy(const struct runs *runs, const struct route *route);
int layout_copy(const struct layout *from, unsigned from_node, const struct layout *to, unsigned to_node,
		void *async);
/* The result of two copies together: an error if either failed, else -EAGAIN if either is only enqueued. */
int copy_status_merge(int first, int second);

/* For pack_data: allocates `*buffer` unless `buffer` is NULL. Returns 0 or -ENOMEM. */
int pack_buffer_allocate(void **buffer, unsigned node, size_t size);
/* For unpack_data: frees such a buffer, and returns `status`. */
int pack_buffer_release(int status, void *buffer, unsigned node, size_t size);

#endif
