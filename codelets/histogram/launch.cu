#include "codelets/histogram/launch.h"

#include "codelets/portable.h"

#include "codelets/dialect.cuh"
#define GROUP USUAL_GROUP
#define LOADS HISTOGRAM_LOADS
#include "codelets/histogram/kernels.cl"

void histogram_launch_count(const uint8_t *bytes, size_t size, uint64_t *counts)
{
	size_t groups = groups_for(size, GROUP * HISTOGRAM_ITEM_BYTES);
	count_bytes<<<groups, GROUP, 0, starpu_cuda_get_local_stream()>>>(bytes, size, counts);
	check_launch();
}

void histogram_launch_clear(uint64_t *counts)
{
	clear_counts<<<1, VALUES, 0, starpu_cuda_get_local_stream()>>>(counts);
	check_launch();
}

void histogram_launch_add(uint64_t *sums, const uint64_t *counts)
{
	add_counts<<<1, VALUES, 0, starpu_cuda_get_local_stream()>>>(sums, counts);
	check_launch();
}
