/* The codelets. Each has one function for every kind of worker, which calls that worker's tile operations. */
#include "apps/common/shares.h"
#include "codelets/blas/backends.h"

#include <stdio.h>

#ifdef ORRERY
#include <orrery.h>
enum { CUDA_FLAGS = STARPU_CUDA_ASYNC | ORRERY_CUDA_CONCURRENT };
#else
enum { CUDA_FLAGS = STARPU_CUDA_ASYNC };
#endif

enum { MAX_BUFFERS = 4, SYMBOL_SIZE = 64 };

const char *const blas_kernel_names[] = {"naive", "private", "local", "library", NULL};

struct starpu_codelet blas_gemm, blas_update, blas_syrk, blas_trsm, blas_potrf, blas_invert,
	blas_trsm_inverted;

const struct blas_ops *blas_ops_of(int worker)
{
	switch (starpu_worker_get_type(worker)) {
	case STARPU_CPU_WORKER:
#ifdef HAVE_BLAS
		return &blas_cblas_ops;
#else
		return &blas_plain_ops;
#endif
#ifdef HAVE_CUSOLVER
	case STARPU_CUDA_WORKER:
		return &blas_cuda_ops;
#endif
#ifdef HAVE_OPENCL
	case STARPU_OPENCL_WORKER:
		return blas_opencl_can_execute((unsigned)worker) ? &blas_opencl_ops : NULL;
#endif
	default:
		return NULL;
	}
}

/* Counts the task, fills `tiles` from its first `count` buffers and returns the worker's operations. */
static const struct blas_ops *begin_task(void *buffers[], int count, struct blas_tile *tiles)
{
	int worker = starpu_worker_get_id();
	bool by_handle = starpu_worker_get_type(worker) == STARPU_OPENCL_WORKER;
	for (int i = 0; i < count; i++) {
		const struct starpu_matrix_interface *matrix = buffers[i];
		tiles[i] = (struct blas_tile){
			.base = by_handle ? matrix->dev_handle : matrix->ptr,
			.offset = by_handle ? matrix->offset / matrix->elemsize : 0,
			.element = matrix->elemsize,
			.rows = (int)matrix->nx,
			.columns = (int)matrix->ny,
			.ld = (int)matrix->ld,
		};
	}
	app_count_task();
	return blas_ops_of(worker);
}

void blas_invert_blocks(const struct blas_ops *ops, struct blas_tile l, struct blas_tile inverses)
{
	for (int j = 0; j < l.columns; j += BLAS_INVERTED_BLOCK) {
		int width = blas_min(BLAS_INVERTED_BLOCK, l.columns - j);
		struct blas_tile inverse = blas_part(inverses, 0, j, width, width);
		ops->identity(inverse);
		ops->trsm(blas_part(l, j, j, width, width), inverse);
	}
}

/* A device's own trsm is a long chain of small kernels. This takes two products for each block of columns. */
void blas_solve_by_products(const struct blas_ops *ops, struct blas_tile l, struct blas_tile b,
			    struct blas_tile inverses, struct blas_tile scratch)
{
	struct blas_tile unsolved = blas_part(scratch, 0, 0, b.rows, b.columns);
	ops->copy(b, unsolved);
	for (int j = 0; j < b.columns; j += BLAS_INVERTED_BLOCK) {
		int width = blas_min(BLAS_INVERTED_BLOCK, b.columns - j);
		int rest = b.columns - j - width;
		struct blas_tile solved = blas_columns(b, j, width);
		ops->gemm((struct blas_product){.alpha = 1}, blas_columns(unsolved, j, width),
			  blas_part(inverses, 0, j, width, width), solved);
		if (rest)
			ops->gemm(BLAS_SUBTRACT_TRANSPOSED, solved, blas_part(l, j + width, j, rest, width),
				  blas_columns(unsolved, j + width, rest));
	}
}

static void gemm(void *buffers[], void *unused)
{
	(void)unused;
	struct blas_tile tiles[3];
	const struct blas_ops *ops = begin_task(buffers, 3, tiles);
	ops->gemm(BLAS_ADD, tiles[0], tiles[1], tiles[2]);
}

static void update(void *buffers[], void *unused)
{
	(void)unused;
	struct blas_tile tiles[3];
	const struct blas_ops *ops = begin_task(buffers, 3, tiles);
	ops->gemm(BLAS_SUBTRACT_TRANSPOSED, tiles[0], tiles[1], tiles[2]);
}

static void syrk(void *buffers[], void *unused)
{
	(void)unused;
	struct blas_tile tiles[2];
	const struct blas_ops *ops = begin_task(buffers, 2, tiles);
	ops->syrk(tiles[0], tiles[1]);
}

static void trsm(void *buffers[], void *unused)
{
	(void)unused;
	struct blas_tile tiles[2];
	const struct blas_ops *ops = begin_task(buffers, 2, tiles);
	ops->trsm(tiles[0], tiles[1]);
}

static void potrf(void *buffers[], void *unused)
{
	(void)unused;
	struct blas_tile tiles[3];
	const struct blas_ops *ops = begin_task(buffers, 3, tiles);
	ops->potrf(tiles[0], tiles[1], tiles[2]);
}

static void invert(void *buffers[], void *unused)
{
	(void)unused;
	struct blas_tile tiles[2];
	const struct blas_ops *ops = begin_task(buffers, 2, tiles);
	blas_invert_blocks(ops, tiles[0], tiles[1]);
}

static void trsm_inverted(void *buffers[], void *unused)
{
	(void)unused;
	struct blas_tile tiles[4];
	const struct blas_ops *ops = begin_task(buffers, 4, tiles);
	if (ops->copy)
		blas_solve_by_products(ops, tiles[0], tiles[1], tiles[2], tiles[3]);
	else
		ops->trsm(tiles[0], tiles[1]);
}

static const struct definition {
	struct starpu_codelet *codelet;
	const char *name;
	starpu_cpu_func_t function;
	int buffers;
	enum starpu_data_access_mode modes[MAX_BUFFERS];
} definitions[] = {
	{&blas_gemm, "gemm", gemm, 3, {STARPU_R, STARPU_R, STARPU_RW}},
	{&blas_update, "update", update, 3, {STARPU_R, STARPU_R, STARPU_RW}},
	{&blas_syrk, "syrk", syrk, 2, {STARPU_R, STARPU_RW}},
	{&blas_trsm, "trsm", trsm, 2, {STARPU_R, STARPU_RW}},
	{&blas_potrf, "potrf", potrf, 3, {STARPU_RW, STARPU_W, STARPU_SCRATCH}},
	{&blas_invert, "invert", invert, 2, {STARPU_R, STARPU_W}},
	{&blas_trsm_inverted,
	 "trsm_inverted",
	 trsm_inverted,
	 4,
	 {STARPU_R, STARPU_RW, STARPU_R, STARPU_SCRATCH}},
};
enum { CODELETS = sizeof definitions / sizeof definitions[0] };

static int can_execute(unsigned worker, struct starpu_task *task, unsigned implementation)
{
	(void)task;
	(void)implementation;
	return blas_ops_of((int)worker) != NULL;
}

static bool all_workers_can_execute(void)
{
	for (unsigned worker = 0; worker < starpu_worker_get_count(); worker++)
		if (!can_execute(worker, NULL, 0))
			return false;
	return true;
}

/* The precision and the OpenCL kernel change a task's length, so each pair has its own history. The runtime
 * holds on to a model, so one is never defined twice. */
static struct starpu_perfmodel *model_of(size_t codelet, const struct blas_setup *setup)
{
	static struct named_model {
		struct starpu_perfmodel model;
		char symbol[SYMBOL_SIZE];
	} models[CODELETS][2][BLAS_LIBRARY + 1];
	struct named_model *named = &models[codelet][setup->element == sizeof(double)][setup->kernel];
	if (!named->model.symbol) {
		snprintf(named->symbol, SYMBOL_SIZE, "orrery_%s_fp%zu_%s", definitions[codelet].name,
			 8 * setup->element, blas_kernel_names[setup->kernel]);
		named->model.type = STARPU_HISTORY_BASED;
		named->model.symbol = named->symbol;
	}
	return &named->model;
}

void blas_define_codelets(const struct blas_setup *setup)
{
	for (size_t i = 0; i < CODELETS; i++) {
		const struct definition *definition = &definitions[i];
		*definition->codelet = (struct starpu_codelet){
			.name = definition->name,
			.cpu_funcs = {definition->function},
			.cuda_funcs = {definition->function},
			.cuda_flags = {CUDA_FLAGS},
			.opencl_funcs = {definition->function},
			.opencl_flags = {STARPU_OPENCL_ASYNC},
			/* The runtime calls this for every task, so it is left out unless it can say no. */
			.can_execute = all_workers_can_execute() ? NULL : can_execute,
			.nbuffers = definition->buffers,
			.model = model_of(i, setup),
		};
		for (int buffer = 0; buffer < definition->buffers; buffer++)
			definition->codelet->modes[buffer] = definition->modes[buffer];
	}
}
