#include "data/window.h"

/* Splits an index into coordinates. No stride is less than the span of the dimensions below it. */
static bool find_start(struct window *window, const struct layout *parent, size_t index)
{
	for (unsigned d = parent->rank; d-- > 0;) {
		size_t coordinate = parent->length[d] > 1 ? index / parent->stride[d] : 0;
		if (coordinate >= parent->length[d])
			return false;
		window->start[d] = (uint32_t)coordinate;
		window->length[d] = 1;
		index -= coordinate * parent->stride[d];
	}
	return index == 0;
}

static bool find_dimensions(struct window *window, const struct layout *parent, const struct layout *child)
{
	unsigned d = 0;
	for (unsigned own = 0; own < child->rank; own++, d++) {
		while (d < parent->rank && (parent->stride[d] != child->stride[own] ||
					    child->length[own] > parent->length[d] - window->start[d]))
			d++;
		if (d == parent->rank)
			return false;
		window->dimension[own] = (uint8_t)d;
		window->length[d] = child->length[own];
	}
	return true;
}

bool window_find(struct window *window, const void *parent, const void *child)
{
	struct layout whole;
	struct layout part;
	layout_read(&whole, parent);
	layout_read(&part, child);
	*window = (struct window){0};
	if (whole.rank > WINDOW_RANK || whole.elemsize != part.elemsize || !layout_size(&whole) ||
	    !layout_size(&part))
		return false;
	size_t offset = whole.origin.ptr ? part.origin.ptr - whole.origin.ptr
					 : part.origin.offset - whole.origin.offset;
	if (offset % whole.elemsize || !find_start(window, &whole, offset / whole.elemsize) ||
	    !find_dimensions(window, &whole, &part))
		return false;
	/* Only ndim can say that elements are not adjacent in x, which they may cease to be on another node.
	 */
	return window->dimension[0] == 0 || layout_type(child) == STARPU_NDIM_INTERFACE_ID;
}

void window_apply(const struct window *window, const void *parent, void *child)
{
	struct layout whole;
	struct layout part;
	layout_read(&whole, parent);
	layout_read(&part, child);
	part.origin = whole.origin;
	for (unsigned d = 0; d < whole.rank; d++)
		origin_advance(&part.origin, (size_t)window->start[d] * whole.stride[d] * whole.elemsize);
	for (unsigned d = 0; d < part.rank; d++)
		part.stride[d] = whole.stride[window->dimension[d]];
	layout_write(&part, layout_type(child), child);
}

static bool cover_along(const struct window *windows, unsigned count, const struct layout *whole,
			unsigned along)
{
	uint32_t reached = 0;
	for (const struct window *window = windows; window < windows + count; window++) {
		for (unsigned d = 0; d < whole->rank; d++)
			if (d != along && window->length[d] != whole->length[d])
				return false;
		if (window->start[along] > reached)
			return false;
		reached = window->start[along] + window->length[along];
	}
	return reached == whole->length[along];
}

bool windows_cover(const struct window *windows, unsigned count, const void *parent)
{
	struct layout whole;
	layout_read(&whole, parent);
	for (unsigned along = 0; along < whole.rank; along++)
		if (cover_along(windows, count, &whole, along))
			return true;
	return false;
}
