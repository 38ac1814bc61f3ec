/* Fails each of the library's allocations in turn, and each start of a thread. The linker sends them here.
 * Under AddressSanitizer the pool is off, so every job counts, and a leak fails the child. */
#include "tests/faults/mock.h"
#include "tests/faults/runner.h"
#include "tests/faults/workload.h"
#include <errno.h>
#include <orrery.h>
#include <search.h>
#include <unistd.h>

enum { NOT_FIRED = 10, PATIENCE_SECONDS = 30, MANY = 2 * STARPU_NMAXBUFS + 1 };

static atomic_long countdown = -1;
static _Thread_local const char *current_call;

static bool is_refused(void)
{
	if (countdown-- != 0)
		return false;
	dprintf(STDOUT_FILENO, "%s%s\n", current_call ? "refused in " : "refused",
		current_call ? current_call : "");
	errno = ENOMEM;
	return true;
}

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker chooses these names. */
typeof(malloc) __real_malloc;
typeof(calloc) __real_calloc;
typeof(reallocarray) __real_reallocarray;
typeof(realloc) __real_realloc;
typeof(aligned_alloc) __real_aligned_alloc;
typeof(posix_memalign) __real_posix_memalign;
typeof(strdup) __real_strdup;
typeof(strndup) __real_strndup;
typeof(tsearch) __real_tsearch;
typeof(pthread_create) __real_pthread_create;

void *__wrap_malloc(size_t size)
{
	return is_refused() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
	return is_refused() ? NULL : __real_calloc(count, size);
}

void *__wrap_reallocarray(void *old, size_t count, size_t size)
{
	return is_refused() ? NULL : __real_reallocarray(old, count, size);
}

void *__wrap_realloc(void *old, size_t size)
{
	return is_refused() ? NULL : __real_realloc(old, size);
}

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
	return is_refused() ? NULL : __real_aligned_alloc(alignment, size);
}

int __wrap_posix_memalign(void **address, size_t alignment, size_t size)
{
	return is_refused() ? ENOMEM : __real_posix_memalign(address, alignment, size);
}

char *__wrap_strdup(const char *text)
{
	return is_refused() ? NULL : __real_strdup(text);
}

char *__wrap_strndup(const char *text, size_t most)
{
	return is_refused() ? NULL : __real_strndup(text, most);
}

void *__wrap_tsearch(const void *key, void **root, int (*compare)(const void *, const void *))
{
	return is_refused() ? NULL : __real_tsearch(key, root, compare);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
			  void *arg)
{
	return is_refused() ? EAGAIN : __real_pthread_create(thread, attributes, body, arg);
}
/* NOLINTEND(*-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static bool went_through(int status)
{
	require(status == 0 || status == -ENOMEM || status == -EAGAIN, "%s returned %d", current_call,
		status);
	current_call = NULL;
	return status == 0;
}

/* A call that was refused must have done nothing, so that it can be made again. */
#define INSIST(call)                                                                                         \
	do                                                                                                   \
		current_call = #call;                                                                        \
	while (!went_through(call))

static void increment(void **buffers, void *unused)
{
	(void)unused;
	++*(unsigned *)STARPU_VARIABLE_GET_PTR(buffers[0]);
}

static struct starpu_codelet incrementing = {.cpu_funcs = {increment}, .nbuffers = STARPU_VARIABLE_NBUFFERS};

static int build(struct starpu_task **task, starpu_data_handle_t handle)
{
	*task = starpu_task_build(&incrementing, STARPU_RW, handle, STARPU_TAG, (starpu_tag_t)5, 0);
	return *task ? 0 : -ENOMEM;
}

static void release_handle(void *handle)
{
	starpu_data_release(handle);
}

static void use_cpus(void)
{
	static const char large[4096];
	unsigned *value = NULL;
	starpu_data_handle_t handle = NULL;
	struct starpu_task *task = NULL;
	struct starpu_data_descr many[MANY];
	INSIST(starpu_malloc((void **)&value, sizeof *value));
	*value = 0;
	starpu_variable_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)value, sizeof *value);
	starpu_data_set_name(handle, "counter");
	for (int i = 0; i < MANY; i++)
		many[i] = (struct starpu_data_descr){handle, STARPU_RW};

	INSIST(starpu_task_insert(&incrementing, STARPU_RW, handle, 0));
	INSIST(starpu_task_insert(&incrementing, STARPU_RW, handle, STARPU_VALUE, large, sizeof large, 0));
	INSIST(starpu_task_insert(&incrementing, STARPU_DATA_MODE_ARRAY, many, MANY, STARPU_VALUE, large,
				  sizeof large, 0));
	INSIST(starpu_task_insert(&incrementing, STARPU_RW, handle, STARPU_TASK_SYNCHRONOUS, 1, 0));
	INSIST(build(&task, handle));
	task->detach = 0;
	INSIST(starpu_task_submit(task));
	INSIST(starpu_tag_wait(5));
	INSIST(starpu_task_wait(task));
	INSIST(starpu_data_acquire_cb(handle, STARPU_RW, release_handle, handle));
	INSIST(starpu_data_acquire(handle, STARPU_R));
	require(*value == 5, "%u tasks ran", *value);
	starpu_data_release(handle);
	INSIST(starpu_task_wait_for_all());
	starpu_data_unregister(handle);
	starpu_free_noflag(value, sizeof *value);
}

struct trial {
	bool devices;
	unsigned nth;
};

/* The second run has no fault. */
static int run_trial(const void *argument)
{
	const struct trial *trial = argument;
	alarm(PATIENCE_SECONDS);
	set_variables(trial->devices ? "STARPU_NCPU=2;STARPU_NCUDA=2" : "STARPU_NCPU=2;STARPU_NCUDA=0");
	mock_install(FAULT_COUNT, 0);
	bool fired = false;
	for (int run = 0; run < 2; run++) {
		countdown = run ? -1 : (long)trial->nth;
		INSIST(starpu_init(NULL));
		if (trial->devices && starpu_cuda_worker_get_count())
			workload_run(&(struct workload){.seed = 1, .steps = 12, .handled = true});
		else
			use_cpus();
		starpu_shutdown();
		require(mock_is_clean(), "a buffer, a stream or an event was not given back");
		fired |= !run && countdown < 0;
	}
	return fired ? EXIT_SUCCESS : NOT_FIRED;
}

/* The process may end where no error can be returned, and in the bookkeeping of devices and plans. */
START_TEST(running_out_of_memory_is_returned_or_explained)
{
	unsigned ended = 0;
	struct trial trial = {.devices = _i};
	for (;; trial.nth += trial.devices && !getenv("STRESS") ? 5 : 1) {
		struct outcome outcome = run_apart(run_trial, &trial);
		if (outcome.status == NOT_FIRED)
			break;
		bool explained = outcome.status == EXIT_FAILURE &&
				 strstr(outcome.messages, "orrery: out of memory") &&
				 (trial.devices || !strstr(outcome.messages, "refused in"));
		ck_assert_msg(explained || outcome.status == EXIT_SUCCESS,
			      "allocation %u: status %d: %.3000s", trial.nth, outcome.status,
			      outcome.messages);
		ended += explained;
	}
	printf("%s: %u allocations; %u of those tried ended the process\n", _i ? "devices" : "CPUs",
	       trial.nth, ended);
	ck_assert_uint_gt(trial.nth, 10);
}
END_TEST

int main(void)
{
	TCase *tests = tcase_create("allocations");
	tcase_set_timeout(tests, 0);
	tcase_add_loop_test(tests, running_out_of_memory_is_returned_or_explained, 0, 2);
	return run_case("faults", tests);
}
