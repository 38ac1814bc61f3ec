/* The scheduling policies: all give the sequential result, and each orders or places tasks as it promises. */
#include "tests/support/suite.h"

#include <stdio.h>
#include <unistd.h>

static void start_policy(const char *policy, const char *settings)
{
	char all[128];
	snprintf(all, sizeof all, "STARPU_SCHED=%s;%s", policy, settings);
	runtime_start(all);
}

START_TEST(every_policy_runs_a_stencil_over_all_workers)
{
	enum { CELLS = 8 };
	start_policy(policies[_i], "");
	struct datum *cells[CELLS];
	for (int i = 0; i < CELLS; i++)
		cells[i] = datum_vector(300);
	for (int i = 0; i < 20 * CELLS; i++) {
		struct mix mix = {
			.where = i % 3 ? 0 : kind_of(i % worker_count()),
			.async = i % 5 > 0,
			.priority = i % 3 - 1,
			.uses = {{cells[3 * i % CELLS], STARPU_RW}, {cells[(3 * i + 1) % CELLS], STARPU_R}}};
		mix_submit(&mix);
	}
	for (int worker = 0; worker < worker_count(); worker++)
		mix_on(worker, NULL, cells[0], STARPU_RW);
	for (int i = 0; i < CELLS; i++)
		datum_finish(cells[i]);
	ck_assert_int_eq(mix_runs(ANY_WORKER), 20 * CELLS + worker_count());
}
END_TEST

static int ask_for_help(const void *unused)
{
	(void)unused;
	start_policy("help", "");
	runtime_stop();
	return EXIT_SUCCESS;
}

START_TEST(help_lists_the_policies)
{
	struct outcome outcome = run_apart(ask_for_help, NULL);
	ck_assert_int_eq(outcome.status, 0);
	for (size_t i = 0; i < COUNT_OF(policies); i++)
		assert_said(&outcome, policies[i]);
}
END_TEST

static void signal_then_wait(void *stage)
{
	count_up(stage);
	await(stage, 2);
}

static void require_no_higher_priority(void *previous)
{
	int priority = starpu_task_get_current()->priority;
	require(priority <= *(int *)previous, "priority %d ran after %d", priority, *(int *)previous);
	*(int *)previous = priority;
}

static const char *const ranking_policies[] = {"prio", "lws", "dmdas"};

START_TEST(higher_priorities_run_first)
{
	start_policy(ranking_policies[_i], "STARPU_NCPU=1");
	/* A policy that places by time may set aside the priorities of tasks that it has yet to measure. */
	for (int i = 0; i < 30; i++)
		mix_insert(&(struct mix){0});
	wait_for_all();

	atomic_int stage = 0;
	int previous = INT32_MAX;
	submit_call(signal_then_wait, &stage);
	await(&stage, 1);
	for (int i = 0; i < 33; i++)
		mix_insert(&(struct mix){.priority = 7 * i % 11 - 5,
					 .hook = require_no_higher_priority,
					 .hook_argument = &previous});
	stage = 2;
	wait_for_all();
	ck_assert_int_eq(previous, -5);
}
END_TEST

/* Tasks that only sleep, for as long as `delays` says of their worker. */
static unsigned delays_us[STARPU_NMAXWORKERS];
static atomic_int placed[STARPU_NMAXWORKERS];

static void sleep_for_worker(void *buffers[], void *unused)
{
	(void)buffers;
	(void)unused;
	int worker = starpu_worker_get_id();
	usleep(delays_us[worker]);
	placed[worker]++;
}

static struct starpu_codelet sleeper(struct starpu_perfmodel *model, uint32_t where)
{
	return (struct starpu_codelet){.where = where,
				       .cpu_funcs = {sleep_for_worker},
				       .cuda_funcs = {sleep_for_worker},
				       .opencl_funcs = {sleep_for_worker},
				       .nbuffers = STARPU_VARIABLE_NBUFFERS,
				       .model = model};
}

/* Runs `waves` of `width` independent tasks, and leaves their places in `placed`. */
static void run_waves(struct starpu_codelet *codelet, int waves, int width)
{
	for (int worker = 0; worker < worker_count(); worker++)
		placed[worker] = 0;
	for (int wave = 0; wave < waves; wave++) {
		for (int i = 0; i < width; i++)
			ck_assert_int_eq(starpu_task_insert(codelet, 0), 0);
		wait_for_all();
	}
}

static int placed_on(uint32_t kind)
{
	int total = 0;
	for (int worker = 0; worker < worker_count(); worker++)
		total += kind_of(worker) == kind ? placed[worker] : 0;
	return total;
}

static double favour_the_device(struct starpu_task *task, unsigned worker, unsigned implementation)
{
	(void)task;
	(void)implementation;
	return (int)worker == device_worker() ? 1e5 : 1e7;
}

static struct starpu_perfmodel favouring = {.type = STARPU_PER_WORKER,
					    .worker_cost_function = favour_the_device};
static const char *const placing_policies[] = {"dm", "dmda", "dmdar", "dmdas"};

START_TEST(tasks_go_where_the_programs_model_ends_them_first)
{
	start_policy(placing_policies[_i], "");
	struct starpu_codelet codelet = sleeper(&favouring, 0);
	memset(delays_us, 0, sizeof delays_us);
	run_waves(&codelet, 3, 4);
	ck_assert_int_eq(placed[device_worker()], 12);
}
END_TEST

START_TEST(tasks_go_where_they_were_measured_to_be_quick)
{
	static struct starpu_perfmodel models[2];
	start_policy("dmda", "STARPU_CALIBRATE=2");
	const uint32_t kinds[] = {STARPU_CPU, kind_of(device_worker())};
	models[_i] = (struct starpu_perfmodel){.type = STARPU_HISTORY_BASED,
					       .symbol = _i ? "on_device" : "on_cpu"};
	struct starpu_codelet codelet = sleeper(&models[_i], kinds[0] | kinds[1]);
	for (int worker = 0; worker < worker_count(); worker++)
		delays_us[worker] = kind_of(worker) == kinds[_i] ? 100 : 20000;
	run_waves(&codelet, 12, 6);
	run_waves(&codelet, 20, 1);
	ck_assert_int_ge(placed_on(kinds[_i]), 15);
	runtime_stop();
}
END_TEST

static const struct {
	const char *settings;
	bool moves;
} weightings[] = {{"STARPU_SCHED_BETA=0", true},
		  {"STARPU_SCHED_BETA=1000000", false},
		  {"STARPU_SCHED_BETA=1000000;STARPU_SCHED_ALPHA=1000000", true}};

START_TEST(alpha_and_beta_weigh_computing_against_copying)
{
	start_policy("dmda", weightings[_i].settings);
	struct starpu_codelet codelet = sleeper(&favouring, 0);
	memset(delays_us, 0, sizeof delays_us);
	run_waves(&codelet, 0, 0);
	struct datum *datum = datum_vector(1 << 20);
	ck_assert_int_eq(starpu_task_insert(&codelet, STARPU_R, datum->handle, 0), 0);
	datum_finish(datum);
	ck_assert_int_eq(weightings[_i].moves ? placed[device_worker()] : placed_on(STARPU_CPU), 1);
}
END_TEST

#ifdef ORRERY
START_TEST(equal_devices_return_to_an_even_split_after_a_slow_start)
{
	start_policy("dmda", "STARPU_CALIBRATE=2");
	int twins[] = {device_worker(), device_worker() - 1};
	static struct starpu_perfmodel model = {.type = STARPU_HISTORY_BASED, .symbol = "slow_start"};
	struct starpu_codelet codelet = sleeper(&model, kind_of(twins[0]));
	delays_us[twins[0]] = 500 * 200;
	delays_us[twins[1]] = 200;
	for (int i = 0; i < 3; i++)
		ck_assert_int_eq(starpu_task_insert(&codelet, STARPU_EXECUTE_ON_WORKER, twins[0], 0), 0);
	wait_for_all();

	delays_us[twins[0]] = 200;
	run_waves(&codelet, 10, 20);
	run_waves(&codelet, 10, 20);
	ck_assert_int_ge(placed[twins[0]], 50);
	ck_assert_int_ge(placed[twins[1]], 50);

	start_policy("dmda", "");
	struct starpu_task *task = starpu_task_build(&codelet, 0);
	double stored_us = starpu_task_expected_length(task, starpu_worker_get_perf_archtype(twins[0], 0), 0);
	ck_assert_double_lt(stored_us, 50 * 200);
	submit(task);
	runtime_stop();
}
END_TEST
#endif

__attribute__((constructor)) static void add_tests(void)
{
	const unsigned own = OWN_SETTINGS | SLOW;
	suite_add_loop("policies", EVERYWHERE | own, every_policy_runs_a_stencil_over_all_workers,
		       COUNT_OF(policies));
	suite_add("policies", UNSTARTED, help_lists_the_policies, NULL);
	suite_add_loop("policies", ON_CPUS | own, higher_priorities_run_first, COUNT_OF(ranking_policies));
	suite_add_loop("policies", ON_TWINS | own, tasks_go_where_the_programs_model_ends_them_first,
		       COUNT_OF(placing_policies));
	suite_add_loop("policies", ON_DEVICES | own, tasks_go_where_they_were_measured_to_be_quick, 2);
	suite_add_loop("policies", ON_TWINS | own, alpha_and_beta_weigh_computing_against_copying,
		       COUNT_OF(weightings));
#ifdef ORRERY
	suite_add("policies", ON_TWINS | own, equal_devices_return_to_an_even_split_after_a_slow_start, NULL);
#endif
}
