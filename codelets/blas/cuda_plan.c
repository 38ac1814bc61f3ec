/* cuBLAS's gemm chooses a kernel at every call, which takes longer than launching it. A tiled algorithm
 * repeats a few shapes, so each thread asks cuBLASLt once for each shape and keeps the answer. The kernels
 * take no workspace, so any stream may run them. */
#include "codelets/blas/cuda_plan.h"

#include <cublasLt.h>
#include <string.h>

/* No kernel gains from more alignment than this. */
enum { PLANS = 32, FULL_ALIGNMENT = 16 };

/* All that the choice depends on. It has no padding, so it compares as bytes. */
struct shape {
	int device, element, alignment;
	cublasOperation_t form;
	struct {
		int rows, columns, ld;
	} matrices[3];
};

struct plan {
	struct shape shape;
	cublasLtMatmulDescOpaque_t operation;
	cublasLtMatrixLayoutOpaque_t layouts[3];
	cublasLtMatmulHeuristicResult_t choice;
	int found;
};

static void make_plan(cublasLtHandle_t handle, const struct shape *shape, struct plan *plan)
{
	static const cublasLtMatmulPreferenceAttributes_t alignments[] = {
		CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
		CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES};
	bool doubles = shape->element == sizeof(double);
	cudaDataType type = doubles ? CUDA_R_64F : CUDA_R_32F;
	cublasLtMatmulPreferenceOpaque_t preference;
	*plan = (struct plan){.shape = *shape};
	bool failed = cublasLtMatmulDescInit(&plan->operation,
					     doubles ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F, type) ||
		      cublasLtMatmulDescSetAttribute(&plan->operation, CUBLASLT_MATMUL_DESC_TRANSB,
						     &shape->form, sizeof shape->form) ||
		      cublasLtMatmulPreferenceInit(&preference);
	for (int i = 0; i < 3; i++)
		failed = failed || cublasLtMatrixLayoutInit(
					   &plan->layouts[i], type, (uint64_t)shape->matrices[i].rows,
					   (uint64_t)shape->matrices[i].columns, shape->matrices[i].ld);
	for (int i = 0; i < 4; i++)
		failed = failed ||
			 cublasLtMatmulPreferenceSetAttribute(&preference, alignments[i], &shape->alignment,
							      sizeof shape->alignment);
	if (failed || cublasLtMatmulAlgoGetHeuristic(handle, &plan->operation, &plan->layouts[0],
						     &plan->layouts[1], &plan->layouts[2], &plan->layouts[2],
						     &preference, 1, &plan->choice, &plan->found))
		plan->found = 0;
}

static struct plan *plan_for(cublasLtHandle_t handle, const struct shape *shape)
{
	static _Thread_local struct plan plans[PLANS];
	static _Thread_local unsigned made;
	for (int i = 0; i < PLANS; i++)
		if (memcmp(&plans[i].shape, shape, sizeof *shape) == 0)
			return &plans[i];
	struct plan *oldest = &plans[made++ % PLANS];
	make_plan(handle, shape, oldest);
	return oldest;
}

cublasStatus_t blas_planned_gemm(cublasHandle_t handle, cudaStream_t stream, int device,
				 struct blas_product how, struct blas_tile a, struct blas_tile b,
				 struct blas_tile c)
{
	uintptr_t addresses = (uintptr_t)blas_data(a) | (uintptr_t)blas_data(b) | (uintptr_t)blas_data(c);
	const struct shape shape = {
		.device = device,
		.element = (int)c.element,
		.alignment = addresses % FULL_ALIGNMENT ? (int)c.element : FULL_ALIGNMENT,
		.form = how.transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
		.matrices = {{a.rows, a.columns, a.ld}, {b.rows, b.columns, b.ld}, {c.rows, c.columns, c.ld}},
	};
	/* A cuBLAS handle holds a cuBLASLt one, and is documented to serve as one through a cast. */
	cublasLtHandle_t light = (cublasLtHandle_t)handle;
	struct plan *plan = plan_for(light, &shape);
	if (!plan->found)
		return CUBLAS_STATUS_NOT_SUPPORTED;
	const double wide[] = {how.alpha, how.beta};
	const void *alpha = blas_is_double(c) ? (const void *)&wide[0] : &how.alpha;
	const void *beta = blas_is_double(c) ? (const void *)&wide[1] : &how.beta;
	return cublasLtMatmul(light, &plan->operation, alpha, blas_data(a), &plan->layouts[0], blas_data(b),
			      &plan->layouts[1], beta, blas_data(c), &plan->layouts[2], blas_data(c),
			      &plan->layouts[2], &plan->choice.algo, NULL, 0, stream);
}
