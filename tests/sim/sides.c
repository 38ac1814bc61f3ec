/* Where the default policy runs chains of brief tasks, between CPUs and a mock device that takes 20
 * microseconds for each. */
#include "base/sync.h"
#include "tests/faults/mock.h"
#include "tests/support/process.h"
#include "tests/support/runner.h"

#include <check.h>
#include <starpu.h>

enum { MOST_CHAINS = 32, STEPS = 200, WORDS = 8192 };

static struct chain {
	starpu_data_handle_t handle;
	int words[WORDS];
	int on_cpus, moves;
	bool was_on_cpu;
} chains[MOST_CHAINS];

static int cpu_microseconds;

static void note_step(struct chain *chain, bool on_cpu)
{
	chain->on_cpus += on_cpu;
	chain->moves += on_cpu != chain->was_on_cpu;
	chain->was_on_cpu = on_cpu;
}

static void step_on_cpu(void *buffers[], void *chain)
{
	clock_spin((int64_t)cpu_microseconds * MICROSECOND);
	++*(int *)STARPU_VECTOR_GET_PTR(buffers[0]);
	note_step(chain, true);
}

static void increment(const void *counter)
{
	++**(int *const *)counter;
}

static void step_on_device(void *buffers[], void *chain)
{
	int *counter = (int *)STARPU_VECTOR_GET_PTR(buffers[0]);
	mock_launch(increment, (const void *)&counter, sizeof counter);
	note_step(chain, false);
}

static void submit_step(struct chain *chain, unsigned where)
{
	static struct starpu_codelet step = {.cpu_funcs = {step_on_cpu},
					     .cuda_funcs = {step_on_device},
					     .cuda_flags = {STARPU_CUDA_ASYNC},
					     .nbuffers = 1,
					     .modes = {STARPU_RW}};
	ck_assert_int_eq(starpu_task_insert(&step, STARPU_RW, chain->handle, STARPU_CL_ARGS_NFREE, chain,
					    sizeof *chain, STARPU_EXECUTE_WHERE, (unsigned long long)where,
					    0),
			 0);
}

/* Each chain is first measured on both sides, and is left on the second. Returns the sums over the rest. */
static struct chain *run_chains(int count, unsigned first, unsigned second)
{
	enum { MEASURED = 10 };
	set_variables("STARPU_NCPU=2;STARPU_NCUDA=1;STARPU_PERF_MODEL_DIR=/dev/null/none;STARPU_SILENT=1");
	mock_install(FAULT_COUNT, 0);
	ck_assert_int_eq(starpu_init(NULL), 0);
	for (struct chain *chain = chains; chain < chains + count; chain++) {
		starpu_vector_data_register(&chain->handle, STARPU_MAIN_RAM, (uintptr_t)chain->words, WORDS,
					    sizeof(int));
		for (int i = 0; i < MEASURED; i++)
			submit_step(chain, i < MEASURED / 2 ? first : second);
		starpu_task_wait_for_all();
		chain->on_cpus = chain->moves = 0;
	}
	starpu_pause();
	for (int i = 0; i < count * STEPS; i++)
		submit_step(&chains[i % count], STARPU_CPU | STARPU_CUDA);
	starpu_resume();
	static struct chain sums;
	for (struct chain *chain = chains; chain < chains + count; chain++) {
		starpu_data_unregister(chain->handle);
		ck_assert_int_eq(chain->words[0], MEASURED + STEPS);
		sums.on_cpus += chain->on_cpus;
		sums.moves += chain->moves;
	}
	starpu_shutdown();
	return &sums;
}

START_TEST(a_lone_chain_leaves_a_slower_cpu)
{
	cpu_microseconds = 40;
	ck_assert_int_lt(run_chains(1, STARPU_CUDA, STARPU_CPU)->on_cpus, STEPS / 10);
}
END_TEST

START_TEST(a_lone_chain_leaves_a_slower_device)
{
	ck_assert_int_gt(run_chains(1, STARPU_CPU, STARPU_CUDA)->on_cpus, STEPS * 3 / 4);
}
END_TEST

START_TEST(chains_seldom_change_sides)
{
	cpu_microseconds = 30;
	ck_assert_int_lt(run_chains(MOST_CHAINS, STARPU_CUDA, STARPU_CPU)->moves, MOST_CHAINS * STEPS / 10);
}
END_TEST

int main(void)
{
	TCase *tests = tcase_create("sides");
	tcase_set_timeout(tests, 60);
	tcase_add_test(tests, a_lone_chain_leaves_a_slower_cpu);
	tcase_add_test(tests, a_lone_chain_leaves_a_slower_device);
	tcase_add_test(tests, chains_seldom_change_sides);
	return run_case("sides", tests);
}
