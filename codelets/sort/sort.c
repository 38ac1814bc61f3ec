/* The keys are partitioned, and one task sorts each part. The parts then go through Batcher's odd-even
 * network, where a comparison is two tasks: each writes half of the two parts' merge. That sorts parts of
 * equal length, and a shorter last one acts as if it were filled up with the largest key.
 *
 * Each part has a spare of its size, and every merge moves its keys from the one to the other. */
#include "codelets/sort/sort.h"

#include "apps/common/shares.h"
#include "codelets/portable.h"
#include "codelets/sort/backend.h"
#include <errno.h>
#include <stdlib.h>

typedef ORRERY_VECTOR(uint32_t) keys_handle;

struct sort_args {
	bool into_spare;
};
typedef ORRERY_SIGNATURE(struct sort_args, (STARPU_RW, keys_handle, keys),
			 (STARPU_W, keys_handle, spare)) sort_codelet;

struct merge_args {
	bool upper_half;
};
typedef ORRERY_SIGNATURE(struct merge_args, (STARPU_R, keys_handle, low), (STARPU_R, keys_handle, high),
			 (STARPU_W, keys_handle, out)) merge_codelet;

#define RUN_OF(view)                                                                                         \
	((struct sort_run){(uint32_t *)(view).data, (view).dev_handle, (view).offset, (uint32_t)(view).nx})

static void merge_with(void (*merge)(const struct sort_merge *), void *buffers[], void *arg)
{
	ORRERY_OPEN(merge_codelet, call, buffers, arg);
	merge(&(struct sort_merge){RUN_OF(call.low), RUN_OF(call.high), RUN_OF(call.out),
				   .first = call.args->upper_half ? (uint32_t)call.low.nx : 0});
	app_count_task();
}

static void sort_part_on_cpu(void *buffers[], void *arg)
{
	ORRERY_OPEN(sort_codelet, call, buffers, arg);
	sort_on_host(RUN_OF(call.keys), RUN_OF(call.spare), call.args->into_spare);
	app_count_task();
}

static void merge_parts_on_cpu(void *buffers[], void *arg)
{
	merge_with(sort_merge_on_host, buffers, arg);
}

/* The tiles go to the side from which the passes end on the right one. */
__attribute__((unused)) static void sort_by_tiles(void (*sort_tiles)(struct sort_run, struct sort_run),
						  void (*merge)(const struct sort_merge *), uint32_t group,
						  void *buffers[], void *arg)
{
	ORRERY_OPEN(sort_codelet, call, buffers, arg);
	const struct sort_run sides[] = {RUN_OF(call.keys), RUN_OF(call.spare)};
	bool side = call.args->into_spare;
	for (uint32_t width = group * SORT_ITEMS; width < call.keys.nx; width *= 2)
		side = !side;
	sort_tiles(sides[0], sides[side]);
	for (uint32_t width = group * SORT_ITEMS; width < call.keys.nx; width *= 2, side = !side)
		merge(&(struct sort_merge){sides[side], sides[side], sides[!side], .width = width});
	app_count_task();
}

#ifdef HAVE_CUDA
static void sort_part_on_cuda(void *buffers[], void *arg)
{
	sort_by_tiles(sort_tiles_on_cuda, sort_merge_on_cuda, USUAL_GROUP, buffers, arg);
}

static void merge_parts_on_cuda(void *buffers[], void *arg)
{
	merge_with(sort_merge_on_cuda, buffers, arg);
}
#endif

#ifdef HAVE_OPENCL
static const char program[] = ORRERY_PROGRAM("sort", "-DGROUP=256 -DITEMS=8 -DSPAN=4")
#include "codelets/sort/kernels.cl.h"
	;
static struct orrery_constant constants[] = {
	{"GROUP", USUAL_GROUP}, {"ITEMS", SORT_ITEMS}, {"SPAN", SORT_SPAN}, {0}};

static void sort_tiles_on_opencl(struct sort_run in, struct sort_run out)
{
	orrery_launch(
		&(struct orrery_kernel){program, "sort_tiles", ORRERY_RANGE(groups_for(in.count, SORT_ITEMS)),
					ORRERY_RANGE((size_t)constants[0].value), constants,
					.args = {ORRERY_BUFFER(in), ORRERY_OFFSET(in), ORRERY_BUFFER(out),
						 ORRERY_OFFSET(out), ORRERY_VALUE(in.count)}});
}

static void sort_merge_on_opencl(const struct sort_merge *merge)
{
	orrery_launch(&(struct orrery_kernel){
		program, "merge_runs", ORRERY_RANGE(groups_for(merge->out.count, SORT_SPAN * SORT_ITEMS)),
		ORRERY_RANGE((size_t)constants[0].value), constants,
		.args = {ORRERY_BUFFER(merge->a), ORRERY_OFFSET(merge->a), ORRERY_VALUE(merge->a.count),
			 ORRERY_BUFFER(merge->b), ORRERY_OFFSET(merge->b), ORRERY_VALUE(merge->b.count),
			 ORRERY_BUFFER(merge->out), ORRERY_OFFSET(merge->out), ORRERY_VALUE(merge->first),
			 ORRERY_VALUE(merge->out.count), ORRERY_VALUE(merge->width)}});
}

static void sort_part_on_opencl(void *buffers[], void *arg)
{
	sort_by_tiles(sort_tiles_on_opencl, sort_merge_on_opencl, (uint32_t)constants[0].value, buffers, arg);
}

static void merge_parts_on_opencl(void *buffers[], void *arg)
{
	merge_with(sort_merge_on_opencl, buffers, arg);
}
#endif

static sort_codelet sort_part = ORRERY_CODELET(sort_codelet, .name = "sort", .cpu_funcs = {sort_part_on_cpu},
					       ON_CUDA(sort_part_on_cuda) ON_OPENCL(sort_part_on_opencl));
static merge_codelet merge_parts =
	ORRERY_CODELET(merge_codelet, .name = "merge", .cpu_funcs = {merge_parts_on_cpu},
		       ON_CUDA(merge_parts_on_cuda) ON_OPENCL(merge_parts_on_opencl));

struct part {
	keys_handle sides[2]; /* its own place, and its spare */
	bool in_spare;
};

static int move_both(struct part *low, struct part *high)
{
	low->in_spare = !low->in_spare;
	high->in_spare = !high->in_spare;
	return 0;
}

static int merge_both(struct part *low, struct part *high)
{
	int status = 0;
	for (int upper = 0; upper < 2 && !status; upper++) {
		const struct part *target = upper ? high : low;
		status = orrery_submit(&merge_parts, &(struct merge_args){upper},
				       (STARPU_R, low->sides[low->in_spare]),
				       (STARPU_R, high->sides[high->in_spare]),
				       (STARPU_W, target->sides[!target->in_spare]));
	}
	starpu_data_deinitialize_submit(low->sides[low->in_spare].handle);
	starpu_data_deinitialize_submit(high->sides[high->in_spare].handle);
	move_both(low, high);
	return status;
}

static int walk_network(struct part *parts, uint32_t count, int (*compare)(struct part *, struct part *))
{
	int status = 0;
	for (uint32_t run = 1; run < count; run *= 2)
		for (uint32_t gap = run; gap > 0; gap /= 2)
			for (uint32_t i = gap % run; i + gap < count && !status; i++)
				if (!((i - gap % run) & gap) && i / (2 * run) == (i + gap) / (2 * run))
					status = compare(&parts[i], &parts[i + gap]);
	return status;
}

/* A dry run finds where each part must start, if it is to end in its own place. */
static int submit_all(struct part *parts, uint32_t count)
{
	int status = walk_network(parts, count, move_both);
	for (struct part *part = parts; part < parts + count && !status; part++) {
		status = orrery_submit(&sort_part, &(struct sort_args){part->in_spare},
				       (STARPU_RW, part->sides[0]), (STARPU_W, part->sides[1]));
		starpu_data_deinitialize_submit(part->sides[!part->in_spare].handle);
	}
	return status ? status : walk_network(parts, count, merge_both);
}

int sort_keys(uint32_t *keys, uint32_t count, uint32_t most_parts)
{
	if (!count)
		return 0;
	uint32_t length = most_parts ? (uint32_t)groups_for(count, most_parts) : UINT32_MAX;
	if (most_parts > SORT_MAX_PARTS || length > SORT_MAX_PART)
		return -EINVAL;
	uint32_t part_count = (uint32_t)groups_for(count, length);
	uint32_t lengths[SORT_MAX_PARTS];
	struct part *parts = calloc(part_count, sizeof *parts);
	if (!parts)
		return -ENOMEM;
	for (uint32_t i = 0; i < part_count; i++)
		lengths[i] = i + 1 < part_count ? length : count - i * length;

	keys_handle whole;
	orrery_register_vector(&whole, keys, count);
	starpu_data_partition(whole.handle,
			      &(struct starpu_data_filter){.filter_func = starpu_vector_filter_list,
							   .nchildren = part_count,
							   .filter_arg_ptr = lengths});
	for (uint32_t i = 0; i < part_count; i++) {
		parts[i].sides[0] = orrery_child(whole, i);
		orrery_register_vector(&parts[i].sides[1], NULL, lengths[i]);
	}
	int status = submit_all(parts, part_count);
	for (uint32_t i = 0; i < part_count; i++)
		starpu_data_unregister_submit(parts[i].sides[1].handle);
	starpu_data_unpartition(whole.handle, STARPU_MAIN_RAM);
	starpu_data_unregister(whole.handle);
	free(parts);
	return status;
}

void sort_start(void)
{
#ifdef HAVE_OPENCL
	build_with_group(program, constants);
#endif
}

/* A device needs a few parts to overlap its copies. More than that only add merges. */
uint32_t sort_choose_parts(uint32_t count)
{
	enum { PARTS_PER_DEVICE = 8, SHORTEST = 1 << 14, LONGEST = 1 << 27 };
	uint32_t devices = starpu_worker_get_count() - starpu_cpu_worker_get_count();
	uint32_t wanted = devices ? PARTS_PER_DEVICE * devices : starpu_cpu_worker_get_count();
	uint32_t parts = 1;
	while (count / parts > LONGEST ||
	       (parts < wanted && parts < SORT_MAX_PARTS && count / parts >= 2 * SHORTEST))
		parts *= 2;
	return parts;
}
