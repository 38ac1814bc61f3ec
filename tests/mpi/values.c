/* The data and codelets of the tests. */
#include "tests/mpi/suite.h"

#include <stdlib.h>

static uint64_t *word_at(void *buffer, uint32_t index)
{
	uint32_t rows = STARPU_MATRIX_GET_NX(buffer);
	return (uint64_t *)STARPU_MATRIX_GET_PTR(buffer) +
	       (size_t)(index / rows) * STARPU_MATRIX_GET_LD(buffer) + index % rows;
}

static uint32_t word_count(void *buffer)
{
	return STARPU_MATRIX_GET_NX(buffer) * STARPU_MATRIX_GET_NY(buffer);
}

static uint64_t get(void *buffer)
{
	uint64_t number = *word_at(buffer, 0);
	for (uint32_t i = 0; i < word_count(buffer); i++)
		require(*word_at(buffer, i) == number * (2 * i + 1), "rank %d: word %u of a value is wrong",
			me, i);
	return number;
}

static void set(void *buffer, uint64_t number)
{
	for (uint32_t i = 0; i < word_count(buffer); i++)
		*word_at(buffer, i) = number * (2 * i + 1);
}

struct value value_create(uint32_t rows, uint32_t gap, uint64_t number)
{
	struct value value = {.rows = rows, .columns = 2, .stride = rows + gap};
	value.words = calloc((size_t)value.stride * value.columns, sizeof(uint64_t));
	starpu_matrix_data_register(&value.handle, STARPU_MAIN_RAM, (uintptr_t)value.words, value.stride,
				    rows, value.columns, sizeof(uint64_t));
	set(starpu_data_get_interface_on_node(value.handle, STARPU_MAIN_RAM), number);
	return value;
}

struct value value_without_home(uint32_t rows)
{
	struct value value = {.rows = rows, .columns = 2, .stride = rows};
	starpu_matrix_data_register(&value.handle, -1, 0, rows, rows, value.columns, sizeof(uint64_t));
	return value;
}

struct value value_spread(uint32_t rows, uint64_t number, int64_t tag, int owner)
{
	struct value value =
		owner == me ? value_create(rows, tag % 2 != 0, number) : value_without_home(rows);
	starpu_mpi_data_register(value.handle, tag, owner);
	return value;
}

uint64_t value_acquire(struct value value)
{
	require(starpu_data_acquire(value.handle, STARPU_R) == 0, "a value cannot be acquired");
	uint64_t number = get(starpu_data_get_interface_on_node(value.handle, STARPU_MAIN_RAM));
	starpu_data_release(value.handle);
	return number;
}

void value_destroy(struct value value)
{
	starpu_data_unregister(value.handle);
	for (uint32_t i = value.rows; value.words && i < value.stride; i++)
		require(value.words[i] == 0, "a transfer has written into a gap");
	free(value.words);
}

uint64_t stir(enum starpu_data_access_mode mode, uint64_t old, uint64_t sum)
{
	if (mode & (STARPU_COMMUTE | STARPU_REDUX | STARPU_MPI_REDUX))
		return old + sum;
	return (mode & STARPU_R ? old * 6364136223846793005U : 0) + sum;
}

static bool only_reads(enum starpu_data_access_mode mode)
{
	return !(mode & (STARPU_W | STARPU_REDUX | STARPU_MPI_REDUX));
}

static void run_stir(void **buffers, void *arg)
{
	struct starpu_task *task = starpu_task_get_current();
	uint64_t sum = 0;
	starpu_codelet_unpack_args(arg, &sum);
	for (unsigned i = 0; i < STARPU_TASK_GET_NBUFFERS(task); i++)
		sum += only_reads(STARPU_TASK_GET_MODE(task, i)) ? get(buffers[i]) : 0;
	for (unsigned i = 0; i < STARPU_TASK_GET_NBUFFERS(task); i++) {
		enum starpu_data_access_mode mode = STARPU_TASK_GET_MODE(task, i);
		if (!only_reads(mode))
			set(buffers[i], stir(mode, mode == STARPU_W ? 0 : get(buffers[i]), sum));
	}
}

struct starpu_codelet stir_codelet = {
	.cpu_funcs = {run_stir}, .nbuffers = STARPU_VARIABLE_NBUFFERS, .name = "stir"};

static void run_clear(void **buffers, void *arg)
{
	(void)arg;
	set(buffers[0], 0);
}

static void run_add(void **buffers, void *arg)
{
	(void)arg;
	set(buffers[0], get(buffers[0]) + get(buffers[1]));
}

void value_set_reduction(struct value value)
{
	static struct starpu_codelet clear = {.cpu_funcs = {run_clear}, .nbuffers = 1, .modes = {STARPU_W}};
	static struct starpu_codelet add = {
		.cpu_funcs = {run_add}, .nbuffers = 2, .modes = {STARPU_RW | STARPU_COMMUTE, STARPU_R}};
	starpu_data_set_reduction_methods(value.handle, &add, &clear);
}
