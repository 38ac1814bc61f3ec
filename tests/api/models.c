/* Performance models on disk. Every run here is a process of its own, as it is for users. */
#include "tests/support/suite.h"

#include <ftw.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAP_US = 1000, NAPS = 60 };

/* What a run found in its model before it measured anything. */
enum knowledge { KNEW = 10, KNEW_NOTHING, KNEW_NONSENSE };

static void nap(void *buffers[], void *unused)
{
	(void)buffers;
	(void)unused;
	usleep(NAP_US);
}

static int measure_naps(const void *settings)
{
	static struct starpu_perfmodel model = {.type = STARPU_HISTORY_BASED, .symbol = "nap"};
	static struct starpu_codelet codelet = {.cpu_funcs = {nap}, .model = &model};
	set_variables("STARPU_SCHED=dmda");
	runtime_start(settings);

	struct starpu_task *task = starpu_task_build(&codelet, 0);
	double expected = starpu_task_expected_length(task, starpu_worker_get_perf_archtype(0, 0), 0);
	submit(task);
	for (int i = 0; i < NAPS; i++)
		require(starpu_task_insert(&codelet, 0) == 0, "starpu_task_insert failed");
	runtime_stop();
	if (isnan(expected))
		return KNEW_NOTHING;
	return expected >= NAP_US / 2.0 && expected < 1000 * NAP_US ? KNEW : KNEW_NONSENSE;
}

static char *folder;
static char settings[PATH_MAX];

static void use_new_folder(const char *variable, const char *subfolder)
{
	folder = make_scratch_folder();
	snprintf(settings, sizeof settings, "%s=%s%s", variable, folder, subfolder);
}

static enum knowledge run_with(const char *more)
{
	char all[2 * PATH_MAX];
	snprintf(all, sizeof all, "%s;%s", settings, more);
	struct outcome outcome = run_apart(measure_naps, all);
	ck_assert_msg(outcome.status == KNEW || outcome.status == KNEW_NOTHING, "status %d: %.1000s",
		      outcome.status, outcome.messages);
	return outcome.status;
}

static const char *const folder_variables[] = {"STARPU_HOME", "STARPU_PERF_MODEL_DIR"};

START_TEST(models_are_kept_between_runs)
{
	use_new_folder(folder_variables[_i], "");
	ck_assert_int_eq(run_with(""), KNEW_NOTHING);
	ck_assert_int_eq(run_with(""), KNEW);
	ck_assert_int_eq(run_with("STARPU_CALIBRATE=1"), KNEW);
	ck_assert_int_eq(run_with("STARPU_CALIBRATE=2"), KNEW_NOTHING);
	remove_folder(folder);
}
END_TEST

#ifdef ORRERY
START_TEST(models_follow_the_hardware_and_leave_starpus_alone)
{
	use_new_folder("STARPU_HOME", "");
	run_with("STARPU_HOSTNAME=one");
	ck_assert_int_eq(run_with("STARPU_HOSTNAME=another;STARPU_NCPU=2"), KNEW);
	char theirs[PATH_MAX];
	snprintf(theirs, sizeof theirs, "%s/.starpu", folder);
	ck_assert_int_ne(access(theirs, F_OK), 0);
	remove_folder(folder);
}
END_TEST

enum damage { EMPTIED, CUT_SHORT, GARBAGE, ONE_ENDLESS_LINE, MADE_A_FOLDER, DAMAGE_COUNT };
static enum damage damage;
static unsigned damaged_files;

static int damage_file(const char *path, const struct stat *status, int type)
{
	if (type != FTW_F)
		return 0;
	damaged_files++;
	if (damage == MADE_A_FOLDER)
		return unlink(path) || mkdir(path, S_IRWXU);
	if (damage == EMPTIED || damage == CUT_SHORT)
		return truncate(path, damage == EMPTIED ? 0 : status->st_size * 2 / 3);
	FILE *file = fopen(path, "w");
	ck_assert_ptr_nonnull(file);
	for (unsigned i = 0; i < 1000000; i++)
		fputc(damage == GARBAGE ? (int)(mix_hash(mix_hash(i)) & UCHAR_MAX) : '9', file);
	return fclose(file);
}

START_TEST(damaged_models_are_survived_and_replaced)
{
	use_new_folder("STARPU_HOME", "");
	run_with("");
	damage = (enum damage)_i;
	damaged_files = 0;
	ck_assert_int_eq(ftw(folder, damage_file, 4), 0);
	ck_assert_uint_gt(damaged_files, 0);
	run_with("");
	if (damage != MADE_A_FOLDER)
		ck_assert_int_eq(run_with(""), KNEW);
	remove_folder(folder);
}
END_TEST

/* Permissions do not stop root, but nobody can make a folder inside a file. */
START_TEST(a_home_that_cannot_be_written_is_survived)
{
	use_new_folder("STARPU_HOME", "/file");
	FILE *file = fopen(strchr(settings, '=') + 1, "w");
	ck_assert_ptr_nonnull(file);
	fclose(file);
	ck_assert_int_eq(run_with(""), KNEW_NOTHING);
	ck_assert_int_eq(run_with(""), KNEW_NOTHING);
	remove_folder(folder);
}
END_TEST

START_TEST(sixteen_processes_save_at_once)
{
	use_new_folder("STARPU_HOME", "");
	for (int i = 0; i < 16; i++)
		if (start_child() == 0)
			exit(measure_naps(settings));
	for (int i = 0; i < 16; i++) {
		int status = wait_for_child();
		ck_assert_msg(status == KNEW || status == KNEW_NOTHING, "status %d", status);
	}
	ck_assert_int_eq(run_with(""), KNEW);
	remove_folder(folder);
}
END_TEST

START_TEST(a_process_killed_while_saving_spoils_nothing)
{
	use_new_folder("STARPU_HOME", "");
	run_with("");
	if (start_child() == 0) {
		/* The kernel kills the process as a file passes this size. */
		setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
		setrlimit(RLIMIT_FSIZE, &(struct rlimit){20, 20});
		set_variables("STARPU_SILENT=1");
		exit(measure_naps(settings));
	}
	ck_assert_int_eq(wait_for_child(), 128 + SIGXFSZ);
	ck_assert_int_eq(run_with(""), KNEW);
	remove_folder(folder);
}
END_TEST
#endif

__attribute__((constructor)) static void add_tests(void)
{
	suite_add_loop("models", UNSTARTED, models_are_kept_between_runs, COUNT_OF(folder_variables));
#ifdef ORRERY
	suite_add_loop("models", UNSTARTED, damaged_models_are_survived_and_replaced, DAMAGE_COUNT);
	suite_add("models", UNSTARTED, models_follow_the_hardware_and_leave_starpus_alone,
		  a_home_that_cannot_be_written_is_survived, sixteen_processes_save_at_once,
		  a_process_killed_while_saving_spoils_nothing, NULL);
#endif
}
