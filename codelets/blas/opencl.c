/* The tile operations on the kernels of kernels.cl, and on CLBlast by request. The triangular operations go
 * by narrow blocks, so that nearly all of their work is done by the GEMM kernel. */
#include "apps/common/opencl.h"
#include "codelets/blas/backends.h"

#ifdef HAVE_CLBLAST
#include <clblast_c.h>
#endif

static const char source[] =
#include "codelets/blas/kernels.cl.h"
	;

enum { NARROW = 32, LOCAL_ITEM_SIDE = 8 };

/* The work-group side of each variant below. The last two are for devices with very small work-groups. */
static const size_t group_sides[] = {16, 8, 4, 1};
static const char *const single_variants[] = {
	"-DBITS=32 -DGROUP=16 -DDEPTH=16", "-DBITS=32 -DGROUP=8 -DDEPTH=8", "-DBITS=32 -DGROUP=4 -DDEPTH=4",
	"-DBITS=32 -DGROUP=1 -DDEPTH=4", NULL};
static const char *const double_variants[] = {
	"-DBITS=64 -DGROUP=16 -DDEPTH=8", "-DBITS=64 -DGROUP=8 -DDEPTH=8", "-DBITS=64 -DGROUP=4 -DDEPTH=4",
	"-DBITS=64 -DGROUP=1 -DDEPTH=4", NULL};

static struct app_cl_program program = {.name = "the dense kernels", .source = source};
static enum blas_kernel chosen;

/* The three arguments by which a kernel takes a matrix. */
#define MATRIX(tile)                                                                                         \
	{sizeof(cl_mem), &(tile).base}, {sizeof(cl_ulong), &(cl_ulong){(tile).offset}}, APP_CL_ARG((tile).ld)

static size_t group_side(void)
{
	return group_sides[app_cl_variant(&program)];
}

static cl_command_queue own_queue(void)
{
	cl_command_queue queue = NULL;
	starpu_opencl_get_current_queue(&queue);
	return queue;
}

static void launch_gemm(struct blas_product how, cl_int lower, struct blas_tile a, struct blas_tile b,
			struct blas_tile c)
{
	static const char *const names[] = {"gemm_naive", "gemm_private", "gemm_local"};
	enum blas_kernel kernel = chosen == BLAS_LIBRARY ? BLAS_LOCAL : chosen;
	size_t per_item = kernel == BLAS_LOCAL ? LOCAL_ITEM_SIDE : 1;
	size_t global[] = {((size_t)c.rows + per_item - 1) / per_item,
			   ((size_t)c.columns + per_item - 1) / per_item};
	size_t local[] = {group_side(), group_side()};
	cl_int transposed = how.transposed;
	const struct app_cl_argument arguments[] = {APP_CL_ARG(c.rows),
						    APP_CL_ARG(c.columns),
						    APP_CL_ARG(a.columns),
						    APP_CL_ARG(how.alpha),
						    APP_CL_ARG(how.beta),
						    APP_CL_ARG(transposed),
						    APP_CL_ARG(lower),
						    MATRIX(a),
						    MATRIX(b),
						    MATRIX(c),
						    {0}};
	app_cl_launch(app_cl_kernel(&program, names[kernel]), 2, global, local, arguments);
}

#ifdef HAVE_CLBLAST
static void clblast_gemm(struct blas_product how, struct blas_tile a, struct blas_tile b, struct blas_tile c)
{
	cl_command_queue queue = own_queue();
	CLBlastTranspose form = how.transposed ? CLBlastTransposeYes : CLBlastTransposeNo;
	size_t m = (size_t)c.rows;
	size_t n = (size_t)c.columns;
	size_t k = (size_t)a.columns;
	if (blas_is_double(c))
		app_cl_check(CLBlastDgemm(CLBlastLayoutColMajor, CLBlastTransposeNo, form, m, n, k, how.alpha,
					  (cl_mem)a.base, a.offset, (size_t)a.ld, (cl_mem)b.base, b.offset,
					  (size_t)b.ld, how.beta, (cl_mem)c.base, c.offset, (size_t)c.ld,
					  &queue, NULL),
			     "CLBlastDgemm");
	else
		app_cl_check(CLBlastSgemm(CLBlastLayoutColMajor, CLBlastTransposeNo, form, m, n, k, how.alpha,
					  (cl_mem)a.base, a.offset, (size_t)a.ld, (cl_mem)b.base, b.offset,
					  (size_t)b.ld, how.beta, (cl_mem)c.base, c.offset, (size_t)c.ld,
					  &queue, NULL),
			     "CLBlastSgemm");
}
#endif

static void gemm(struct blas_product how, struct blas_tile a, struct blas_tile b, struct blas_tile c)
{
#ifdef HAVE_CLBLAST
	if (chosen == BLAS_LIBRARY) {
		clblast_gemm(how, a, b, c);
		return;
	}
#endif
	launch_gemm(how, false, a, b, c);
}

static void syrk(struct blas_tile a, struct blas_tile c)
{
	launch_gemm(BLAS_SUBTRACT_TRANSPOSED, true, a, a, c);
}

static void trsm_narrow(struct blas_tile l, struct blas_tile b)
{
	size_t global = (size_t)b.rows;
	size_t local = group_side() * group_side();
	const struct app_cl_argument arguments[] = {
		APP_CL_ARG(b.rows), APP_CL_ARG(b.columns), MATRIX(l), MATRIX(b), {0}};
	app_cl_launch(app_cl_kernel(&program, "trsm_narrow"), 1, &global, &local, arguments);
}

static void trsm(struct blas_tile l, struct blas_tile b)
{
	for (int j = 0; j < b.columns; j += NARROW) {
		int width = blas_min(NARROW, b.columns - j);
		int rest = b.columns - j - width;
		struct blas_tile solved = blas_columns(b, j, width);
		trsm_narrow(blas_part(l, j, j, width, width), solved);
		launch_gemm(BLAS_SUBTRACT_TRANSPOSED, false, solved, blas_part(l, j + width, j, rest, width),
			    blas_columns(b, j + width, rest));
	}
}

static void potrf(struct blas_tile a, struct blas_tile status, struct blas_tile workspace)
{
	(void)workspace;
	size_t items = (size_t)blas_min(NARROW, (int)(group_side() * group_side()));
	for (int j = 0; j < a.columns; j += NARROW) {
		int width = blas_min(NARROW, a.columns - j);
		int rest = a.columns - j - width;
		struct blas_tile diagonal = blas_part(a, j, j, width, width);
		struct blas_tile below = blas_part(a, j + width, j, rest, width);
		const struct app_cl_argument arguments[] = {
			APP_CL_ARG(width), APP_CL_ARG(j), MATRIX(diagonal), MATRIX(status), {0}};
		app_cl_launch(app_cl_kernel(&program, "potrf_small"), 1, &items, &items, arguments);
		trsm_narrow(diagonal, below);
		syrk(below, blas_part(a, j + width, j + width, rest, rest));
	}
}

static void assign(cl_int to_identity, struct blas_tile from, struct blas_tile to)
{
	size_t global[] = {(size_t)to.rows, (size_t)to.columns};
	size_t local[] = {group_side(), group_side()};
	const struct app_cl_argument arguments[] = {APP_CL_ARG(to.rows),
						    APP_CL_ARG(to.columns),
						    APP_CL_ARG(to_identity),
						    MATRIX(from),
						    MATRIX(to),
						    {0}};
	app_cl_launch(app_cl_kernel(&program, "assign"), 2, global, local, arguments);
}

static void copy(struct blas_tile from, struct blas_tile to)
{
	assign(false, from, to);
}

static void wait_for_queue(void)
{
	app_cl_check(clFinish(own_queue()), "clFinish");
}

static void identity(struct blas_tile a)
{
	assign(true, a, a);
}

const struct blas_ops blas_opencl_ops = {
	.gemm = gemm,
	.syrk = syrk,
	.trsm = trsm,
	.potrf = potrf,
	.copy = copy,
	.wait = wait_for_queue,
	.identity = identity,
};

void blas_opencl_start(const struct blas_setup *setup)
{
	chosen = setup->kernel;
	program.needs_double = setup->element == sizeof(double);
	program.variants = program.needs_double ? double_variants : single_variants;
	app_cl_build(&program);
}

void blas_opencl_stop(void)
{
#ifdef HAVE_CLBLAST
	/* Its cached programs belong to contexts that are about to go. */
	CLBlastClearCache();
#endif
	app_cl_release(&program);
}

bool blas_opencl_can_execute(unsigned worker)
{
	return app_cl_can_execute(&program, worker);
}
