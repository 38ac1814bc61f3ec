/* Checked submission: what a codelet sees of its arguments and its buffers. */
#include "tests/support/suite.h"

#include <orrery.h>

struct step {
	char tag;
	uint64_t addend;
};
typedef ORRERY_VARIABLE(uint64_t) cell;
typedef ORRERY_SIGNATURE(struct step, (STARPU_RW, cell, to), (STARPU_R, cell, from)) step_codelet;

static void take_step(void *buffers[], void *arg)
{
	ORRERY_OPEN(step_codelet, call, buffers, arg);
	require(call.args->tag == 't' && call.to.nx == 1, "the arguments were damaged");
	*call.to.data = 3 * *call.to.data + *call.from.data + call.args->addend;
}

/* With a callback, a codelet's tasks take the general path. */
START_TEST(typed_tasks_give_the_sequential_result)
{
	enum { CELLS = 5, TASKS = 2000 };
	step_codelet stepping = ORRERY_CODELET(step_codelet, .cpu_funcs = {take_step});
	stepping.codelet.callback_func = _i ? free : NULL;
	uint64_t values[CELLS] = {0};
	uint64_t expected[CELLS] = {0};
	cell cells[CELLS];
	for (size_t i = 0; i < CELLS; i++)
		orrery_register_variable(&cells[i], &values[i]);
	unsigned seed = 1;
	for (struct step step = {'t', 0}; step.addend < TASKS; step.addend++) {
		int to = rand_r(&seed) % CELLS;
		int from = rand_r(&seed) % CELLS;
		expected[to] = 3 * expected[to] + expected[from] + step.addend;
		require(!orrery_submit(&stepping, &step, (STARPU_RW, cells[to]), (STARPU_R, cells[from])),
			"refused");
	}
	for (size_t i = 0; i < CELLS; i++)
		starpu_data_unregister(cells[i].handle);
	wait_for_all();
	ck_assert_mem_eq(values, expected, sizeof values);
}
END_TEST

typedef ORRERY_MATRIX(short) shorts;
typedef ORRERY_VECTOR(int) ints;
typedef ORRERY_SIGNATURE(struct orrery_no_args, (STARPU_R, shorts, matrix), (STARPU_SCRATCH, ints, scratch),
			 (STARPU_W, ints, sums)) sum_codelet;

static void sum_columns(void *buffers[], void *arg)
{
	ORRERY_OPEN(sum_codelet, call, buffers, arg);
	require(starpu_task_get_current()->priority == 7 && call.scratch.nx == 9, "the task was damaged");
	for (size_t y = 0; y < call.matrix.ny; y++) {
		call.scratch.data[y] = 0;
		for (size_t x = 0; x < call.matrix.nx; x++)
			call.scratch.data[y] += call.matrix.data[x + y * call.matrix.ld];
		call.sums.data[y] = call.scratch.data[y];
	}
}

START_TEST(views_have_their_handles_shapes)
{
	static sum_codelet summing = ORRERY_CODELET(sum_codelet, .cpu_funcs = {sum_columns});
	short elements[] = {1, 2, 3, 99, 4, 5, 6, 99};
	int results[2] = {0};
	shorts matrix;
	ints scratch;
	ints sums;
	orrery_register_matrix(&matrix, elements, 4, 3, 2);
	orrery_register_vector(&scratch, NULL, 9);
	orrery_register_vector(&sums, results, 2);
	ck_assert_int_eq(orrery_submit_with_priority(7, &summing, ORRERY_NO_ARGS, (STARPU_R, matrix),
						     (STARPU_SCRATCH, scratch), (STARPU_W, sums)),
			 0);
	ck_assert_int_eq(orrery_submit(&summing, ORRERY_NO_ARGS, (STARPU_R, (shorts){0}),
				       (STARPU_SCRATCH, scratch), (STARPU_W, sums)),
			 -EINVAL);
	starpu_data_unregister(matrix.handle);
	starpu_data_unregister(scratch.handle);
	starpu_data_unregister(sums.handle);
	ck_assert(results[0] == 6 && results[1] == 15);
}
END_TEST

__attribute__((constructor)) static void add_tests(void)
{
	suite_add_loop("typed", ON_CPUS, typed_tasks_give_the_sequential_result, 2);
	suite_add("typed", ON_CPUS, views_have_their_handles_shapes, NULL);
}
