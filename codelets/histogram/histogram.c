/* Each chunk is a task that contributes to the counts under STARPU_REDUX. */
#include "codelets/histogram/histogram.h"

#include "apps/common/shares.h"
#include "codelets/histogram/launch.h"
#include "codelets/portable.h"
#include <string.h>

typedef ORRERY_VECTOR(const uint8_t) bytes_handle;
typedef ORRERY_VECTOR(uint64_t) counts_handle;

typedef ORRERY_SIGNATURE(struct orrery_no_args, (STARPU_R, bytes_handle, bytes),
			 (STARPU_REDUX, counts_handle, counts)) count_codelet;
typedef ORRERY_SIGNATURE(struct orrery_no_args, (STARPU_W, counts_handle, counts)) clear_codelet;
typedef ORRERY_SIGNATURE(struct orrery_no_args, (STARPU_RW, counts_handle, sums),
			 (STARPU_R, counts_handle, counts)) add_codelet;

/* Neighbouring bytes go to different tallies, so that a run of one value is not a chain of dependent stores.
 */
static void count_on_cpu(void *buffers[], void *arg)
{
	enum { WAYS = 8 };
	ORRERY_OPEN(count_codelet, call, buffers, arg);
	uint32_t tallies[WAYS][HISTOGRAM_VALUES] = {0};
	size_t at = 0;
	for (; at + WAYS <= call.bytes.nx; at += WAYS) {
#pragma GCC unroll 8
		for (size_t way = 0; way < WAYS; way++)
			tallies[way][call.bytes.data[at + way]]++;
	}
	for (; at < call.bytes.nx; at++)
		tallies[0][call.bytes.data[at]]++;
	for (size_t way = 0; way < WAYS; way++)
		for (size_t value = 0; value < HISTOGRAM_VALUES; value++)
			call.counts.data[value] += tallies[way][value];
	app_count_task();
}

static void clear_on_cpu(void *buffers[], void *arg)
{
	ORRERY_OPEN(clear_codelet, call, buffers, arg);
	memset(call.counts.data, 0, HISTOGRAM_VALUES * sizeof *call.counts.data);
}

static void add_on_cpu(void *buffers[], void *arg)
{
	ORRERY_OPEN(add_codelet, call, buffers, arg);
	for (size_t value = 0; value < HISTOGRAM_VALUES; value++)
		call.sums.data[value] += call.counts.data[value];
}

#ifdef HAVE_CUDA
static void count_on_cuda(void *buffers[], void *arg)
{
	ORRERY_OPEN(count_codelet, call, buffers, arg);
	histogram_launch_count(call.bytes.data, call.bytes.nx, call.counts.data);
	app_count_task();
}

static void clear_on_cuda(void *buffers[], void *arg)
{
	ORRERY_OPEN(clear_codelet, call, buffers, arg);
	histogram_launch_clear(call.counts.data);
}

static void add_on_cuda(void *buffers[], void *arg)
{
	ORRERY_OPEN(add_codelet, call, buffers, arg);
	histogram_launch_add(call.sums.data, call.counts.data);
}
#endif

#ifdef HAVE_OPENCL
static const char program[] = ORRERY_PROGRAM("histogram", "-DGROUP=256 -DLOADS=8")
#include "codelets/histogram/kernels.cl.h"
	;
static struct orrery_constant constants[] = {{"GROUP", USUAL_GROUP}, {"LOADS", HISTOGRAM_LOADS}, {0}};

static void count_on_opencl(void *buffers[], void *arg)
{
	ORRERY_OPEN(count_codelet, call, buffers, arg);
	orrery_launch(&(struct orrery_kernel){
		program, "count_bytes", ORRERY_RANGE(groups_for(call.bytes.nx, HISTOGRAM_ITEM_BYTES)),
		ORRERY_RANGE((size_t)constants[0].value), constants,
		.args = {ORRERY_BUFFER(call.bytes), ORRERY_VALUE((uint32_t)call.bytes.nx),
			 ORRERY_BUFFER(call.counts)}});
	app_count_task();
}

static void clear_on_opencl(void *buffers[], void *arg)
{
	ORRERY_OPEN(clear_codelet, call, buffers, arg);
	orrery_launch(&(struct orrery_kernel){program, "clear_counts", ORRERY_RANGE(HISTOGRAM_VALUES),
					      ORRERY_RANGE((size_t)constants[0].value), constants,
					      .args = {ORRERY_BUFFER(call.counts)}});
}

static void add_on_opencl(void *buffers[], void *arg)
{
	ORRERY_OPEN(add_codelet, call, buffers, arg);
	orrery_launch(
		&(struct orrery_kernel){program, "add_counts", ORRERY_RANGE(HISTOGRAM_VALUES),
					ORRERY_RANGE((size_t)constants[0].value), constants,
					.args = {ORRERY_BUFFER(call.sums), ORRERY_BUFFER(call.counts)}});
}
#endif

static count_codelet count = ORRERY_CODELET(count_codelet, .name = "histogram", .cpu_funcs = {count_on_cpu},
					    ON_CUDA(count_on_cuda) ON_OPENCL(count_on_opencl));
static clear_codelet clear =
	ORRERY_CODELET(clear_codelet, .name = "clear counts", .cpu_funcs = {clear_on_cpu},
		       ON_CUDA(clear_on_cuda) ON_OPENCL(clear_on_opencl));
static add_codelet add = ORRERY_CODELET(add_codelet, .name = "add counts", .cpu_funcs = {add_on_cpu},
					ON_CUDA(add_on_cuda) ON_OPENCL(add_on_opencl));

void histogram_start(void)
{
#ifdef HAVE_OPENCL
	build_with_group(program, constants);
#endif
}

int histogram_add(uint64_t counts[static HISTOGRAM_VALUES], const uint8_t *data, size_t size, size_t chunk)
{
	counts_handle sums;
	orrery_register_vector(&sums, counts, HISTOGRAM_VALUES);
	starpu_data_set_reduction_methods(sums.handle, &add.codelet, &clear.codelet);
	int status = 0;
	for (size_t at = 0; at < size && !status; at += chunk) {
		bytes_handle bytes;
		orrery_register_vector(&bytes, data + at, (uint32_t)(size - at < chunk ? size - at : chunk));
		status = orrery_submit(&count, ORRERY_NO_ARGS, (STARPU_R, bytes), (STARPU_REDUX, sums));
		starpu_data_unregister_submit(bytes.handle);
	}
	starpu_data_unregister(sums.handle);
	return status;
}
