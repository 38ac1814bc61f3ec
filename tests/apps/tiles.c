/* Each tile operation against a plain double-precision sum, on ragged sizes and on every kind of worker. */
#include "apps/common/memory.h"
#include "apps/common/random.h"
#include "apps/dense/matrix.h"
#include "codelets/blas/backends.h"
#include "tests/support/suite.h"

#include <float.h>

enum { PADDING = 3, MAX_TILES = 128, LARGEST = BLAS_INVERTED_BLOCK + 37 };

/* Around the kernels' vectors (4), narrow blocks (32) and work-groups (128). */
static const int shapes[][3] = {{1, 1, 1}, {3, 5, 2}, {33, 31, 65}, {132, 128, 20}, {129, 135, 17}};

static size_t element;
static bool plain; /* call the plain C kernels, not the codelets */

static struct app_random generator;
static void *allocations[MAX_TILES];
static int allocation_count;

static void begin(bool doubles, enum blas_kernel kernel)
{
	element = doubles ? sizeof(double) : sizeof(float);
	plain = false;
	enum blas_job job = kernel == BLAS_LOCAL ? BLAS_CHOLESKY : BLAS_PRODUCT;
	generator = (struct app_random){.seed = 1};
	blas_start(&(struct blas_setup){job, kernel, element, .tile = 132, .edge = 33});
}

static void end(void)
{
	blas_stop();
	while (allocation_count)
		free(allocations[--allocation_count]);
}

static struct blas_tile random_tile(int rows, int columns)
{
	int ld = rows + PADDING;
	ck_assert_int_lt(allocation_count, MAX_TILES);
	void *memory = allocations[allocation_count++] = app_calloc((size_t)ld * (size_t)columns, element);
	struct blas_tile tile = {(uintptr_t)memory, 0, element, rows, columns, ld};
	for (int j = 0; j < columns; j++)
		for (int i = 0; i < ld; i++)
			blas_set(tile, i, j, app_random_uniform(&generator) - 0.5);
	return tile;
}

static struct blas_tile duplicate(struct blas_tile tile)
{
	struct blas_tile copy = random_tile(tile.rows, tile.columns);
	memcpy(blas_data(copy), blas_data(tile), (size_t)tile.ld * (size_t)tile.columns * element);
	return copy;
}

/* Its lower triangle is a well-conditioned factor, and half of a positive definite matrix. */
static struct blas_tile heavy_diagonal(int side)
{
	struct blas_tile tile = random_tile(side, side);
	for (int i = 0; i < side; i++)
		blas_set(tile, i, i, blas_get(tile, i, i) + 1 + sqrt(side));
	return tile;
}

static struct blas_tile temporary(int rows, int columns)
{
	return (struct blas_tile){0, 0, element, rows, columns, rows};
}

static void run(struct starpu_codelet *codelet, const struct blas_tile *tiles)
{
	struct starpu_task *task = starpu_task_create();
	starpu_data_handle_t handles[STARPU_NMAXBUFS];
	int count = codelet->nbuffers;
	for (int i = 0; i < count; i++)
		task->handles[i] = handles[i] = dense_register(tiles[i]);
	task->cl = codelet;
	task->execute_on_a_specific_worker = 1;
	task->workerid = (unsigned)device_worker();
	ck_assert_int_eq(starpu_task_submit(task), 0);
	wait_for_all();
	for (int i = 0; i < count; i++)
		starpu_data_unregister(handles[i]);
}

/* The first `terms` terms of element (i, j) of a b'. */
static double row_by_row(struct blas_tile a, int i, struct blas_tile b, int j, int terms)
{
	double sum = 0;
	for (int k = 0; k < terms; k++)
		sum += blas_get(a, i, k) * blas_get(b, j, k);
	return sum;
}

static void expect_near(double found, double wanted, int terms, int i, int j)
{
	double tolerance = 4 * (terms + 1) * (element == sizeof(double) ? DBL_EPSILON : FLT_EPSILON);
	require(fabs(found - wanted) <= tolerance, "element (%d, %d) is %.17g, not %.17g", i, j, found,
		wanted);
}

static struct blas_tile transpose(struct blas_tile tile)
{
	struct blas_tile turned = random_tile(tile.columns, tile.rows);
	for (int j = 0; j < tile.columns; j++)
		for (int i = 0; i < tile.rows; i++)
			blas_set(turned, j, i, blas_get(tile, i, j));
	return turned;
}

/* c must be before + sign a b', but for its padding and, with `lower`, its upper triangle. */
static void expect_product(struct blas_tile c, struct blas_tile before, double sign, struct blas_tile a,
			   struct blas_tile b, bool lower)
{
	for (int j = 0; j < c.columns; j++)
		for (int i = 0; i < c.ld; i++) {
			int terms = i < c.rows && (!lower || i >= j) ? a.columns : 0;
			expect_near(blas_get(c, i, j),
				    blas_get(before, i, j) + sign * row_by_row(a, i, b, j, terms), terms, i,
				    j);
		}
}

static void check_products(const int shape[3])
{
	struct blas_tile a = random_tile(shape[0], shape[2]);
	struct blas_tile b = random_tile(shape[1], shape[2]);
	struct blas_tile before = random_tile(shape[0], shape[1]);
	struct blas_tile square = random_tile(shape[0], shape[0]);
	struct blas_tile added = duplicate(before);
	struct blas_tile subtracted = duplicate(before);
	struct blas_tile triangle = duplicate(square);
	if (plain) {
		blas_plain_ops.gemm(BLAS_ADD, a, transpose(b), added);
		blas_plain_ops.gemm(BLAS_SUBTRACT_TRANSPOSED, a, b, subtracted);
		blas_plain_ops.syrk(a, triangle);
	} else {
		run(&blas_gemm, (struct blas_tile[]){a, transpose(b), added});
		run(&blas_update, (struct blas_tile[]){a, b, subtracted});
		run(&blas_syrk, (struct blas_tile[]){a, triangle});
	}
	expect_product(added, before, 1, a, b, false);
	expect_product(subtracted, before, -1, a, b, false);
	expect_product(triangle, square, -1, a, a, true);
}

static void expect_solution(struct blas_tile x, struct blas_tile l, struct blas_tile b)
{
	for (int j = 0; j < b.columns; j++)
		for (int i = 0; i < b.rows; i++)
			expect_near(row_by_row(x, i, l, j, j + 1), blas_get(b, i, j), b.columns, i, j);
}

static void check_solves(int rows, int side)
{
	struct blas_tile l = heavy_diagonal(side);
	struct blas_tile b = random_tile(rows, side);
	struct blas_tile x = duplicate(b);
	if (plain)
		blas_plain_ops.trsm(l, x);
	else
		run(&blas_trsm, (struct blas_tile[]){l, x});
	expect_solution(x, l, b);

	struct blas_tile inverses = random_tile(blas_min(side, BLAS_INVERTED_BLOCK), side);
	x = duplicate(b);
	run(&blas_invert, (struct blas_tile[]){l, inverses});
	run(&blas_trsm_inverted, (struct blas_tile[]){l, x, inverses, temporary(rows + 1, side)});
	expect_solution(x, l, b);
}

static int factor(struct blas_tile a)
{
	int failed_row = -1;
	if (plain)
		blas_plain_ops.potrf(a, blas_status(&failed_row), temporary(0, 0));
	else
		run(&blas_potrf,
		    (struct blas_tile[]){a, blas_status(&failed_row), temporary(blas_workspace_size(), 1)});
	return failed_row;
}

static void check_factors(int side)
{
	struct blas_tile a = heavy_diagonal(side);
	struct blas_tile l = duplicate(a);
	ck_assert_int_eq(factor(l), 0);
	for (int j = 0; j < side; j++)
		for (int i = j; i < side; i++)
			expect_near(row_by_row(l, i, l, j, j + 1), blas_get(a, i, j), side + 2, i, j);
	blas_set(a, side / 2, side / 2, -1);
	ck_assert_int_eq(factor(a), side / 2 + 1);
}

static void check_operations(void)
{
	for (size_t i = 0; i < COUNT_OF(shapes); i++) {
		check_products(shapes[i]);
		check_solves(shapes[i][0], shapes[i][1]);
		check_factors(shapes[i][0]);
	}
	check_solves(7, LARGEST);
}

/* One test for all of them, because each start builds the OpenCL program again. */
START_TEST(codelets_agree_with_plain_sums)
{
	begin(_i, BLAS_LOCAL);
	check_operations();
	end();
}
END_TEST

START_TEST(kernels_without_a_blas_agree_with_plain_sums)
{
	begin(_i, BLAS_LOCAL);
	plain = true;
	check_operations();
	end();
}
END_TEST

START_TEST(simple_opencl_kernels_agree_with_plain_sums)
{
	static const enum blas_kernel kernels[] = {BLAS_NAIVE, BLAS_PRIVATE};
	begin(_i, kernels[_i]);
	for (size_t i = 0; i < COUNT_OF(shapes); i++)
		check_products(shapes[i]);
	end();
}
END_TEST

__attribute__((constructor)) static void add_tests(void)
{
	suite_add_loop("tiles", EVERYWHERE, codelets_agree_with_plain_sums, 2);
	suite_add_loop("tiles", ON_CPUS, kernels_without_a_blas_agree_with_plain_sums, 2);
	suite_add_loop("tiles", ON_DEVICES, simple_opencl_kernels_agree_with_plain_sums, 2);
}
