/* The runtime inside control groups of both versions, which are trees of files made here. */
#include "base/file.h"
#include "tests/faults/runner.h"
#include "worker/cgroup.h"
#include <errno.h>
#include <limits.h>
#include <orrery.h>

enum { MIB = 1 << 20, CAP = 8 * MIB, PIECES = 12 };

#define VERSION_1 "proc/self/cgroup=5:memory:/job/step\n4:cpuset:/\n3:cpu,cpuacct:/job/step\n0::/\n"
#define VERSION_2 "proc/self/cgroup=0::/job/step\n"
#define GROUPS ";sys/fs/cgroup/"
#define PERIOD GROUPS "cpu/job/cpu.cfs_period_us=100000\n"

static const struct tree {
	const char *files;
	double cpus;
	size_t bytes;
} trees[] = {
	{VERSION_2 GROUPS "job/memory.max=8388608\n" GROUPS "job/step/memory.max=max\n", 0, CAP},
	{VERSION_1 GROUPS "memory/job/step/memory.limit_in_bytes=8388608\n", 0, CAP},
	{VERSION_2 GROUPS "job/step/cpu.max=400000 100000\n", 4, 0},
	{VERSION_2 GROUPS "job/step/cpu.max=400000 100000\n" GROUPS "job/cpu.max=50000 50000\n", 1, 0},
	{VERSION_2 GROUPS "cpu.max=50000 100000\n" GROUPS "job/cpu.max=max 100000\n", 0.5, 0},
	{VERSION_1 PERIOD GROUPS "cpu/job/cpu.cfs_quota_us=400000\n", 4, 0},
	{VERSION_1 PERIOD GROUPS "cpu/job/cpu.cfs_quota_us=100000\n", 1, 0},
	{VERSION_1 PERIOD GROUPS "cpu/job/cpu.cfs_quota_us=50000\n", 0.5, 0},
	{VERSION_1 PERIOD GROUPS "cpu/job/cpu.cfs_quota_us=-1\n" GROUPS
				 "memory/memory.limit_in_bytes=9223372036854771712\n",
	 0, 0},
	{"proc/self/cgroup=garbage", 0, 0},
};

static char *root;

static void write_text(FILE *stream, void *text)
{
	fputs(text, stream);
}

static void start_in(const struct tree *tree, bool swapping)
{
	cgroup_root = root = make_scratch_folder();
	for (char *rest = strdupa(tree->files); rest;) {
		char *text = strsep(&rest, ";");
		char path[PATH_MAX];
		snprintf(path, sizeof path, "%s/%s", root, strsep(&text, "="));
		ck_assert_int_eq(file_replace(path, write_text, text), 0);
	}
	set_variables("STARPU_NCUDA=0;STARPU_NOPENCL=0");
	unsetenv("STARPU_NCPU");
	if (swapping)
		setenv("STARPU_DISK_SWAP", root, 1);
	ck_assert_int_eq(starpu_init(NULL), 0);
}

static void stop(void)
{
	starpu_shutdown();
	remove_folder(root);
}

START_TEST(workers_follow_the_quota)
{
	start_in(&trees[_i], false);
	ck_assert_double_eq(cgroup_cpu_quota(), trees[_i].cpus);
	ck_assert_uint_eq(cgroup_memory_cap(), trees[_i].bytes);
	ck_assert_uint_ge(starpu_cpu_worker_get_count(), 1);
	ck_assert(trees[_i].cpus == 0 || starpu_cpu_worker_get_count() < trees[_i].cpus + 1);
	stop();
}
END_TEST

static void fill(void **buffers, void *unused)
{
	(void)unused;
	memset((void *)STARPU_VECTOR_GET_PTR(buffers[0]), 1, MIB);
}

static void count_refusal(const struct orrery_error *error, void *count)
{
	if (strstr(error->cause, "cgroup"))
		count_up(count);
}

START_TEST(data_past_the_cap_goes_to_disk_or_is_refused)
{
	struct starpu_codelet filling = {.cpu_funcs = {fill}, .nbuffers = 1};
	bool swapping = _i / 2;
	atomic_int refusals = 0;
	start_in(&trees[_i % 2], swapping);
	orrery_set_error_handler(count_refusal, &refusals);
	for (int i = 0; i < PIECES; i++) {
		starpu_data_handle_t handle = NULL;
		starpu_vector_data_register(&handle, -1, 0, MIB, 1);
		ck_assert_int_eq(starpu_task_insert(&filling, STARPU_W, handle, 0), 0);
	}
	ck_assert_int_eq(starpu_task_wait_for_all(), swapping ? 0 : -ENOMEM);
	ck_assert_int_eq(refusals, swapping ? 0 : PIECES - CAP / MIB);
	ck_assert_uint_le(starpu_memory_get_used(STARPU_MAIN_RAM), CAP);
	stop();
}
END_TEST

int main(void)
{
	TCase *tests = tcase_create("cgroups");
	tcase_set_timeout(tests, 60);
	tcase_add_loop_test(tests, workers_follow_the_quota, 0, COUNT_OF(trees));
	tcase_add_loop_test(tests, data_past_the_cap_goes_to_disk_or_is_refused, 0, 4);
	return run_case("faults", tests);
}
