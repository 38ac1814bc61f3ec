/* The sort's kernels on CUDA. */
#include "codelets/portable.h"
#include "codelets/sort/backend.h"

#include "codelets/dialect.cuh"
#define GROUP ((uint)USUAL_GROUP)
#define ITEMS ((uint)SORT_ITEMS)
#define SPAN ((uint)SORT_SPAN)
#include "codelets/sort/kernels.cl"

void sort_tiles_on_cuda(struct sort_run in, struct sort_run out)
{
	size_t groups = groups_for(in.count, TILE);
	sort_tiles<<<groups, GROUP, 0, starpu_cuda_get_local_stream()>>>(in.data, 0, out.data, 0, in.count);
	check_launch();
}

void sort_merge_on_cuda(const struct sort_merge *merge)
{
	size_t groups = groups_for(merge->out.count, SPAN * TILE);
	merge_runs<<<groups, GROUP, 0, starpu_cuda_get_local_stream()>>>(
		merge->a.data, 0, merge->a.count, merge->b.data, 0, merge->b.count, merge->out.data, 0,
		merge->first, merge->out.count, merge->width);
	check_launch();
}
