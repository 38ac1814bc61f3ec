/* The arithmetic of the test kernel, in the C that the host, CUDA and OpenCL all compile.
 *
 * A launch folds all that it reads into one digest, then derives all that it writes from that digest.
 * So a stale, misplaced or reordered word anywhere changes every later result, and an operand may
 * appear twice. A launch is one group of `lanes` threads, which sum their digests between the two phases. */
#ifndef TESTS_MIX_KERNEL_H
#define TESTS_MIX_KERNEL_H

#if defined(__OPENCL_VERSION__)
#define MIX_GLOBAL __global
#define MIX_FUNCTION static inline
#elif defined(__CUDACC__)
#define MIX_GLOBAL
#define MIX_FUNCTION static __device__
#else
#define MIX_GLOBAL
#define MIX_FUNCTION static inline
#endif

enum { MIX_OPERANDS = 4, MIX_LANES = 64 };

enum mix_role {
	MIX_READ,
	MIX_WRITE,
	MIX_UPDATE,
	MIX_ADD,    /* Adds to each word without folding it into the digest, so launches commute. */
	MIX_CLEAR,  /* A reduction's initialiser. */
	MIX_ABSORB, /* A reduction's combiner: the first operand, to which the second is added. */
	MIX_SCRATCH /* Filled, then read back: a buffer that another task shares spoils the digest. */
};

/* `ny` rows of `nx` words, `ld` words apart, starting `offset` words into a buffer. */
struct mix_operand {
	unsigned role, nx, ny, ld, offset;
};

struct mix_plan {
	unsigned seed;
	unsigned rounds; /* Idle work before anything is read, which widens races. */
	unsigned count;
	struct mix_operand operands[MIX_OPERANDS];
};

MIX_FUNCTION unsigned mix_hash(unsigned x)
{
	x = (x ^ (x >> 15)) * 0x9e3779b1U;
	return (x ^ (x >> 13)) + 0x7f4a7c15U;
}

MIX_FUNCTION unsigned mix_word(unsigned role, unsigned old, unsigned key)
{
	if (role == MIX_ADD)
		return old + mix_hash(key);
	return role == MIX_CLEAR ? 0 : mix_hash(old ^ key);
}

MIX_FUNCTION void mix_store(struct mix_operand operand, MIX_GLOBAL unsigned *words, unsigned key,
			    unsigned lane, unsigned lanes)
{
	int keeps = operand.role == MIX_UPDATE || operand.role == MIX_ADD;
	for (unsigned y = 0; y < operand.ny; y++) {
		MIX_GLOBAL unsigned *row = words + (operand.offset + y * operand.ld);
		for (unsigned x = lane; x < operand.nx; x += lanes)
			row[x] = mix_word(operand.role, keeps ? row[x] : 0, key + y * operand.nx + x);
	}
}

MIX_FUNCTION unsigned mix_fold(struct mix_operand operand, MIX_GLOBAL const unsigned *words, unsigned key,
			       unsigned lane, unsigned lanes)
{
	unsigned sum = 0;
	for (unsigned y = 0; y < operand.ny; y++) {
		MIX_GLOBAL const unsigned *row = words + (operand.offset + y * operand.ld);
		for (unsigned x = lane; x < operand.nx; x += lanes)
			sum += mix_hash(row[x] ^ (key + y * operand.nx + x));
	}
	return sum;
}

MIX_FUNCTION void mix_absorb(struct mix_operand to, MIX_GLOBAL unsigned *sums, struct mix_operand from,
			     MIX_GLOBAL const unsigned *terms, unsigned lane, unsigned lanes)
{
	for (unsigned y = 0; y < to.ny; y++)
		for (unsigned x = lane; x < to.nx; x += lanes)
			sums[to.offset + y * to.ld + x] += terms[from.offset + y * from.ld + x];
}

/* The first phase. Returns this lane's share of the digest. */
MIX_FUNCTION unsigned mix_gather(const struct mix_plan *plan, MIX_GLOBAL unsigned *const words[],
				 unsigned lane, unsigned lanes)
{
	for (unsigned i = 0; i < plan->count; i++)
		if (plan->operands[i].role == MIX_SCRATCH)
			mix_store(plan->operands[i], words[i], plan->seed, lane, lanes);

	unsigned sum = 0;
	unsigned key = plan->seed;
	for (unsigned round = 0; round < plan->rounds; round++)
		key = mix_hash(key);
	if (lane == 0)
		sum = key;

	for (unsigned i = 0; i < plan->count; i++)
		if (plan->operands[i].role == MIX_READ || plan->operands[i].role == MIX_UPDATE ||
		    plan->operands[i].role == MIX_SCRATCH)
			sum += mix_fold(plan->operands[i], words[i], mix_hash(key + i), lane, lanes);
	return sum;
}

/* The second phase. */
MIX_FUNCTION void mix_scatter(const struct mix_plan *plan, MIX_GLOBAL unsigned *const words[],
			      unsigned digest, unsigned lane, unsigned lanes)
{
	if (plan->operands[0].role == MIX_ABSORB) {
		mix_absorb(plan->operands[0], words[0], plan->operands[1], words[1], lane, lanes);
		return;
	}
	for (unsigned i = 0; i < plan->count; i++)
		if (plan->operands[i].role != MIX_READ && plan->operands[i].role != MIX_SCRATCH)
			mix_store(plan->operands[i], words[i], mix_hash(digest + i), lane, lanes);
}

#endif
