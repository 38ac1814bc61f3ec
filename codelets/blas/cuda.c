/* The tile operations on cuBLAS and cuSOLVER, through the calling worker's handles and stream. */
#include "apps/common/options.h"
#include "apps/common/progress.h"
#include "codelets/blas/backends.h"
#include "codelets/blas/cuda_plan.h"
#include "codelets/blas/identity.h"

#include <cublas_v2.h>
#include <cusolverDn.h>
#include <math.h>
#include <starpu_cublas.h>
#include <starpu_cublas_v2.h>
#include <starpu_cusolver.h>

/* Multiply-adds in a product that runs for long enough to hide the cost of calling cuBLAS. */
static const double LONG_PRODUCT = 1e9;

static void check_cuda(cudaError_t status)
{
	if (status != cudaSuccess)
		app_fatal("CUDA failed: %s", cudaGetErrorString(status));
}

static void check_cublas(cublasStatus_t status)
{
	if (status != CUBLAS_STATUS_SUCCESS)
		app_fatal("cuBLAS failed: %s", cublasGetStatusString(status));
}

static void check_cusolver(cusolverStatus_t status)
{
	if (status != CUSOLVER_STATUS_SUCCESS)
		app_fatal("cuSOLVER failed with status %d", (int)status);
}

static void gemm(struct blas_product how, struct blas_tile a, struct blas_tile b, struct blas_tile c)
{
	cublasHandle_t handle = starpu_cublas_get_local_handle();
	if ((double)c.rows * c.columns * a.columns < LONG_PRODUCT) {
		int device = starpu_worker_get_devid(starpu_worker_get_id());
		cublasStatus_t status =
			blas_planned_gemm(handle, starpu_cuda_get_local_stream(), device, how, a, b, c);
		if (status != CUBLAS_STATUS_NOT_SUPPORTED) {
			check_cublas(status);
			return;
		}
	}
	cublasOperation_t form = how.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
	if (blas_is_double(c))
		check_cublas(cublasDgemm(handle, CUBLAS_OP_N, form, c.rows, c.columns, a.columns,
					 &(double){how.alpha}, blas_data(a), a.ld, blas_data(b), b.ld,
					 &(double){how.beta}, blas_data(c), c.ld));
	else
		check_cublas(cublasSgemm(handle, CUBLAS_OP_N, form, c.rows, c.columns, a.columns, &how.alpha,
					 blas_data(a), a.ld, blas_data(b), b.ld, &how.beta, blas_data(c),
					 c.ld));
}

static void syrk(struct blas_tile a, struct blas_tile c)
{
	cublasHandle_t handle = starpu_cublas_get_local_handle();
	if (blas_is_double(c))
		check_cublas(cublasDsyrk(handle, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, c.rows, a.columns,
					 &(double){-1}, blas_data(a), a.ld, &(double){1}, blas_data(c),
					 c.ld));
	else
		check_cublas(cublasSsyrk(handle, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, c.rows, a.columns,
					 &(float){-1}, blas_data(a), a.ld, &(float){1}, blas_data(c), c.ld));
}

static void trsm(struct blas_tile l, struct blas_tile b)
{
	cublasHandle_t handle = starpu_cublas_get_local_handle();
	if (blas_is_double(b))
		check_cublas(cublasDtrsm(handle, CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_T,
					 CUBLAS_DIAG_NON_UNIT, b.rows, b.columns, &(double){1}, blas_data(l),
					 l.ld, blas_data(b), b.ld));
	else
		check_cublas(cublasStrsm(handle, CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_T,
					 CUBLAS_DIAG_NON_UNIT, b.rows, b.columns, &(float){1}, blas_data(l),
					 l.ld, blas_data(b), b.ld));
}

int blas_cuda_workspace_size(struct blas_tile a)
{
	cusolverDnHandle_t handle = starpu_cusolverDn_get_local_handle();
	int size = 0;
	if (blas_is_double(a))
		check_cusolver(cusolverDnDpotrf_bufferSize(handle, CUBLAS_FILL_MODE_LOWER, a.rows,
							   blas_data(a), a.ld, &size));
	else
		check_cusolver(cusolverDnSpotrf_bufferSize(handle, CUBLAS_FILL_MODE_LOWER, a.rows,
							   blas_data(a), a.ld, &size));
	return size;
}

static void potrf(struct blas_tile a, struct blas_tile status, struct blas_tile workspace)
{
	cusolverDnHandle_t handle = starpu_cusolverDn_get_local_handle();
	if (blas_is_double(a))
		check_cusolver(cusolverDnDpotrf(handle, CUBLAS_FILL_MODE_LOWER, a.rows, blas_data(a), a.ld,
						blas_data(workspace), workspace.rows, blas_data(status)));
	else
		check_cusolver(cusolverDnSpotrf(handle, CUBLAS_FILL_MODE_LOWER, a.rows, blas_data(a), a.ld,
						blas_data(workspace), workspace.rows, blas_data(status)));
}

/* Either tile may be on the host. */
static void copy(struct blas_tile from, struct blas_tile to)
{
	cudaStream_t stream = starpu_cuda_get_local_stream();
	size_t column = (size_t)to.rows * to.element;
	if (from.ld == to.rows && to.ld == to.rows)
		check_cuda(cudaMemcpyAsync(blas_data(to), blas_data(from), column * (size_t)to.columns,
					   cudaMemcpyDefault, stream));
	else
		check_cuda(cudaMemcpy2DAsync(blas_data(to), (size_t)to.ld * to.element, blas_data(from),
					     (size_t)from.ld * to.element, column, (size_t)to.columns,
					     cudaMemcpyDefault, stream));
}

static void wait_for_stream(void)
{
	check_cuda(cudaStreamSynchronize(starpu_cuda_get_local_stream()));
}

static void identity(struct blas_tile a)
{
	check_cuda(blas_launch_identity(a, starpu_cuda_get_local_stream()));
}

const struct blas_ops blas_cuda_ops = {
	.gemm = gemm,
	.syrk = syrk,
	.trsm = trsm,
	.potrf = potrf,
	.copy = copy,
	.wait = wait_for_stream,
	.identity = identity,
};

void blas_cuda_start(enum blas_job job)
{
	starpu_cublas_init();
	if (job == BLAS_CHOLESKY)
		starpu_cusolver_init();
}

void blas_cuda_stop(enum blas_job job)
{
	if (job == BLAS_CHOLESKY)
		starpu_cusolver_shutdown();
	starpu_cublas_shutdown();
}

static void run_on_device(enum blas_job job, const struct blas_tile *on_host,
			  const struct blas_tile *on_device, struct blas_tile status,
			  struct blas_tile workspace)
{
	int count = blas_matrix_count(job);
	for (int i = 0; i < count; i++)
		copy(on_host[i], on_device[i]);
	if (job == BLAS_PRODUCT)
		gemm(BLAS_ADD, on_device[0], on_device[1], on_device[2]);
	else
		potrf(on_device[0], status, workspace);
}

static bool allocate(struct blas_tile *tile)
{
	void *memory = NULL;
	cudaError_t status = cudaMalloc(&memory, (size_t)tile->ld * (size_t)tile->columns * tile->element);
	tile->base = (uintptr_t)memory;
	tile->offset = 0;
	return status == cudaSuccess;
}

double blas_cuda_time_library(enum blas_job job, const struct blas_tile *matrices)
{
	int count = blas_matrix_count(job);
	int size = 1 + (job == BLAS_CHOLESKY ? blas_cuda_workspace_size(matrices[0]) : 0);
	struct blas_tile status = blas_status(NULL);
	struct blas_tile workspace = {.element = matrices[0].element, .rows = size, .columns = 1, .ld = size};
	struct blas_tile on_device[BLAS_MAX_MATRICES] = {0};
	bool fits = allocate(&status) && allocate(&workspace);
	for (int i = 0; i < count && fits; i++) {
		on_device[i] = matrices[i];
		fits = allocate(&on_device[i]);
	}

	double seconds = NAN;
	if (fits) {
		/* The first call loads the kernels for this size. */
		run_on_device(job, matrices, on_device, status, workspace);
		wait_for_stream();
		double start = app_seconds();
		run_on_device(job, matrices, on_device, status, workspace);
		copy(on_device[count - 1], matrices[count - 1]);
		wait_for_stream();
		seconds = app_seconds() - start;
	} else
		app_warn("no plain call to compare with: %s", cudaGetErrorString(cudaGetLastError()));

	for (int i = 0; i < count; i++)
		check_cuda(cudaFree(blas_data(on_device[i])));
	check_cuda(cudaFree(blas_data(workspace)));
	check_cuda(cudaFree(blas_data(status)));
	return seconds;
}
