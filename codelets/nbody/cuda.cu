/* Compiles the shared kernels for CUDA, and launches them on the worker's stream. */
#include <starpu.h>

extern "C" {
#include "apps/common/options.h"
#include "codelets/nbody/kernels.h"
}

#define INLINE static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define ALIGNED __align__(16)
#define HAS_WARPS

namespace
{

constexpr unsigned MOTION_THREADS = 128;

/* rsqrtf() would spend instructions on subnormal arguments, which the least softening rules out. */
INLINE float inverse_root(float x)
{
	float y;
	asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
	return y;
}

INLINE double inverse_root(double x)
{
	double y;
	asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
	double e = 1 - x * (y * y);
	return y + y * e * (0.5 + 0.375 * e);
}

template <typename real> INLINE real inverse_cube(real x)
{
	real y = inverse_root(x);
	return y * y * y;
}

INLINE unsigned thread_index()
{
	return threadIdx.x;
}

INLINE unsigned group_size()
{
	return blockDim.x;
}

INLINE unsigned group_index()
{
	return blockIdx.x;
}

INLINE unsigned group_count()
{
	return gridDim.x;
}

INLINE void sync_group()
{
	__syncthreads();
}

INLINE void sync_warp()
{
	__syncwarp();
}

template <typename real> INLINE real from_next_lane(real value)
{
	return __shfl_sync(~0U, value, threadIdx.x + 1);
}

INLINE unsigned from_first_lane(unsigned value)
{
	return __shfl_sync(~0U, value, 0);
}

INLINE bool in_whole_warp(bool condition)
{
	return __all_sync(~0U, condition);
}

template <typename real> INLINE void add_to(real *sum, real term)
{
	atomicAdd(sum, term);
}

INLINE unsigned count_up(unsigned *counter)
{
	return atomicAdd(counter, 1);
}

INLINE void lower_to(unsigned *least, unsigned value)
{
	atomicMin(least, value);
}

template <typename real> struct gravity {
	using lanes = real;
#include "codelets/nbody/law.h"

#include "codelets/nbody/gpu_forces.h"
};

template <typename real, typename precise> struct motion {
#include "codelets/nbody/motion.h"
};

template <typename real, int LAW, int KERNEL>
__global__ void __launch_bounds__(KERNEL == NBODY_BEST ? NBODY_MOST_BEST_THREADS : NBODY_MOST_THREADS)
	forces_kernel(const real *a, real *a_sums, unsigned a_count, const real *b, real *b_sums,
		      unsigned b_count, real softening2)
{
	__shared__ typename gravity<real>::quad stage[LAW == NBODY_JERK ? 2 * NBODY_STAGED : NBODY_STAGED];
	gravity<real>::sum_forces(LAW, KERNEL, a, a_sums, a_count, b, b_sums, b_count, softening2, blockIdx.y,
				  stage);
}

template <typename real, typename precise> __global__ void move_kernel(nbody_move_call call)
{
	using with = motion<real, precise>;
	unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
	typename with::block block = {static_cast<typename with::body *>(call.state),
				      static_cast<real *>(call.sources), static_cast<real *>(call.sums),
				      call.count};
	if (index < call.count)
		with::move_body(block, index, call.move.actions, static_cast<nbody_clock *>(call.clock)->now,
				call.move.dt, call.move.eta);
}

template <typename real, typename precise>
__global__ void capture_kernel(const void *state, const void *sums, void *copy, unsigned count)
{
	using with = motion<real, precise>;
	unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
	if (index < count)
		with::capture_body(static_cast<const typename with::body *>(state),
				   static_cast<const real *>(sums), static_cast<typename with::body *>(copy),
				   index);
}

__global__ void tick_kernel(nbody_census *census, nbody_clock *clock, bool first)
{
	motion<float, float>::tick_clock(census, clock, first);
}

void check(cudaError_t status)
{
	if (status != cudaSuccess)
		app_fatal("an N-body kernel could not start on CUDA: %s", cudaGetErrorString(status));
}

template <typename... Parameters, typename... Arguments>
void launch(void (*kernel)(Parameters...), dim3 groups, unsigned threads, Arguments... arguments)
{
	kernel<<<groups, threads, 0, starpu_cuda_get_local_stream()>>>(static_cast<Parameters>(arguments)...);
	check(cudaGetLastError());
}

template <typename real, int LAW> auto force_kernel_for(nbody_kernel kernel)
{
	constexpr decltype(&forces_kernel<real, LAW, NBODY_BEST>) kernels[] = {
		forces_kernel<real, LAW, NBODY_PLAIN>, forces_kernel<real, LAW, NBODY_RSQRT>,
		forces_kernel<real, LAW, NBODY_SHARED>, forces_kernel<real, LAW, NBODY_BEST>};
	return kernels[kernel];
}

template <typename real> void launch_forces(const nbody_method *method, const nbody_force_call *call)
{
	auto kernel = force_kernel_for<real, NBODY_ACCELERATION>(method->kernel);
	if (call->law == NBODY_JERK)
		kernel = force_kernel_for<real, NBODY_JERK>(method->kernel);
	if (call->law == NBODY_POTENTIAL)
		kernel = forces_kernel<real, NBODY_POTENTIAL, NBODY_BEST>;
	int processors = starpu_cuda_get_device_properties(starpu_worker_get_id())->multiProcessorCount;
	dim3 groups(nbody_gpu_groups(method, call, processors), call->sources[0] == call->sources[1] ? 1 : 2);
	launch(kernel, groups, method->threads, call->sources[0], call->sums[0], call->count[0],
	       call->sources[1], call->sums[1], call->count[1], call->softening2);
}

void forces(const nbody_method *method, const nbody_force_call *call)
{
	if (method->precision == NBODY_DOUBLE)
		launch_forces<double>(method, call);
	else
		launch_forces<float>(method, call);
}

unsigned motion_groups(unsigned count)
{
	return (count + MOTION_THREADS - 1) / MOTION_THREADS;
}

void move(const nbody_method *method, const nbody_move_call *call)
{
	constexpr decltype(&move_kernel<float, float>) kernels[] = {
		move_kernel<float, float>, move_kernel<float, double>, move_kernel<double, double>};
	launch(kernels[method->precision], motion_groups(call->count), MOTION_THREADS, *call);
}

void tick(const nbody_method *, void *sources, void *clock, bool first)
{
	launch(tick_kernel, 1, 1, sources, clock, first);
}

void capture(const nbody_method *method, void *state, void *sums, void *copy, unsigned count)
{
	constexpr decltype(&capture_kernel<float, float>) kernels[] = {
		capture_kernel<float, float>, capture_kernel<float, double>, capture_kernel<double, double>};
	launch(kernels[method->precision], motion_groups(count), MOTION_THREADS, state, sums, copy, count);
}

} // namespace

const nbody_kernels nbody_cuda_kernels = {forces, move, tick, capture};
