/* A real GPU: a kernel that faults, and processes that share it. A fault spoils CUDA for its whole process,
 * and CUDA does not survive a fork, so every test runs in children. */
#include "tests/faults/runner.h"
#include "tests/support/machine.h"
#include "tests/support/mix.h"
#include "tests/support/mix_device.h"
#include <errno.h>
#include <orrery.h>
#include <sys/mman.h>

enum { HANDLED = 1, WAITS = 2, SHARERS = 4, TASKS = 50 };

/* Nothing is mapped in the first pages. */
static void write_out_of_range(void *waits)
{
	struct mix_plan plan = {.count = 1,
				.operands = {{.role = MIX_WRITE, .nx = 1024, .ny = 1, .ld = 1024}}};
	mix_launch_cuda(&plan, (void *[MIX_OPERANDS]){(void *)4096}, *(bool *)waits);
}

static void print_error(const struct orrery_error *error, void *count)
{
	if (atomic_fetch_add((atomic_int *)count, 1) == 0)
		printf("handled on worker %d: %s\n", error->worker, error->cause);
}

static int run_faulting_program(const void *manner)
{
	static atomic_int errors;
	bool waits = *(const int *)manner & WAITS;
	machine_select("cuda");
	runtime_start("");
	if (*(const int *)manner & HANDLED)
		orrery_set_error_handler(print_error, &errors);
	struct datum *kept = datum_vector(1 << 18);
	struct datum *stranded = datum_vector(100);
	struct datum *spoilt = datum_vector(1 << 18);
	mix_on(device_worker(), NULL, kept, STARPU_RW);
	mix_on(device_worker(), kept, stranded, STARPU_RW);
	datum_visit(kept, STARPU_R);
	require(starpu_task_wait_for_all() == 0, "a task failed before the fault");

	require(starpu_data_acquire(spoilt->handle, STARPU_RW) == 0, "starpu_data_acquire failed");
	mix_submit(&(struct mix){.where = STARPU_CUDA,
				 .async = !waits,
				 .hook = write_out_of_range,
				 .hook_argument = &waits,
				 .uses = {{spoilt, STARPU_RW}}});
	for (int i = 0; i < TASKS; i++)
		mix_on(ANY_WORKER, kept, spoilt, STARPU_RW);
	starpu_data_release(spoilt->handle);
	require(starpu_task_wait_for_all() == -EIO && errors == 1 + TASKS, "%d tasks failed", errors);

	for (int i = 0; i < TASKS; i++)
		mix_on(ANY_WORKER, NULL, kept, STARPU_RW);
	datum_finish(kept);
	struct datum *lost[] = {stranded, spoilt};
	for (size_t i = 0; i < COUNT_OF(lost); i++) {
		require(starpu_data_acquire(lost[i]->handle, STARPU_R) == -EIO, "lost data was handed out");
		datum_visit(lost[i], STARPU_W);
		datum_finish(lost[i]);
	}
	require(starpu_task_wait_for_all() == -EIO, "the wait forgot the acquires' error");
	runtime_stop();
	return EXIT_SUCCESS;
}

START_TEST(a_kernel_that_faults_retires_its_device)
{
	struct outcome outcome = run_apart(run_faulting_program, &_i);
	bool explained = strstr(outcome.messages, _i & HANDLED ? "handled on worker 0" : "(mix) failed") &&
			 strstr(outcome.messages, "illegal memory access") &&
			 count_occurrences(outcome.messages, "no longer used") == 1;
	ck_assert_msg(explained && outcome.status == (_i & HANDLED ? EXIT_SUCCESS : EXIT_FAILURE),
		      "status %d: %.2000s", outcome.status, outcome.messages);
}
END_TEST

/* The GPU's free memory, once every sharer has come this far and before any goes on. */
static size_t free_at_meeting(atomic_int *arrivals, int meeting)
{
	size_t available = 0;
	size_t total = 0;
	count_up(arrivals);
	await(arrivals, (2 * meeting + 1) * SHARERS);
	require(cudaMemGetInfo(&available, &total) == cudaSuccess, "cudaMemGetInfo failed");
	count_up(arrivals);
	await(arrivals, (2 * meeting + 2) * SHARERS);
	return available;
}

static void share_the_gpu(atomic_int *arrivals)
{
	enum { MOST_EACH = 128 << 20 };
	machine_select("cuda");
	require(cudaFree(NULL) == cudaSuccess, "CUDA cannot make a context");
	size_t before = free_at_meeting(arrivals, 0);
	runtime_start("");
	struct datum *datum = datum_vector(1 << 18);
	for (int i = 0; i < TASKS; i++)
		mix_submit(&(struct mix){.where = STARPU_CUDA, .async = true, .uses = {{datum, STARPU_RW}}});
	datum_visit(datum, STARPU_R);
	size_t after = free_at_meeting(arrivals, 1);
	require(after + (size_t)SHARERS * MOST_EACH > before, "the processes hold %zu bytes", before - after);
	datum_finish(datum);
	runtime_stop();
}

START_TEST(four_processes_share_a_gpu_and_hold_what_they_use)
{
	atomic_int *arrivals =
		mmap(NULL, sizeof *arrivals, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	ck_assert_ptr_ne(arrivals, MAP_FAILED);
	for (int i = 0; i < SHARERS; i++)
		if (start_child() == 0) {
			share_the_gpu(arrivals);
			exit(EXIT_SUCCESS);
		}
	for (int i = 0; i < SHARERS; i++)
		ck_assert_int_eq(wait_for_child(), EXIT_SUCCESS);
}
END_TEST

int main(void)
{
	if (start_child() == 0)
		return machine_select("cuda") ? EXIT_SUCCESS : EXIT_FAILURE;
	int status = wait_for_child();
	if (status)
		return status;
	TCase *tests = tcase_create("cuda");
	tcase_set_timeout(tests, 60);
	tcase_add_loop_test(tests, a_kernel_that_faults_retires_its_device, 0, (HANDLED | WAITS) + 1);
	tcase_add_test(tests, four_processes_share_a_gpu_and_hold_what_they_use);
	return run_case("faults", tests);
}
