/* Where the default policy runs chains of brief tasks, between CPUs and a mock device that takes 20
 * microseconds for each. */
#include "base/sync.h"
#include "tests/faults/mock.h"
#include "tests/support/process.h"
#include "tests/support/runner.h"

#include <check.h>
#include <starpu.h>

enum {
	MOST_CHAINS = 32,
	STEPS = 200,
	WORDS = 8192,
	MEASURED = 10,
	WARMING = 30,
	ANYWHERE = STARPU_CPU | STARPU_CUDA
};

static struct chain {
	starpu_data_handle_t handle;
	int words[WORDS];
	int on_cpus, moves;
	bool was_on_cpu;
} chains[MOST_CHAINS];

static int cpu_microseconds;
/* Without a model, tasks that only CPUs may run are not measured. */
static struct starpu_perfmodel history = {.type = STARPU_HISTORY_BASED};

static void note_step(struct chain *chain, bool on_cpu)
{
	chain->on_cpus += on_cpu;
	chain->moves += on_cpu != chain->was_on_cpu;
	chain->was_on_cpu = on_cpu;
}

static void note_cpu(void *buffers[], void *chain)
{
	(void)buffers;
	note_step(chain, true);
}

static void note_device(void *buffers[], void *chain)
{
	(void)buffers;
	note_step(chain, false);
}

static void note_cpu_slowly(void *buffers[], void *chain)
{
	clock_spin((int64_t)cpu_microseconds * MICROSECOND);
	note_cpu(buffers, chain);
}

static void step_on_cpu(void *buffers[], void *chain)
{
	++*(int *)STARPU_VECTOR_GET_PTR(buffers[0]);
	note_cpu_slowly(buffers, chain);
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

static void submit(struct starpu_codelet *codelet, starpu_data_handle_t handle, struct chain *chain,
		   unsigned where)
{
	ck_assert_int_eq(starpu_task_insert(codelet, STARPU_RW, handle, STARPU_CL_ARGS_NFREE, chain,
					    sizeof *chain, STARPU_EXECUTE_WHERE, (unsigned long long)where,
					    0),
			 0);
}

static void submit_step(struct chain *chain, unsigned where)
{
	static struct starpu_codelet step = {.cpu_funcs = {step_on_cpu},
					     .cuda_funcs = {step_on_device},
					     .cuda_flags = {STARPU_CUDA_ASYNC},
					     .model = &history,
					     .nbuffers = 1,
					     .modes = {STARPU_RW}};
	submit(&step, chain->handle, chain, where);
}

/* Each chain is first measured on both sides, and is left on the second. Returns the sums over the rest. */
static struct chain *run_chains(int count, unsigned first, unsigned second)
{
	mock_start("");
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
		submit_step(&chains[i % count], ANYWHERE);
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

/* Tasks that have kept to the CPUs skip placement, which they must not once their data is on the device. */
START_TEST(quick_tasks_follow_large_data_to_the_device)
{
	static char bytes[4 << 20];
	static struct starpu_codelet touch = {.cpu_funcs = {note_cpu},
					      .cuda_funcs = {note_device},
					      .cuda_flags = {STARPU_CUDA_ASYNC},
					      .model = &history,
					      .nbuffers = 1,
					      .modes = {STARPU_RW}};
	/* The mock copies in no longer than it computes. */
	mock_start("STARPU_SCHED_BETA=10");
	starpu_data_handle_t handle = NULL;
	starpu_variable_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)bytes, sizeof bytes);
	for (int i = 0; i < 2 * MEASURED; i++) {
		submit(&touch, handle, chains,
		       i < MEASURED / 2 ? STARPU_CUDA
		       : i < MEASURED   ? STARPU_CPU
					: ANYWHERE);
		starpu_task_wait_for_all();
	}
	ck_assert(chains->was_on_cpu);
	starpu_pause();
	submit(&touch, handle, chains, STARPU_CUDA);
	submit(&touch, handle, chains, ANYWHERE);
	starpu_resume();
	starpu_task_wait_for_all();
	ck_assert(!chains->was_on_cpu);
	starpu_data_unregister(handle);
	starpu_shutdown();
}
END_TEST

START_TEST(chains_seldom_change_sides)
{
	cpu_microseconds = 30;
	ck_assert_int_lt(run_chains(MOST_CHAINS, STARPU_CUDA, STARPU_CPU)->moves, MOST_CHAINS * STEPS / 10);
}
END_TEST

static atomic_int blocked, counted;

static void count_one(void *buffers[], void *unused)
{
	(void)buffers;
	(void)unused;
	counted++;
}

static void count_slowly(void *buffers[], void *unused)
{
	clock_spin((int64_t)100 * MICROSECOND);
	count_one(buffers, unused);
}

static void block(void *buffers[], void *unused)
{
	(void)buffers;
	(void)unused;
	blocked++;
	await(&counted, MEASURED + WARMING + STEPS);
}

/* The tasks are first slower on a CPU, and then so quick that they skip placement. */
START_TEST(a_device_takes_back_what_blocked_cpus_were_given)
{
	static struct starpu_codelet either = {
		.cuda_funcs = {count_one}, .cuda_flags = {STARPU_CUDA_ASYNC}, .model = &history};
	static struct starpu_codelet blocker = {.cpu_funcs = {block}};
	either.cpu_funcs[0] = _i ? count_one : count_slowly;
	mock_start("");
	for (int i = 0; i < MEASURED; i++)
		ck_assert_int_eq(starpu_task_insert(&either, STARPU_EXECUTE_WHERE,
						    i % 2 ? STARPU_CPU : STARPU_CUDA, STARPU_TASK_SYNCHRONOUS,
						    1, 0),
				 0);
	for (int i = 0; i < WARMING; i++)
		ck_assert_int_eq(starpu_task_insert(&either, STARPU_TASK_SYNCHRONOUS, 1, 0), 0);
	for (int i = 0; i < 2; i++)
		ck_assert_int_eq(starpu_task_insert(&blocker, 0), 0);
	await(&blocked, 2);
	starpu_pause();
	for (int i = 0; i < STEPS; i++)
		ck_assert_int_eq(starpu_task_insert(&either, 0), 0);
	starpu_resume();
	starpu_shutdown();
	ck_assert_int_eq(counted, MEASURED + WARMING + STEPS);
}
END_TEST

/* The device's line is far longer than the task takes on a CPU, but the task would go to its front. */
START_TEST(an_urgent_task_stays_off_a_slower_cpu)
{
	enum { LINE = 5000 };
	static struct starpu_codelet urgent = {.cpu_funcs = {note_cpu_slowly},
					       .cuda_funcs = {note_device},
					       .cuda_flags = {STARPU_CUDA_ASYNC},
					       .nbuffers = 1,
					       .modes = {STARPU_R},
					       .model = &history};
	static struct starpu_codelet filler = {.cuda_funcs = {count_one},
					       .cuda_flags = {STARPU_CUDA_ASYNC},
					       .nbuffers = 1,
					       .modes = {STARPU_R}};
	cpu_microseconds = 3000;
	mock_start("");
	mock_set_time(1000);
	starpu_variable_data_register(&chains->handle, STARPU_MAIN_RAM, (uintptr_t)chains->words,
				      sizeof chains->words);
	for (int i = 0; i < MEASURED; i++)
		ck_assert_int_eq(starpu_task_insert(&urgent, STARPU_R, chains->handle, STARPU_CL_ARGS_NFREE,
						    chains, sizeof *chains, STARPU_EXECUTE_WHERE,
						    i % 2 ? STARPU_CUDA : STARPU_CPU, STARPU_TASK_SYNCHRONOUS,
						    1, 0),
				 0);
	starpu_pause();
	for (int i = 0; i < LINE; i++)
		ck_assert_int_eq(starpu_task_insert(&filler, STARPU_R, chains->handle, 0), 0);
	ck_assert_int_eq(starpu_task_insert(&urgent, STARPU_R, chains->handle, STARPU_CL_ARGS_NFREE, chains,
					    sizeof *chains, STARPU_PRIORITY, 1, 0),
			 0);
	starpu_resume();
	starpu_data_unregister(chains->handle);
	starpu_shutdown();
	ck_assert(!chains->was_on_cpu);
}
END_TEST

static double cheap_on_cpus(struct starpu_task *task, unsigned worker, unsigned implementation)
{
	(void)task;
	(void)implementation;
	return starpu_worker_get_type((int)worker) == STARPU_CPU_WORKER ? 1 : 1e6;
}

static void note_count(void *buffers[], void *before)
{
	(void)buffers;
	*(int *)before = counted;
}

START_TEST(an_urgent_task_placed_on_cpus_goes_before_their_own)
{
	static struct starpu_perfmodel model = {.type = STARPU_PER_WORKER,
						.worker_cost_function = cheap_on_cpus};
	static struct starpu_codelet urgent = {
		.cpu_funcs = {note_count}, .cuda_funcs = {note_count}, .model = &model};
	static struct starpu_codelet own = {.cpu_funcs = {count_slowly}};
	int before = STEPS;
	mock_start("STARPU_NCPU=1");
	starpu_pause();
	for (int i = 0; i < STEPS; i++)
		ck_assert_int_eq(starpu_task_insert(&own, STARPU_PRIORITY, 1, 0), 0);
	ck_assert_int_eq(starpu_task_insert(&urgent, STARPU_PRIORITY, 2, STARPU_CL_ARGS_NFREE, &before,
					    sizeof before, 0),
			 0);
	starpu_resume();
	starpu_shutdown();
	ck_assert_int_lt(before, STEPS / 2);
}
END_TEST

int main(void)
{
	TCase *tests = tcase_create("sides");
	tcase_set_timeout(tests, 60);
	tcase_add_test(tests, a_lone_chain_leaves_a_slower_cpu);
	tcase_add_test(tests, a_lone_chain_leaves_a_slower_device);
	tcase_add_test(tests, quick_tasks_follow_large_data_to_the_device);
	tcase_add_test(tests, chains_seldom_change_sides);
	tcase_add_loop_test(tests, a_device_takes_back_what_blocked_cpus_were_given, 0, 2);
	tcase_add_test(tests, an_urgent_task_placed_on_cpus_goes_before_their_own);
	tcase_add_test(tests, an_urgent_task_stays_off_a_slower_cpu);
	return run_case("sides", tests);
}
