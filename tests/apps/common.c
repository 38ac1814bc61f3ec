/* The code that the programs share. Their own tests cover the options and the progress bar. */
#include "apps/common/memory.h"
#include "apps/common/opencl.h"
#include "apps/common/random.h"
#include "tests/support/suite.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void write_file(const char *path, const char *text)
{
	FILE *file = fopen(path, "w");
	ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

START_TEST(the_tightest_cgroup_cap_counts)
{
	char *root = make_scratch_folder();
	ck_assert_int_eq(chdir(root), 0);
	ck_assert(mkdir("jobs", 0700) == 0 && mkdir("jobs/one", 0700) == 0 && mkdir("memory", 0700) == 0);
	ck_assert(isinf(app_cgroup_memory_limit("groups", root)));

	write_file("groups", "0::/jobs/one\n");
	write_file("jobs/one/memory.max", "max\n");
	ck_assert(isinf(app_cgroup_memory_limit("groups", root)));
	write_file("jobs/memory.max", "4096\n");
	ck_assert_double_eq(app_cgroup_memory_limit("groups", root), 4096);

	/* Version 1 in a container, which sees its own group as the root. */
	write_file("groups", "3:cpu,cpuacct:/jobs\n2:memory:/outside/view\n");
	write_file("memory/memory.limit_in_bytes", "8192\n");
	ck_assert_double_eq(app_cgroup_memory_limit("groups", root), 8192);
	ck_assert_int_eq(chdir("/"), 0);
	remove_folder(root);
}
END_TEST

START_TEST(random_numbers_have_the_stated_moments)
{
	enum { DRAWS = 100000 };
	struct app_random random = {.seed = 7};
	double uniform = 0;
	double normal = 0;
	double squares = 0;
	for (int i = 0; i < DRAWS; i++) {
		double draw = app_random_normal(&random);
		normal += draw;
		squares += draw * draw;
		uniform += app_random_uniform(&random);
	}
	ck_assert_double_eq_tol(uniform / DRAWS, 0.5, 0.005);
	ck_assert_double_eq_tol(normal / DRAWS, 0, 0.02);
	ck_assert_double_eq_tol(squares / DRAWS, 1, 0.02);
}
END_TEST

#ifdef HAVE_OPENCL
START_TEST(a_program_runs_only_where_a_variant_builds)
{
	struct app_cl_program program = {.name = "a test",
					 .source = "kernel void set(global int *x) { *x = VALUE; }"};
	for (int fixed = 0; fixed < 2; fixed++) {
		program.variants = (const char *const[]){"", fixed ? "-DVALUE=1" : NULL, NULL};
		app_cl_build(&program);
		for (int worker = 0; worker < worker_count(); worker++)
			ck_assert_int_eq(app_cl_can_execute(&program, (unsigned)worker),
					 fixed || kind_of(worker) != STARPU_OPENCL);
		app_cl_release(&program);
	}
}
END_TEST
#endif

__attribute__((constructor)) static void add_tests(void)
{
	suite_add("common", UNSTARTED, the_tightest_cgroup_cap_counts, random_numbers_have_the_stated_moments,
		  NULL);
#ifdef HAVE_OPENCL
	suite_add("common", ON_DEVICES, a_program_runs_only_where_a_variant_builds, NULL);
#endif
}
