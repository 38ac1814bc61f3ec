/* Times the one library call that a program without a task runtime would make. */
#include "apps/common/options.h"
#include "apps/common/progress.h"
#include "codelets/blas/backends.h"

#include <math.h>

#ifdef HAVE_CUSOLVER
struct call {
	enum blas_job job;
	const struct blas_tile *matrices;
	double seconds;
};

/* It runs on a worker only to borrow that worker's handles. */
static void time_on_first_cuda_worker(void *argument)
{
	struct call *call = argument;
	if (starpu_worker_get_id() == starpu_worker_get_by_type(STARPU_CUDA_WORKER, 0))
		call->seconds = blas_cuda_time_library(call->job, call->matrices);
}
#endif

#ifdef HAVE_BLAS
static double time_on_cpus(enum blas_job job, const struct blas_tile *matrices)
{
	int failed_row = 0;
	unsigned cores = starpu_cpu_worker_get_count();
	blas_cblas_set_threads(cores ? (int)cores : 1);
	starpu_pause();
	double start = app_seconds();
	if (job == BLAS_PRODUCT)
		blas_cblas_ops.gemm(BLAS_ADD, matrices[0], matrices[1], matrices[2]);
	else
		blas_cblas_ops.potrf(matrices[0], blas_status(&failed_row), (struct blas_tile){0});
	double seconds = app_seconds() - start;
	starpu_resume();
	blas_cblas_set_threads(1);
	return seconds;
}
#else
static double time_on_cpus(enum blas_job job, const struct blas_tile *matrices)
{
	(void)job;
	(void)matrices;
	app_warn("no plain call to compare with: this build has no BLAS");
	return NAN;
}
#endif

double blas_time_library(enum blas_job job, const struct blas_tile *matrices)
{
#ifdef HAVE_CUSOLVER
	if (starpu_cuda_worker_get_count()) {
		struct call call = {job, matrices, NAN};
		starpu_execute_on_each_worker(time_on_first_cuda_worker, &call, STARPU_CUDA);
		return call.seconds;
	}
#endif
	return time_on_cpus(job, matrices);
}

const char *blas_library_name(void)
{
#ifdef HAVE_CUSOLVER
	if (starpu_cuda_worker_get_count())
		return "copy, one CUDA call, copy";
#endif
	return "one threaded BLAS call";
}
