/* Copies strided data in as few calls to the drivers as its gaps allow. */
#include <errno.h>

#include "data/layout.h"

void runs_repeat(struct runs *runs, struct run_loop next)
{
	struct run_loop *last = runs->rank ? &runs->loop[runs->rank - 1] : NULL;
	if (next.count == 1)
		return;
	if (next.count == 0 || (!last && next.from_step == runs->run && next.to_step == runs->run))
		runs->run *= next.count;
	else if (last && next.from_step == last->count * last->from_step &&
		 next.to_step == last->count * last->to_step)
		last->count *= next.count;
	else
		runs->loop[runs->rank++] = next;
}

void layout_runs(struct runs *runs, const struct layout *from, const struct layout *to)
{
	size_t elemsize = from->elemsize;
	runs->run = elemsize;
	runs->rank = 0;
	for (unsigned d = 0; d < from->rank; d++)
		runs_repeat(runs, (struct run_loop){from->length[d], from->stride[d] * elemsize,
						    to->stride[d] * elemsize});
}

int copy_status_merge(int first, int second)
{
	return first == 0 || (first == -EAGAIN && second != 0) ? second : first;
}

/* Copies the innermost loop, from and to the given offsets. */
static int copy_plane(const struct runs *runs, const struct route *route, size_t from, size_t to)
{
	if (runs->rank == 0)
		return starpu_interface_copy(route->from.base, from, route->from_node, route->to.base, to,
					     route->to_node, runs->run, route->async);
	const struct run_loop *loop = &runs->loop[0];
	return starpu_interface_copy2d(route->from.base, from, route->from_node, route->to.base, to,
				       route->to_node, runs->run, loop->count, loop->from_step, loop->to_step,
				       route->async);
}

int runs_copy(const struct runs *runs, const struct route *route)
{
	size_t planes = runs->run ? 1 : 0;
	for (unsigned d = 1; d < runs->rank; d++)
		planes *= runs->loop[d].count;

	int status = 0;
	for (size_t plane = 0; plane < planes && (status == 0 || status == -EAGAIN); plane++) {
		size_t from = route->from.offset;
		size_t to = route->to.offset;
		size_t rest = plane;
		for (unsigned d = 1; d < runs->rank; d++) {
			const struct run_loop *loop = &runs->loop[d];
			from += rest % loop->count * loop->from_step;
			to += rest % loop->count * loop->to_step;
			rest /= loop->count;
		}
		status = copy_status_merge(status, copy_plane(runs, route, from, to));
	}
	return status;
}

/* Programs may point an interface elsewhere by setting `ptr` alone, so `ptr` counts where there is one. */
static struct origin effective(struct origin origin)
{
	if (origin.ptr && origin.ptr != origin.base + origin.offset)
		return (struct origin){.ptr = origin.ptr, .base = origin.ptr};
	return origin;
}

int layout_copy(const struct layout *from, unsigned from_node, const struct layout *to, unsigned to_node,
		void *async)
{
	struct runs runs;
	layout_runs(&runs, from, to);
	return runs_copy(&runs, &(struct route){effective(from->origin), effective(to->origin), from_node,
						to_node, async});
}
