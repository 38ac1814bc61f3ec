/* What the shared headers need from OpenCL. The build joins this file, those headers and kernels.cl into one
 * program. The host defines FORCE_BYTES, STATE_BYTES, LAW and METHOD. */

#define INLINE static inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local
#define ALIGNED __attribute__((aligned(16)))

#if STATE_BYTES == 8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double precise;
#else
typedef float precise;
#endif

#if FORCE_BYTES == 8
typedef double real;
#else
typedef float real;
#endif
typedef real lanes;

#ifdef cl_nv_pragma_unroll
/* OpenCL 1.2 has neither shuffles nor atomic sums of reals, but NVIDIA's compiler takes them as PTX. */
#define HAS_WARPS

INLINE void sync_warp(void)
{
	asm volatile("bar.warp.sync 0xffffffff;" ::: "memory");
}

INLINE uint bits_from_lane(uint bits, uint lane)
{
	uint result;
	asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(result) : "r"(bits), "r"(lane));
	return result;
}

INLINE uint bits_from_next_lane(uint bits)
{
	return bits_from_lane(bits, get_local_id(0) + 1);
}

INLINE unsigned from_first_lane(unsigned value)
{
	return bits_from_lane(value, 0);
}

INLINE bool in_whole_warp(bool condition)
{
	uint lanes_agreeing;
	asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
		     : "=r"(lanes_agreeing)
		     : "r"((uint)condition));
	return lanes_agreeing == 0xffffffffU;
}

#if FORCE_BYTES == 8
INLINE real from_next_lane(real value)
{
	uint2 halves = as_uint2(value);
	return as_double((uint2)(bits_from_next_lane(halves.x), bits_from_next_lane(halves.y)));
}

INLINE void add_to(GLOBAL real *sum, real term)
{
	asm volatile("red.global.add.f64 [%0], %1;" ::"l"(sum), "d"(term) : "memory");
}

INLINE real inverse_root(real x)
{
	real y;
	asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
	real e = 1 - x * (y * y);
	return y + y * e * (0.5 + 0.375 * e);
}
#else
INLINE real from_next_lane(real value)
{
	return as_float(bits_from_next_lane(as_uint(value)));
}

INLINE void add_to(GLOBAL real *sum, real term)
{
	asm volatile("red.global.add.f32 [%0], %1;" ::"l"(sum), "f"(term) : "memory");
}

INLINE real inverse_root(real x)
{
	real y;
	asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
	return y;
}
#endif

#else
/* Without warps each sum belongs to one thread. */
INLINE void add_to(GLOBAL real *sum, real term)
{
	*sum += term;
}

INLINE real inverse_root(real x)
{
	return rsqrt(x);
}
#endif

INLINE real inverse_cube(real x)
{
	real y = inverse_root(x);
	return y * y * y;
}

INLINE unsigned thread_index(void)
{
	return get_local_id(0);
}

INLINE unsigned group_size(void)
{
	return get_local_size(0);
}

INLINE unsigned group_index(void)
{
	return get_group_id(0);
}

INLINE unsigned group_count(void)
{
	return get_num_groups(0);
}

INLINE void sync_group(void)
{
	barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE unsigned count_up(GLOBAL unsigned *counter)
{
	return atomic_inc(counter);
}

INLINE void lower_to(GLOBAL unsigned *least, unsigned value)
{
	atomic_min(least, value);
}
