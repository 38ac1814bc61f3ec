/* Large tiles that are windows into one pinned matrix, which a CUDA device copies in several ways at once. */
#include "tests/support/suite.h"

enum { ACROSS = 4, MOST_TILES = 36 };

/* In words. The rows are a few to a buffer of the copying kernel, uneven pieces, very short, and long. */
static const struct tiling {
	uint32_t width, rows, down;
} tilings[] = {{384, 384, 9}, {1028, 161, 3}, {12, 11001, 3}, {2052, 1030, 1}};

static void copy_tile(void *buffers[], void *unused)
{
	(void)unused;
	const size_t word = sizeof(uint32_t);
	require(cudaMemcpy2DAsync(
			(void *)STARPU_MATRIX_GET_PTR(buffers[1]), STARPU_MATRIX_GET_LD(buffers[1]) * word,
			(void *)STARPU_MATRIX_GET_PTR(buffers[0]), STARPU_MATRIX_GET_LD(buffers[0]) * word,
			STARPU_MATRIX_GET_NX(buffers[0]) * word, STARPU_MATRIX_GET_NY(buffers[0]),
			cudaMemcpyDeviceToDevice, starpu_cuda_get_local_stream()) == cudaSuccess,
		"cudaMemcpy2DAsync failed");
}

static starpu_data_handle_t register_tile(uint32_t *matrix, struct tiling tiling, size_t tile)
{
	starpu_data_handle_t handle = NULL;
	uint32_t pitch = ACROSS * tiling.width;
	uint32_t *corner = matrix + tile / ACROSS * tiling.rows * pitch + tile % ACROSS * tiling.width;
	starpu_matrix_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)corner, pitch, tiling.width,
				    tiling.rows, sizeof *matrix);
	return handle;
}

static size_t count_differences(const uint32_t *left, const uint32_t *right, size_t words)
{
	size_t count = 0;
	for (size_t i = 0; i < words; i++)
		count += left[i] != right[i];
	return count;
}

static void copy_by_tiles(struct tiling tiling)
{
	static struct starpu_codelet codelet = {.cuda_funcs = {copy_tile},
						.cuda_flags = {STARPU_CUDA_ASYNC},
						.nbuffers = 2,
						.modes = {STARPU_R, STARPU_W}};
	const size_t tiles = (size_t)ACROSS * tiling.down;
	const size_t words = tiles * tiling.width * tiling.rows;
	uint32_t *from = NULL;
	ck_assert_int_eq(starpu_malloc((void **)&from, 2 * words * sizeof *from), 0);
	for (uint32_t round = 1; round <= 3; round++) {
		for (uint32_t i = 0; i < words; i++)
			from[i] = (i + round) * 2654435761U;
		starpu_data_handle_t handles[MOST_TILES][2] = {0};
		for (size_t tile = 0; tile < tiles; tile++) {
			handles[tile][0] = register_tile(from, tiling, tile);
			handles[tile][1] = register_tile(from + words, tiling, tile);
			ck_assert_int_eq(starpu_task_insert(&codelet, STARPU_R, handles[tile][0], STARPU_W,
							    handles[tile][1], 0),
					 0);
		}
		for (size_t i = 0; i < 2 * tiles; i++)
			starpu_data_unregister(handles[i / 2][i % 2]);
		ck_assert_uint_eq(count_differences(from, from + words, words), 0);
	}
	starpu_free_noflag(from, 2 * words * sizeof *from);
}

START_TEST(windows_into_a_pinned_matrix_go_there_and_back)
{
	for (size_t i = 0; i < sizeof tilings / sizeof *tilings; i++)
		copy_by_tiles(tilings[i]);
}
END_TEST

__attribute__((constructor)) static void add_tests(void)
{
	suite_add("tiles", ON_CUDA, windows_into_a_pinned_matrix_go_there_and_back, NULL);
}
