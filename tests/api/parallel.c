/* Parallel tasks: under pheft and peager, in teams, and on combined workers. */
#include "tests/support/suite.h"

#include <limits.h>
#include <sched.h>

enum { CPUS = 4 };

struct meeting {
	atomic_int arrived, ranks, workers, size;
};

/* Returns only if every rank is running at once. */
static void meet(void **buffers, void *argument)
{
	(void)buffers;
	struct meeting *meeting = argument;
	meeting->size = starpu_combined_worker_get_size();
	meeting->ranks |= 1 << starpu_combined_worker_get_rank();
	meeting->workers |= 1 << starpu_worker_get_id();
	require(starpu_task_get_current()->cl_arg == meeting, "a rank has another current task");
	meeting->arrived++;
	if (starpu_task_get_current()->cl->type == STARPU_SPMD)
		await(&meeting->arrived, meeting->size);
}

static struct starpu_codelet spmd = {.type = STARPU_SPMD, .max_parallelism = INT_MAX, .cpu_funcs = {meet}};
static struct starpu_codelet narrow = {.type = STARPU_SPMD, .max_parallelism = 2, .cpu_funcs = {meet}};
static struct starpu_codelet forking = {
	.type = STARPU_FORKJOIN, .max_parallelism = INT_MAX, .cpu_funcs = {meet}};
static struct starpu_codelet sequential = {.cpu_funcs = {meet}};

static void convene(struct starpu_codelet *codelet, struct meeting *meeting, unsigned context, int worker)
{
	ck_assert_int_eq(starpu_task_insert(codelet, STARPU_CL_ARGS_NFREE, meeting, sizeof *meeting,
					    STARPU_SCHED_CTX, context, STARPU_EXECUTE_ON_WORKER, worker,
					    STARPU_POSSIBLY_PARALLEL, 1U, 0),
			 0);
}

static void assert_all_came(const struct meeting *meeting)
{
	ck_assert_int_eq(meeting->arrived, meeting->size);
	ck_assert_int_eq(meeting->ranks, (1 << meeting->size) - 1);
	ck_assert_int_eq(__builtin_popcount((unsigned)meeting->workers), meeting->size);
}

/* A worker that the system has not run yet is left out, so this tries until the task gets what it should. */
static void await_size(struct starpu_codelet *codelet, int size)
{
	for (int tries = 0;; tries++) {
		struct meeting meeting = {0};
		struct starpu_task *task = starpu_task_build(codelet, 0);
		task->cl_arg = &meeting;
		task->synchronous = 1;
		submit(task);
		ck_assert_int_le(meeting.size, size);
		if (codelet->type == STARPU_SPMD)
			assert_all_came(&meeting);
		else
			ck_assert_int_eq(meeting.arrived, 1);
		if (meeting.size == size)
			return;
		ck_assert_int_lt(tries, 1000);
		sleep_ms(1);
	}
}

static void signal_then_await_two(void *stage)
{
	await(stage, atomic_fetch_add((atomic_int *)stage, 1) + 2);
}

START_TEST(a_parallel_task_gets_the_free_workers)
{
	runtime_start(_i ? "STARPU_NCPU=4;STARPU_SCHED=pheft" : "STARPU_NCPU=4;STARPU_SCHED=peager");
	await_size(&spmd, CPUS);
	await_size(&forking, CPUS);
	await_size(&narrow, 2);
	await_size(&sequential, 1);
	atomic_int stage = 0;
	submit_call(signal_then_await_two, &stage);
	await(&stage, 1);
	await_size(&spmd, CPUS - 1);
	stage = 2;
	wait_for_all();
}
END_TEST

START_TEST(other_policies_run_a_parallel_task_on_one_worker)
{
	runtime_start("STARPU_NCPU=4");
	await_size(&spmd, 1);
	ck_assert_int_eq(starpu_combined_worker_get_rank(), -1);
}
END_TEST

START_TEST(overlapping_gangs_do_not_deadlock)
{
	enum { TASKS = 120 };
	runtime_start(_i ? "STARPU_NCPU=4;STARPU_SCHED=peager;STARPU_SINGLE_COMBINED_WORKER=1"
			 : "STARPU_NCPU=4;STARPU_SCHED=peager");
	unsigned teams[CPUS];
	int combined[CPUS];
	for (int i = 0; i < CPUS; i++) {
		int pair[] = {i, (i + 1) % CPUS};
		teams[i] = starpu_sched_ctx_create(pair, 2, "pair", 0);
		combined[i] = starpu_combined_worker_assign_workerid(2, pair);
	}
	static struct meeting meetings[TASKS];
	for (int i = 0; i < TASKS; i++)
		convene(&spmd, &meetings[i], i % 3 == 1 ? teams[i % CPUS] : 0,
			i % 3 == 2 ? combined[i % CPUS] : ANY_WORKER);
	wait_for_all();
	for (int i = 0; i < TASKS; i++) {
		assert_all_came(&meetings[i]);
		if (i % 3)
			ck_assert_int_eq(meetings[i].workers, 1 << i % CPUS | 1 << (i + 1) % CPUS);
	}
}
END_TEST

START_TEST(a_team_calls_once_unless_its_workers_stay_awake)
{
	runtime_start("STARPU_NCPU=4");
	int ids[] = {1, 2, 3};
	unsigned parent = starpu_sched_ctx_create(ids, 1, "parent", STARPU_SCHED_CTX_POLICY_NAME, "eager", 0);
	unsigned team = starpu_sched_ctx_create(ids, 3, "team", STARPU_SCHED_CTX_NESTED, parent, 0);
	unsigned awake = starpu_sched_ctx_create(ids, 3, "awake", STARPU_SCHED_CTX_AWAKE_WORKERS, 0);
	struct meeting meetings[3] = {0};
	convene(&sequential, &meetings[0], parent, ANY_WORKER);
	convene(&sequential, &meetings[1], team, ANY_WORKER);
	convene(&sequential, &meetings[2], awake, ANY_WORKER);
	wait_for_all();
	for (int i = 0; i < 3; i++) {
		ck_assert_int_eq(meetings[i].size, 3);
		ck_assert_int_eq(meetings[i].workers, i < 2 ? 0x2 : 0xe);
	}
}
END_TEST

static void count_cpus(void **buffers, void *count)
{
	(void)buffers;
	cpu_set_t cpus;
	require(sched_getaffinity(0, sizeof cpus, &cpus) == 0, "no affinity");
	*(int *)count = CPU_COUNT(&cpus);
}

static void count_and_let_another_try(void **buffers, void *counts)
{
	count_cpus(buffers, counts);
	atomic_int *ran = (atomic_int *)counts + 1;
	submit_on(1, mix_task(&(struct mix){.hook = count_up, .hook_argument = ran}));
	sleep_ms(10);
	require(!*ran, "a worker ran a task while its core was lent");
}

START_TEST(a_forking_task_has_its_workers_cores_to_itself)
{
	int allowed = 0;
	count_cpus(NULL, &allowed);
	runtime_start(allowed > 1 ? "STARPU_NCPU=2;STARPU_WORKERS_CPUID=0 1" : "STARPU_NCPU=2");
	int both = starpu_combined_worker_assign_workerid(2, (int[]){0, 1});
	ck_assert_int_eq(starpu_combined_worker_assign_workerid(2, (int[]){0, 1}), both);
	ck_assert_int_eq(starpu_combined_worker_assign_workerid(2, (int[]){1, 1}), -EINVAL);
	struct starpu_codelet wide = {.type = STARPU_FORKJOIN, .cpu_funcs = {count_and_let_another_try}};
	struct starpu_codelet alone = {.cpu_funcs = {count_cpus}};
	atomic_int counts[3] = {0};
	ck_assert(!starpu_task_insert(&wide, STARPU_CL_ARGS_NFREE, counts, sizeof counts,
				      STARPU_EXECUTE_ON_WORKER, both, 0));
	ck_assert(!starpu_task_insert(&alone, STARPU_CL_ARGS_NFREE, &counts[2], sizeof(int),
				      STARPU_EXECUTE_ON_WORKER, 0, 0));
	wait_for_all();
	ck_assert_int_eq(counts[0], STARPU_MIN(allowed, 2));
	ck_assert_int_eq(counts[1], 1);
	ck_assert_int_eq(counts[2], 1);
}
END_TEST

__attribute__((constructor)) static void add_tests(void)
{
	suite_add_loop("parallel", ON_CPUS | OWN_SETTINGS, a_parallel_task_gets_the_free_workers, 2);
	suite_add_loop("parallel", ON_CPUS | OWN_SETTINGS, overlapping_gangs_do_not_deadlock, 2);
	suite_add("parallel", ON_CPUS | OWN_SETTINGS, other_policies_run_a_parallel_task_on_one_worker,
		  a_team_calls_once_unless_its_workers_stay_awake,
		  a_forking_task_has_its_workers_cores_to_itself, NULL);
}
