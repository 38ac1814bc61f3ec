/* Gets the workers ready for the codelets. Vendor libraries load a kernel when it is first called, which
 * takes far longer than a task, so each device first runs every shape of call here, unseen by the scheduler.
 */
#include "codelets/blas/backends.h"

/* cuBLAS picks among its kernels by size up to about this side. An OpenCL kernel is the same at any size. */
enum { CUDA_REHEARSAL_SIDE = 4096, OPENCL_REHEARSAL_SIDE = 64, CLBLAST_REHEARSAL_SIDE = 1024 };
enum { REHEARSAL_TILES = 4 };

static struct blas_setup current;
static int workspace_sizes[STARPU_NMAXWORKERS];

int blas_workspace_size(void)
{
	int size = 1;
	for (unsigned worker = 0; worker < starpu_worker_get_count(); worker++)
		if (workspace_sizes[worker] > size)
			size = workspace_sizes[worker];
	return size;
}

static struct blas_tile corner(struct blas_tile tile, int rows, int columns)
{
	return (struct blas_tile){tile.base, tile.offset, tile.element, rows, columns, rows};
}

static void rehearse_product(const struct blas_ops *ops, const struct blas_tile *tiles, const int sides[2])
{
	/* Each of the three dimensions may be a whole tile's or the edge's. */
	for (int shape = 0; shape < (sides[0] == sides[1] ? 1 : 8); shape++) {
		int m = sides[shape % 2];
		int n = sides[shape / 2 % 2];
		int k = sides[shape / 4];
		ops->gemm(BLAS_ADD, corner(tiles[0], m, k), corner(tiles[1], k, n), corner(tiles[2], m, n));
	}
}

static void rehearse_cholesky(const struct blas_ops *ops, const struct blas_tile *tiles, const int sides[2],
			      struct blas_tile workspace)
{
	struct blas_tile status = {tiles[3].base, 0, sizeof(int), 1, 1, 1};
	struct blas_tile l = tiles[0];
	struct blas_tile inverses = corner(tiles[1], blas_min(l.rows, BLAS_INVERTED_BLOCK), l.columns);
	blas_invert_blocks(ops, l, inverses);
	for (int i = 0; i < (sides[0] == sides[1] ? 1 : 2); i++) {
		struct blas_tile b = corner(tiles[2], sides[i], l.columns);
		struct blas_tile diagonal = corner(tiles[2], sides[i], sides[i]);
		struct blas_tile panel = corner(tiles[1], sides[i], l.columns);
		blas_solve_by_products(ops, l, b, inverses, tiles[3]);
		ops->gemm(BLAS_SUBTRACT_TRANSPOSED, panel, l, b);
		ops->syrk(panel, diagonal);
		ops->identity(diagonal);
		ops->potrf(diagonal, status, workspace);
	}
}

static size_t bytes_of(struct blas_tile tile)
{
	return (size_t)tile.rows * (size_t)tile.columns * tile.element;
}

/* A device with no room for this is not warmed up: its first tasks are slower, and no more. */
static void rehearse(const struct blas_ops *ops, int largest_side, int workspace_size)
{
	unsigned node = starpu_worker_get_memory_node((unsigned)starpu_worker_get_id());
	const int sides[2] = {blas_min(current.tile, largest_side), blas_min(current.edge, largest_side)};
	struct blas_tile tiles[REHEARSAL_TILES + 1];
	int allocated = 0;
	for (; allocated <= REHEARSAL_TILES; allocated++) {
		struct blas_tile *tile = &tiles[allocated];
		*tile = (struct blas_tile){.element = current.element};
		*tile = allocated < REHEARSAL_TILES ? corner(*tile, sides[0], sides[0])
						    : corner(*tile, workspace_size, 1);
		tile->base = starpu_malloc_on_node(node, bytes_of(*tile));
		if (!tile->base)
			break;
		ops->identity(*tile);
	}
	if (allocated > REHEARSAL_TILES && current.job == BLAS_PRODUCT)
		rehearse_product(ops, tiles, sides);
	else if (allocated > REHEARSAL_TILES)
		rehearse_cholesky(ops, tiles, sides, tiles[REHEARSAL_TILES]);
	ops->wait();
	for (int i = 0; i < allocated; i++)
		starpu_free_on_node(node, tiles[i].base, bytes_of(tiles[i]));
}

#ifdef HAVE_CUSOLVER
static void prepare_cuda_worker(void *unused)
{
	(void)unused;
	const int sides[] = {current.tile, current.edge, blas_min(current.tile, CUDA_REHEARSAL_SIDE)};
	int size = 1;
	for (size_t i = 0; i < sizeof sides / sizeof sides[0] && current.job == BLAS_CHOLESKY; i++) {
		struct blas_tile shape = {.element = current.element};
		int needed = blas_cuda_workspace_size(corner(shape, sides[i], sides[i]));
		size = needed > size ? needed : size;
	}
	workspace_sizes[starpu_worker_get_id()] = size;
	rehearse(&blas_cuda_ops, CUDA_REHEARSAL_SIDE, size);
}
#endif

static void prepare_opencl_worker(void *unused)
{
	(void)unused;
	const struct blas_ops *ops = blas_ops_of(starpu_worker_get_id());
	if (ops)
		rehearse(ops, current.kernel == BLAS_LIBRARY ? CLBLAST_REHEARSAL_SIDE : OPENCL_REHEARSAL_SIDE,
			 1);
}

#ifdef HAVE_BLAS
/* An OpenBLAS built on OpenMP keeps its thread count for each calling thread. */
static void prepare_cpu_worker(void *unused)
{
	(void)unused;
	blas_cblas_set_threads(1);
}
#endif

void blas_start(const struct blas_setup *setup)
{
	current = *setup;
#ifdef HAVE_BLAS
	blas_cblas_set_threads(1);
	if (starpu_cpu_worker_get_count())
		starpu_execute_on_each_worker(prepare_cpu_worker, NULL, STARPU_CPU);
#endif
#ifdef HAVE_CUSOLVER
	if (starpu_cuda_worker_get_count()) {
		blas_cuda_start(current.job);
		starpu_execute_on_each_worker(prepare_cuda_worker, NULL, STARPU_CUDA);
	}
#endif
#ifdef HAVE_OPENCL
	blas_opencl_start(setup);
#endif
	if (starpu_opencl_worker_get_count())
		starpu_execute_on_each_worker(prepare_opencl_worker, NULL, STARPU_OPENCL);
	blas_define_codelets(setup);
}

void blas_stop(void)
{
#ifdef HAVE_OPENCL
	blas_opencl_stop();
#endif
#ifdef HAVE_CUSOLVER
	if (starpu_cuda_worker_get_count())
		blas_cuda_stop(current.job);
#endif
}
