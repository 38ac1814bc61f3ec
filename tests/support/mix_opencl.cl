/* The test kernel on OpenCL. The host puts mix_kernel.cl in front of this text. */
__kernel void mix_words(struct mix_plan plan, __global unsigned *a, __global unsigned *b,
			__global unsigned *c, __global unsigned *d)
{
	__local unsigned shares[MIX_LANES];
	__global unsigned *words[MIX_OPERANDS] = {a, b, c, d};
	unsigned lane = get_local_id(0);

	shares[lane] = mix_gather(&plan, words, lane, MIX_LANES);
	barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
	unsigned digest = 0;
	for (unsigned i = 0; i < MIX_LANES; i++)
		digest += shares[i];
	mix_scatter(&plan, words, digest, lane, MIX_LANES);
}
