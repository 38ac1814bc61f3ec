/* The sort's kernels, for OpenCL and CUDA. A tile is ITEMS keys for each of a group's GROUP work-items; both are
 * powers of two. A group merges SPAN tiles, so that their searches in global memory overlap. */
#ifndef __CUDACC__
#define SHARED __local
#define FUNCTION static
#endif

#define TILE (GROUP * ITEMS)
/* Keeps the work-items' runs of keys in different banks of local memory. */
#define SKEWED(index) ((index) + (index) / 32)

/* LANES neighbouring work-items exchange keys by shuffles. A sub-group may be any of the work-items, so they are
 * numbered through it. */
#if defined(__CUDACC__)
#define LANES 32
#define SHUFFLE(key, mask) __shfl_xor_sync(~0U, key, mask)
#elif defined(cl_nv_pragma_unroll) && GROUP >= 32
#define LANES 32
#define SHUFFLE shuffle_in_warp
FUNCTION uint shuffle_in_warp(uint key, uint mask)
{
	uint other;
	asm volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=r"(other) : "r"(key), "r"(mask));
	return other;
}
#elif defined(cl_intel_subgroups) || (defined(cl_khr_subgroup_shuffle) && __OPENCL_C_VERSION__ >= 200)
#define LANES (GROUP % get_max_sub_group_size() ? 1 : get_max_sub_group_size())
#define RANK (LANES > 1 ? get_sub_group_id() * LANES + get_sub_group_local_id() : get_local_id(0))
#if defined(cl_khr_subgroup_shuffle) && __OPENCL_C_VERSION__ >= 200
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define SHUFFLE sub_group_shuffle_xor
#else
#define SHUFFLE intel_sub_group_shuffle_xor
#endif
#else
#define LANES 1
#define SHUFFLE(key, mask) (key)
#endif
#ifndef RANK
#define RANK get_local_id(0)
#endif

/* The steps of a bitonic merge within one work-item's keys, which start at `first` in the tile. */
FUNCTION void merge_in_registers(uint *keys, uint first, uint run)
{
#pragma unroll
	for (uint stride = ITEMS / 2; stride > 0; stride /= 2)
#pragma unroll
		for (uint i = 0; i < ITEMS; i++)
			if (stride < run && !(i & stride)) {
				bool rising = !((first + i) & run);
				uint low = min(keys[i], keys[i + stride]);
				uint high = max(keys[i], keys[i + stride]);
				keys[i] = rising ? low : high;
				keys[i + stride] = rising ? high : low;
			}
}

FUNCTION uint kept_key(uint own, uint other, uint rank, uint distance, uint run)
{
	return !(rank & distance) == !(rank * ITEMS & run) ? min(own, other) : max(own, other);
}

/* Each work-item holds consecutive keys. They go through local memory, so that the stores coalesce. */
FUNCTION void store_tile(__global uint *out, uint count, __local uint *tile, const uint *keys, uint rank)
{
	barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
	for (uint i = 0; i < ITEMS; i++)
		tile[SKEWED(rank * ITEMS + i)] = keys[i];
	barrier(CLK_LOCAL_MEM_FENCE);
	for (uint i = rank; i < count; i += GROUP)
		out[i] = tile[SKEWED(i)];
}

/* Sorts each tile. `in` and `out` may be the same. */
__kernel void sort_tiles(__global const uint *in, ulong in_offset, __global uint *out, ulong out_offset, uint count)
{
	SHARED uint tile[SKEWED(TILE)];
	uint keys[ITEMS];
	uint rank = RANK;
	uint first = get_group_id(0) * TILE;
	uint length = min(count - first, (uint)TILE);
#pragma unroll
	for (uint i = 0; i < ITEMS; i++)
		keys[i] = i * GROUP + rank < length ? in[in_offset + first + i * GROUP + rank] : ~0U;

	for (uint run = 2; run <= TILE; run *= 2) {
		uint distance = run / (2 * ITEMS);
		for (; distance >= LANES; distance /= 2) {
#pragma unroll
			for (uint i = 0; i < ITEMS; i++)
				tile[i * GROUP + rank] = keys[i];
			barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
			for (uint i = 0; i < ITEMS; i++)
				keys[i] = kept_key(keys[i], tile[i * GROUP + (rank ^ distance)], rank, distance, run);
			barrier(CLK_LOCAL_MEM_FENCE);
		}
		for (; distance > 0; distance /= 2)
#pragma unroll
			for (uint i = 0; i < ITEMS; i++)
				keys[i] = kept_key(keys[i], SHUFFLE(keys[i], distance), rank, distance, run);
		merge_in_registers(keys, rank * ITEMS, run);
	}
	store_tile(out + out_offset + first, length, tile, keys, rank);
}

/* Two sorted runs, and a place in their merge. */
struct pair {
	uint a, a_count, b, b_count, place;
};

/* With a width, `a` and `b` are one array of runs that long, merged two by two. */
FUNCTION struct pair pair_at(uint place, uint a_count, uint b_count, uint width)
{
	struct pair pair = {0, a_count, 0, b_count, place};
	if (width) {
		pair.a = place & ~(2 * width - 1);
		pair.a_count = min(width, a_count - pair.a);
		pair.b = pair.a + pair.a_count;
		pair.b_count = min(width, a_count - pair.b);
		pair.place = place - pair.a;
	}
	return pair;
}

/* Sets `from_a` to how many of the merge's first `place` keys are from a. It is a macro because OpenCL C 1.2 has no
 * pointer to both global and local memory. */
#define SPLIT(from_a, a, a_count, b, b_count, place)                                                         \
	from_a = max(place, b_count) - (b_count);                                                            \
	for (uint high = min(place, a_count); from_a < high;) {                                              \
		uint middle = (from_a + high) / 2;                                                           \
		if ((a)[middle] <= (b)[(place)-1 - middle])                                                  \
			from_a = middle + 1;                                                                 \
		else                                                                                         \
			high = middle;                                                                       \
	}

/* `tile` holds `length` keys: a run of `a_count`, and then another. */
FUNCTION void merge_in_tile(uint *keys, __local const uint *tile, uint a_count, uint length, uint rank)
{
	uint place = min(rank * ITEMS, length);
	uint i;
	SPLIT(i, tile, a_count, tile + a_count, length - a_count, place)
	uint j = a_count + place - i;
	uint left = tile[i];
	uint right = tile[j];
#pragma unroll
	for (uint k = 0; k < ITEMS; k++) {
		bool from_a = j >= length || (i < a_count && left <= right);
		keys[k] = from_a ? left : right;
		i += from_a;
		j += !from_a;
		uint next = tile[min(from_a ? i : j, length)];
		left = from_a ? next : left;
		right = from_a ? right : next;
	}
}

/* Writes `count` keys of the merge, from its `first`. */
__kernel void merge_runs(__global const uint *a, ulong a_offset, uint a_count, __global const uint *b,
			 ulong b_offset, uint b_count, __global uint *out, ulong out_offset, uint first, uint count,
			 uint width)
{
	SHARED uint tile[SKEWED(TILE) + 1];
	SHARED uint splits[2 * SPAN];
	uint rank = get_local_id(0);
	uint start = get_group_id(0) * SPAN * TILE;
	a += a_offset;
	b += b_offset;
	for (uint end = rank; end < 2 * SPAN && start + end / 2 * TILE < count; end += GROUP) {
		uint at = start + end / 2 * TILE;
		struct pair pair = pair_at(first + at, a_count, b_count, width);
		uint place = pair.place + end % 2 * min(count - at, (uint)TILE);
		uint split;
		SPLIT(split, a + pair.a, pair.a_count, b + pair.b, pair.b_count, place)
		splits[end] = split;
	}
	for (uint t = 0; t < SPAN && start + t * TILE < count; t++) {
		barrier(CLK_LOCAL_MEM_FENCE);
		uint at = start + t * TILE;
		uint length = min(count - at, (uint)TILE);
		struct pair pair = pair_at(first + at, a_count, b_count, width);
		uint from_a = splits[2 * t + 1] - splits[2 * t];
		uint a_start = pair.a + splits[2 * t];
		uint b_start = pair.b + pair.place - splits[2 * t];
		uint keys[ITEMS];
#pragma unroll
		for (uint k = 0; k < ITEMS; k++) {
			uint i = k * GROUP + rank;
			keys[k] = i < from_a ? a[a_start + i] : i < length ? b[b_start + i - from_a] : 0;
		}
#pragma unroll
		for (uint k = 0; k < ITEMS; k++)
			tile[k * GROUP + rank] = keys[k];
		barrier(CLK_LOCAL_MEM_FENCE);
		merge_in_tile(keys, tile, from_a, length, rank);
		store_tile(out + out_offset + at, length, tile, keys, rank);
	}
}
