/* No ready task may be left behind by the ways in which a device's workers take theirs. The device is the
 * mock one, with kernels that seem short and lanes that can be held up. */
#include "drivers/driver.h"
#include "tests/faults/mock.h"
#include "tests/faults/runner.h"
#include <starpu.h>

enum { SMALL = 64, LARGE = 64 << 10, WARM_UP = 20, MANY = 5000, MOST_WORKERS = 4 };

static const struct driver *mock;
static atomic_uint held_lanes;
static atomic_int started, gate, ended;

static bool completed(struct lane *lane, void *event)
{
	return !(held_lanes >> lane->index & 1) && mock->completed(lane, event);
}

static void start(int worker_count)
{
	static struct driver driver;
	char variables[128];
	snprintf(variables, sizeof variables, "STARPU_NCPU=0;STARPU_NCUDA=1;STARPU_NWORKER_PER_CUDA=%d",
		 worker_count);
	set_variables(variables);
	mock_install(FAULT_COUNT, 0);
	mock_set_time(5);
	driver = *(mock = drivers[0]);
	driver.completed = completed;
	drivers[0] = &driver;
	held_lanes = 0;
	started = gate = ended = 0;
	require(!starpu_init(NULL), "the runtime does not start");
}

static starpu_data_handle_t new_handle(size_t size)
{
	static char memory[LARGE];
	starpu_data_handle_t handle = NULL;
	starpu_variable_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)memory, size);
	return handle;
}

typedef void action_t(void);

static void act(void **buffers, void *arg)
{
	(void)buffers;
	action_t *action = NULL;
	starpu_codelet_unpack_args(arg, &action);
	if (action)
		action();
}

static struct starpu_codelet queued = {.cuda_funcs = {act}, .cuda_flags = {STARPU_CUDA_ASYNC}, .nbuffers = 1};
static struct starpu_codelet awaited = {.cuda_funcs = {act}, .nbuffers = 1};

static void submit(int mode, starpu_data_handle_t handle, int priority, action_t *action)
{
	require(!starpu_task_insert(&queued, mode, handle, STARPU_PRIORITY, priority, STARPU_VALUE, &action,
				    sizeof action, 0),
		"a task was refused");
}

static void submit_to(int worker, starpu_data_handle_t handle, action_t *action)
{
	require(!starpu_task_insert(&awaited, STARPU_R, handle, STARPU_EXECUTE_ON_WORKER, worker,
				    STARPU_VALUE, &action, sizeof action, 0),
		"a task was refused");
}

/* A handle that is on the device, and whose tasks are known to be short. */
static starpu_data_handle_t warm_handle(size_t size)
{
	starpu_data_handle_t handle = new_handle(size);
	for (int i = 0; i < WARM_UP; i++)
		submit(STARPU_R, handle, 0, NULL);
	starpu_task_wait_for_all();
	return handle;
}

static void count_start(void)
{
	started++;
}

static void count_end(void)
{
	ended++;
}

static starpu_data_handle_t small, large;
static int ended_after;

static void note_turn(void)
{
	ended_after = started;
	ended++;
}

static void submit_urgent(void)
{
	submit(STARPU_R, small, 1, note_turn);
}

START_TEST(an_urgent_task_overtakes_a_backlog_of_short_ones)
{
	start(1);
	small = warm_handle(SMALL);
	starpu_pause();
	submit(STARPU_R, small, 0, submit_urgent);
	for (int i = 0; i < MANY; i++)
		submit(STARPU_R, small, 0, count_start);
	starpu_resume();
	starpu_shutdown();
	ck_assert_int_lt(ended_after, MANY / 10);
}
END_TEST

static void repeat_until_ended(void)
{
	if (++started == 1)
		submit(STARPU_R, small, 0, note_turn);
	if (!ended && started < MANY)
		submit(STARPU_R, large, 0, repeat_until_ended);
}

START_TEST(later_tasks_do_not_starve_a_small_one)
{
	start(1);
	small = warm_handle(SMALL);
	large = warm_handle(LARGE);
	submit(STARPU_R, large, 0, repeat_until_ended);
	starpu_shutdown();
	ck_assert_int_lt(ended_after, 10);
}
END_TEST

static void wait_at_gate(void)
{
	started++;
	await(&gate, 1);
}

static void end_upload(void)
{
	await(&started, 2);
	held_lanes = 0;
	fence_wait(lane_end(&this_lane->device->lanes[LANE_IN]));
}

static void wait_for_end(void)
{
	gate++;
	await(&ended, 1);
}

/* Worker 0 sets a task aside for its upload, which ends just as the worker frees a successor. */
START_TEST(a_codelet_that_blocks_hides_no_successor)
{
	start(2);
	large = warm_handle(LARGE);
	submit_to(1, warm_handle(SMALL), wait_at_gate);
	await(&started, 1);
	held_lanes = 1U << LANE_IN;
	submit_to(0, new_handle(SMALL), wait_for_end);
	submit(STARPU_RW, large, 0, end_upload);
	submit(STARPU_RW, large, 0, count_end);
	started++;
	starpu_shutdown();
	ck_assert_int_eq(ended, 1);
}
END_TEST

static void hold_own_lane(void)
{
	held_lanes |= 1U << this_lane->index;
	started++;
}

/* Workers that wait this long for a kernel sleep between polls. */
START_TEST(a_free_worker_takes_what_busy_ones_cannot)
{
	const int busy = _i / 2 % 2 ? MOST_WORKERS - 1 : 1;
	start(busy + 1);
	starpu_data_handle_t handle = warm_handle(_i % 2 ? LARGE : SMALL);
	for (int worker = 0; worker < busy; worker++)
		submit_to(worker, handle, hold_own_lane);
	await(&started, busy);
	for (int round = 1; round <= 5; round++) {
		sleep_ms(10);
		submit(STARPU_R, handle, 0, count_end);
		await(&ended, round);
	}
	held_lanes = 0;
	starpu_shutdown();
}
END_TEST

static void block_in_callback(void *unused)
{
	(void)unused;
	started++;
	await(&ended, 1);
}

START_TEST(a_callback_that_blocks_leaves_tasks_to_the_other_worker)
{
	action_t *nothing = NULL;
	start(2);
	small = warm_handle(SMALL);
	sleep_ms(10);
	ck_assert_int_eq(starpu_task_insert(&queued, STARPU_R, small, STARPU_VALUE, &nothing, sizeof nothing,
					    STARPU_PROLOGUE_CALLBACK_POP, block_in_callback, 0),
			 0);
	await(&started, 1);
	submit(STARPU_R, small, 0, count_end);
	starpu_shutdown();
	ck_assert_int_eq(ended, 1);
}
END_TEST

int main(void)
{
	TCase *tests = tcase_create("intake");
	tcase_set_timeout(tests, 3);
	tcase_add_test(tests, an_urgent_task_overtakes_a_backlog_of_short_ones);
	tcase_add_test(tests, later_tasks_do_not_starve_a_small_one);
	tcase_add_test(tests, a_codelet_that_blocks_hides_no_successor);
	tcase_add_loop_test(tests, a_free_worker_takes_what_busy_ones_cannot, 0, 4);
	tcase_add_test(tests, a_callback_that_blocks_leaves_tasks_to_the_other_worker);
	return run_case("faults", tests);
}
