/* The API suite's main program: `suite [MACHINE]` runs the tests that apply to that machine.
 *
 * With only CPUs each test has a process of its own. Devices start slowly and do not survive a fork, so there
 * all tests share this process. */
#include "suite.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_ENTRIES = 1024, TIMEOUT_SECONDS = 60 };

static struct entry {
	const char *topic;
	unsigned scope;
	const TTest *test;
	size_t count;
	TTest stand_in;
} entries[MAX_ENTRIES];
static size_t entry_count;
static bool shares_process;

static const struct entry *find_entry(const char *name)
{
	for (size_t i = 0; i < entry_count; i++)
		if (strcmp(entries[i].test->name, name) == 0)
			return &entries[i];
	return NULL;
}

void suite_add_loop(const char *topic, unsigned scope, const TTest *test, size_t count)
{
	require(entry_count < MAX_ENTRIES, "too many tests");
	require(!find_entry(test->name), "two tests are named %s", test->name);
	entries[entry_count++] = (struct entry){.topic = topic, .scope = scope, .test = test, .count = count};
}

void suite_add(const char *topic, unsigned scope, ...)
{
	va_list tests;
	va_start(tests, scope);
	for (const TTest *test = va_arg(tests, const TTest *); test; test = va_arg(tests, const TTest *))
		suite_add_loop(topic, scope, test, 1);
	va_end(tests);
}

void submit_call(void (*function)(void *argument), void *argument)
{
	mix_insert(&(struct mix){.hook = function, .hook_argument = argument});
}

void wait_for_all(void)
{
	ck_assert_int_eq(starpu_task_wait_for_all(), 0);
}

/* Stands in for every test. Check's fixtures cannot tell which test they prepare. */
static void run_test(int index)
{
	const struct entry *entry = find_entry(tcase_name());
	if (shares_process) {
		/* Check neither times a test in its own process nor survives its end. */
		printf("%s:%s:%d\n", entry->topic, entry->test->name, index);
		fflush(stdout);
		alarm(TIMEOUT_SECONDS);
	}
	if (entry->scope & UNSTARTED)
		runtime_stop();
	else if (!(entry->scope & OWN_SETTINGS))
		runtime_start("");
	mix_reset_runs();

	entry->test->fn(index);

	if (!shares_process)
		runtime_stop();
	else if (starpu_is_initialized())
		wait_for_all();
	else
		machine_reset();
}

static void add_entry(SRunner *runner, struct entry *entry)
{
	entry->stand_in = *entry->test;
	entry->stand_in.fn = run_test;
	TCase *test_case = tcase_create(entry->test->name);
	tcase_set_timeout(test_case, TIMEOUT_SECONDS);
	tcase_set_tags(test_case, entry->scope & SLOW ? "slow" : "");
	tcase_add_loop_test(test_case, &entry->stand_in, 0, (int)entry->count);
	Suite *suite = suite_create(entry->topic);
	suite_add_tcase(suite, test_case);
	srunner_add_suite(runner, suite);
}

static unsigned scopes_of(const struct machine *machine)
{
	if (machine->cuda + machine->opencl == 0)
		return ON_CPUS | UNSTARTED;
	unsigned scopes = machine->cuda > 0 ? ON_CUDA : 0;
	if (machine->opencl > 0)
		scopes |= machine->opencl_on_gpu ? ON_OPENCL : ON_OPENCL | ON_POCL;
	return machine->cuda + machine->opencl == 2 ? scopes | ON_TWINS : scopes;
}

int main(int argc, char **argv)
{
	const struct machine *machine = machine_select(argc > 1 ? argv[1] : "cpu");
	SRunner *runner = srunner_create(NULL);
	for (size_t i = 0; i < entry_count; i++)
		if (entries[i].scope & scopes_of(machine))
			add_entry(runner, &entries[i]);
	if (scopes_of(machine) & ON_DEVICES)
		srunner_set_fork_status(runner, CK_NOFORK);
	shares_process = srunner_fork_status(runner) == CK_NOFORK;

	srunner_run_all(runner, CK_SILENT);
	runtime_stop();
	printf("%s: ", machine->name);
	srunner_print(runner, CK_ENV);
	bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
	srunner_free(runner);
	return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
