/* When CPUs are tried beside a far faster device, and that its line grows long enough for that. A mock stands
 * in for it. */
#include "data/node.h"
#include "tests/faults/mock.h"
#include "tests/support/process.h"
#include "tests/support/runner.h"

#include <check.h>
#include <starpu.h>

enum { SPEED = 1000 };

static atomic_int on_cpus;

static void count_on_cpu(void *buffers[], void *unused)
{
	(void)buffers;
	(void)unused;
	on_cpus++;
}

static void do_nothing(void *buffers[], void *unused)
{
	(void)buffers;
	(void)unused;
}

static bool holding;

/* Else the device might empty its line before a CPU has woken to steal from it. */
static void hold_for_a_cpu(void *buffers[], void *unused)
{
	do_nothing(buffers, unused);
	if (holding)
		await(&on_cpus, 1);
}

static void start(const char *policy)
{
	mock_start(policy);
	nodes[1].device->speed = SPEED;
}

/* The backlog is counted in tasks, which the mock times at 20 microseconds each. */
static const struct {
	size_t bytes;
	int backlog;
	double flops;
	bool tried;
} cases[] = {{20 << 10, SPEED / 4, 0, true},
	     {20 << 10, SPEED / 50, 0, false},
	     {1 << 20, SPEED / 4, 0, false},
	     {1 << 20, SPEED / 4, 1e6, true},
	     {1 << 20, SPEED / 4, 1e10, false}};

START_TEST(cpus_are_tried_on_a_long_line_of_narrow_or_light_tasks)
{
	static struct starpu_codelet codelet = {.cpu_funcs = {count_on_cpu},
						.cuda_funcs = {hold_for_a_cpu},
						.nbuffers = 1,
						.modes = {STARPU_R}};
	static char bytes[1 << 20];
	start("STARPU_SCHED=dm");
	starpu_data_handle_t handle = NULL;
	starpu_variable_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)bytes, cases[_i].bytes);
	for (int i = 0; i < 5; i++)
		ck_assert_int_eq(starpu_task_insert(&codelet, STARPU_R, handle, STARPU_EXECUTE_ON_WORKER, 0,
						    STARPU_TASK_SYNCHRONOUS, 1, 0),
				 0);
	starpu_pause();
	holding = cases[_i].tried;
	for (int i = 0; i < cases[_i].backlog; i++)
		ck_assert_int_eq(
			starpu_task_insert(&codelet, STARPU_R, handle, STARPU_FLOPS, cases[_i].flops, 0), 0);
	starpu_resume();
	starpu_data_unregister(handle);
	starpu_shutdown();
	ck_assert_int_eq(on_cpus > 0, cases[_i].tried);
}
END_TEST

/* The line holds one task of each chain, far less than the CPUs' worst case. In the second case each chain
 * also reads its neighbour, so that one slow task would soon hold up all. */
START_TEST(cpus_are_tried_on_long_chains_that_nothing_else_awaits)
{
	enum { CHAINS = 64, STEPS = 100, BYTES = 300 << 10 };
	static struct starpu_codelet codelet = {.cpu_funcs = {count_on_cpu},
						.cuda_funcs = {hold_for_a_cpu},
						.nbuffers = 2,
						.modes = {STARPU_RW, STARPU_R}};
	static char bytes[2 * CHAINS + 1][BYTES];
	starpu_data_handle_t handles[2 * CHAINS + 1];
	bool coupled = _i;
	start("STARPU_SCHED=auto");
	for (int i = 0; i <= 2 * CHAINS; i++)
		starpu_variable_data_register(&handles[i], STARPU_MAIN_RAM, (uintptr_t)bytes[i], BYTES);
	for (int i = 0; i < 5; i++)
		ck_assert_int_eq(starpu_task_insert(&codelet, STARPU_RW, handles[0], STARPU_R, handles[1],
						    STARPU_EXECUTE_ON_WORKER, 0, STARPU_TASK_SYNCHRONOUS, 1,
						    0),
				 0);
	starpu_pause();
	holding = !coupled;
	for (int step = 0; step < STEPS; step++)
		for (int i = 0, side = coupled * step % 2 * CHAINS; i < CHAINS; i++)
			ck_assert_int_eq(
				starpu_task_insert(
					&codelet, STARPU_RW, handles[side + i], STARPU_R,
					handles[coupled ? CHAINS - side + (i + 1) % CHAINS : 2 * CHAINS], 0),
				0);
	starpu_resume();
	for (int i = 0; i <= 2 * CHAINS; i++)
		starpu_data_unregister(handles[i]);
	starpu_shutdown();
	ck_assert_int_eq(on_cpus > 0, !coupled);
}
END_TEST

static atomic_int bystanders;

static void count_bystander(void *buffers[], void *unused)
{
	do_nothing(buffers, unused);
	bystanders++;
}

static void note_bystanders(void *buffers[], void *count)
{
	(void)buffers;
	*(int *)count = bystanders;
}

/* A reduction's own tasks are made late. Behind all others they would free their successors one at a time. */
START_TEST(a_reduction_is_combined_before_later_tasks)
{
	enum { BYSTANDERS = 2000 };
	static struct starpu_codelet any = {.cuda_funcs = {do_nothing}, .nbuffers = STARPU_VARIABLE_NBUFFERS};
	static struct starpu_codelet clear = {.cuda_funcs = {do_nothing}, .nbuffers = 1, .modes = {STARPU_W}};
	static struct starpu_codelet combine = {
		.cuda_funcs = {do_nothing}, .nbuffers = 2, .modes = {STARPU_RW | STARPU_COMMUTE, STARPU_R}};
	static struct starpu_codelet reader = {
		.cuda_funcs = {note_bystanders}, .nbuffers = 1, .modes = {STARPU_R}};
	static struct starpu_codelet bystander = {.cuda_funcs = {count_bystander}};
	start("STARPU_SCHED=dm");
	int sum = 0;
	int before = BYSTANDERS;
	starpu_data_handle_t handle = NULL;
	starpu_variable_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)&sum, sizeof sum);
	starpu_data_set_reduction_methods(handle, &combine, &clear);
	starpu_pause();
	ck_assert_int_eq(starpu_task_insert(&any, STARPU_REDUX, handle, 0), 0);
	ck_assert_int_eq(starpu_task_insert(&reader, STARPU_R, handle, STARPU_CL_ARGS_NFREE, &before,
					    sizeof before, 0),
			 0);
	for (int i = 0; i < BYSTANDERS; i++)
		ck_assert_int_eq(starpu_task_insert(&bystander, 0), 0);
	starpu_resume();
	starpu_data_unregister(handle);
	starpu_shutdown();
	ck_assert_int_lt(before, BYSTANDERS / 2);
}
END_TEST

int main(void)
{
	TCase *tests = tcase_create("trials");
	tcase_set_timeout(tests, 60);
	tcase_add_loop_test(tests, cpus_are_tried_on_a_long_line_of_narrow_or_light_tasks, 0,
			    sizeof cases / sizeof *cases);
	tcase_add_loop_test(tests, cpus_are_tried_on_long_chains_that_nothing_else_awaits, 0, 2);
	tcase_add_test(tests, a_reduction_is_combined_before_later_tasks);
	return run_case("trials", tests);
}
