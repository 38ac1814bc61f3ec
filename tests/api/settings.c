/* Orrery's answers to bad settings and odd machines. */
#include "tests/support/suite.h"

#include <sched.h>
#include <stdio.h>

enum { REFUSED = 100 };

/* Returns the number of CPU workers, each of which has run a task, or REFUSED. */
static int start_twice(const void *settings)
{
	set_variables(settings);
	int status = starpu_init(NULL);
	if (status != 0) {
		require(status == -EINVAL && !starpu_is_initialized(), "starpu_init returned %d", status);
		return REFUSED;
	}
	starpu_shutdown();

	require(starpu_init(NULL) == 0, "the second starpu_init failed");
	mix_load();
	int workers = worker_count();
	struct datum *datum = datum_vector(10);
	for (int worker = 0; worker < workers; worker++)
		mix_on(worker, NULL, datum, STARPU_RW);
	datum_finish(datum);
	starpu_shutdown();
	return workers;
}

static const struct {
	const char *name, *value, *accepts;
} bad_values[] = {
	{"STARPU_NCPU", "four", "number"},
	{"STARPU_NCPU", "-2", "number"},
	{"STARPU_NCPU", "2.5", "whole"},
	{"STARPU_NCPU", "99999999999999999999", "from 0 to"},
	{"STARPU_NCUDA", "1x", "number"},
	{"STARPU_NOPENCL", "1000", "from 0 to"},
	{"STARPU_NWORKER_PER_CUDA", "0", "from 1 to"},
	{"STARPU_WORKERS_CUDAID", "0,gpu", "numbers"},
	{"STARPU_OPENCL_ON_CPUS", "maybe", "0 to 1"},
	{"STARPU_SCHED", "fastest", "dmda"},
	{"STARPU_SCHED_ALPHA", "nan", "number"},
	{"STARPU_SCHED_BETA", "-1", "from 0 to"},
	{"STARPU_CALIBRATE", "3", "0 to 2"},
	{"STARPU_LIMIT_CPU_MEM", "lots", "number"},
	{"STARPU_LIMIT_CUDA_MEM", "4GB", "number"},
	{"STARPU_LIMIT_OPENCL_0_MEM", "-5", "number"},
	{"STARPU_WATCHDOG_TIMEOUT", "soon", "number"},
};

START_TEST(a_bad_value_is_refused_with_what_is_accepted)
{
	char settings[128];
	snprintf(settings, sizeof settings, "STARPU_SILENT=1;%s=%s", bad_values[_i].name,
		 bad_values[_i].value);
	struct outcome outcome = run_apart(start_twice, settings);
	ck_assert_int_eq(outcome.status, REFUSED);
	assert_said(&outcome, bad_values[_i].name);
	assert_said(&outcome, bad_values[_i].value);
	assert_said(&outcome, bad_values[_i].accepts);
}
END_TEST

static int start_after_a_refusal(const void *bad)
{
	require(start_twice(bad) == REFUSED, "a bad setting was accepted");
	return start_twice("STARPU_NCPU=2;STARPU_SCHED=eager");
}

START_TEST(a_refused_start_leaves_nothing_behind)
{
	ck_assert_int_eq(run_apart(start_after_a_refusal, "STARPU_NCPU=x").status, 2);
	ck_assert_int_eq(run_apart(start_after_a_refusal, "STARPU_SCHED=x").status, 2);
}
END_TEST

START_TEST(values_may_carry_blanks)
{
	ck_assert_int_eq(
		run_apart(start_twice, "STARPU_NCPU= 3\r;STARPU_SCHED=dmda\r;STARPU_CALIBRATE=").status, 3);
}
END_TEST

START_TEST(a_misspelt_name_gets_one_warning)
{
	struct outcome outcome = run_apart(start_twice, "STARPU_NCPU=1;STARPU_SILENT=0;STARPU_SHED=dmda");
	ck_assert_int_eq(outcome.status, 1);
	ck_assert_uint_eq(count_occurrences(outcome.messages, "STARPU_SHED"), 1);
	assert_said(&outcome, "STARPU_SCHED");

	outcome = run_apart(start_twice, "STARPU_NCPU=1;STARPU_SILENT=1;STARPU_SHED=dmda");
	ck_assert_str_eq(outcome.messages, "");
}
END_TEST

static int start_on_one_core(const void *settings)
{
	cpu_set_t one;
	CPU_ZERO(&one);
	CPU_SET((size_t)sched_getcpu(), &one);
	require(sched_setaffinity(0, sizeof one, &one) == 0, "cannot narrow the affinity mask");
	unsetenv("STARPU_NCPU");
	return start_twice(settings);
}

START_TEST(workers_are_never_stacked_on_one_core_silently)
{
	ck_assert_int_eq(run_apart(start_on_one_core, "").status, 1);
	struct outcome outcome = run_apart(start_on_one_core, "STARPU_SILENT=0;STARPU_NCPU=3");
	ck_assert_int_eq(outcome.status, 3);
	assert_said(&outcome, "STARPU_NCPU");
}
END_TEST

static const char *const topologies[] = {
	"HWLOC_SYNTHETIC=pu:1", "HWLOC_SYNTHETIC=pu:3", "HWLOC_SYNTHETIC=core:2 pu:2",
	"HWLOC_SYNTHETIC=package:2 numa:2 l3:1 core:4 pu:2", "HWLOC_COMPONENTS=no_os,stop"};

static int start_with_default_workers(const void *settings)
{
	unsetenv("STARPU_NCPU");
	return start_twice(settings);
}

START_TEST(any_topology_runs)
{
	struct outcome outcome = run_apart(start_with_default_workers, topologies[_i]);
	ck_assert_msg(outcome.status >= 1 && outcome.status < REFUSED, "status %d: %.1000s", outcome.status,
		      outcome.messages);
}
END_TEST

START_TEST(hidden_devices_leave_the_cpus_working)
{
	struct outcome outcome = run_apart(start_twice, "STARPU_NCPU=2;STARPU_NCUDA=1;CUDA_VISIBLE_DEVICES=");
	ck_assert_int_eq(outcome.status, 2);
}
END_TEST

__attribute__((constructor)) static void add_tests(void)
{
	suite_add_loop("settings", UNSTARTED, a_bad_value_is_refused_with_what_is_accepted,
		       COUNT_OF(bad_values));
	suite_add("settings", UNSTARTED, a_refused_start_leaves_nothing_behind, values_may_carry_blanks,
		  a_misspelt_name_gets_one_warning, workers_are_never_stacked_on_one_core_silently,
		  hidden_devices_leave_the_cpus_working, NULL);
	suite_add_loop("settings", UNSTARTED, any_topology_runs, COUNT_OF(topologies));
}
