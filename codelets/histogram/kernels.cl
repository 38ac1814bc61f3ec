/* The histogram's kernels, for OpenCL and CUDA. Each work-group counts a block of GROUP * LOADS * 16 bytes in local
 * memory, and then adds its counts to the task's. */
#ifndef __CUDACC__
#define SHARED __local
#define FUNCTION static
#endif

#define VALUES 256

FUNCTION void count_word(__local uint *tally, uint word)
{
	for (uint shift = 0; shift < 32; shift += 8)
		atomic_inc(&tally[word >> shift & 255]);
}

/* 64-bit atomics are optional in OpenCL, so the carry is added apart. */
FUNCTION void add_atomically(__global ulong *count, uint amount)
{
	__global uint *halves = (__global uint *)count;
	if (amount && atomic_add(&halves[0], amount) > ~amount)
		atomic_inc(&halves[1]);
}

__kernel void count_bytes(__global const uchar *bytes, uint size, __global ulong *counts)
{
	SHARED uint tally[VALUES];
	uint item = get_local_id(0);
	for (uint value = item; value < VALUES; value += GROUP)
		tally[value] = 0;
	barrier(CLK_LOCAL_MEM_FENCE);

	for (uint load = 0; load < LOADS; load++) {
		uint at = (get_group_id(0) * LOADS + load) * GROUP + item;
		if (at < size / 16) {
			uint4 words = ((__global const uint4 *)bytes)[at];
			count_word(tally, words.x);
			count_word(tally, words.y);
			count_word(tally, words.z);
			count_word(tally, words.w);
		}
	}
	if (get_global_id(0) == 0)
		for (uint at = size - size % 16; at < size; at++)
			atomic_inc(&tally[bytes[at]]);
	barrier(CLK_LOCAL_MEM_FENCE);

	for (uint value = item; value < VALUES; value += GROUP)
		add_atomically(&counts[value], tally[value]);
}

__kernel void clear_counts(__global ulong *counts)
{
	counts[get_global_id(0)] = 0;
}

__kernel void add_counts(__global ulong *sums, __global const ulong *counts)
{
	sums[get_global_id(0)] += counts[get_global_id(0)];
}
