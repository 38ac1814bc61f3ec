/* What a default may never do, since programs rely on it without saying so. */
#include "tests/support/suite.h"

#include <dirent.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>

static void require_other_thread(void *submitter)
{
	require(!pthread_equal(pthread_self(), *(pthread_t *)submitter),
		"a codelet ran on the program's thread");
	require(starpu_worker_get_id() >= 0, "a codelet ran on no worker");
}

START_TEST(codelets_stay_off_the_programs_threads)
{
	pthread_t self = pthread_self();
	struct datum *datum = datum_vector(1);
	struct mix mix = {.hook = require_other_thread, .hook_argument = &self, .uses = {{datum, STARPU_RW}}};
	for (int round = 0; round < 5; round++) {
		for (int i = 0; i < 50; i++)
			mix_submit(&mix);
		datum_visit(datum, STARPU_R);
		mix_submit(&mix);
		wait_for_all();
		struct starpu_task *task = mix_task(&mix);
		task->synchronous = 1;
		submit(task);
	}
	datum_finish(datum);
}
END_TEST

START_TEST(tasks_finish_while_the_program_only_polls)
{
	struct datum *datum = datum_vector(100);
	for (int burst = 1; burst <= 27; burst *= 3) {
		sleep_ms(3);
		for (int i = 0; i < burst; i++)
			mix_submit(&(struct mix){.where = kind_of(i % worker_count()),
						 .async = true,
						 .uses = {{datum, STARPU_RW}}});
		for (int waited = 0; starpu_task_nsubmitted() > 0 && waited < 20000; waited++)
			sleep_ms(1);
		ck_assert_int_eq(starpu_task_nsubmitted(), 0);
	}
	ck_assert_int_eq(mix_runs(ANY_WORKER), 40);
	datum_finish(datum);
}
END_TEST

static void meet_all_workers(void *arrived)
{
	count_up(arrived);
	await(arrived, worker_count());
}

static const char *const sharing_policies[] = {"", "STARPU_SCHED=eager", "STARPU_SCHED=prio",
					       "STARPU_SCHED=ws", "STARPU_SCHED=lws"};

/* The codelet first shows itself to be tiny, which tempts a runtime to keep its tasks on one worker. */
START_TEST(blocked_codelets_leave_no_ready_task_behind)
{
	runtime_start(sharing_policies[_i]);
	struct datum *datum = datum_vector(1);
	struct mix reader = {.uses = {{datum, STARPU_R}}};
	for (int round = 0; round < 3; round++) {
		reader.hook = NULL;
		for (int i = 0; i < 2000; i++)
			mix_insert(&reader);
		wait_for_all();
		/* Ready at submission to waking workers, then to sleeping ones, then released by a worker. */
		sleep_ms(round == 1 ? 10 : 0);
		if (round == 2)
			mix_on(ANY_WORKER, NULL, datum, STARPU_RW);
		atomic_int arrived = 0;
		reader.hook = meet_all_workers;
		reader.hook_argument = &arrived;
		for (int i = 0; i < worker_count(); i++)
			mix_insert(&reader);
		await(&arrived, worker_count());
		wait_for_all();
	}
	datum_finish(datum);
}
END_TEST

static void *current_queue(void)
{
	void *queue = NULL;
#ifdef HAVE_CUDA
	if (kind_of(starpu_worker_get_id()) == STARPU_CUDA)
		queue = starpu_cuda_get_local_stream();
#endif
#ifdef HAVE_OPENCL
	if (kind_of(starpu_worker_get_id()) == STARPU_OPENCL)
		starpu_opencl_get_current_queue((cl_command_queue *)&queue);
#endif
	return queue;
}

struct workspace {
	atomic_int users;
	void *queue;
};

static void use_workspace(void *workspaces)
{
	struct workspace *mine = (struct workspace *)workspaces + starpu_worker_get_id();
	require(mine->users++ == 0, "two codelets ran at once under one worker id");
	if (!mine->queue)
		mine->queue = current_queue();
	require(mine->queue == current_queue(), "a worker changed its stream");
	sched_yield();
	mine->users--;
}

START_TEST(a_worker_runs_each_task_once_alone_and_on_one_stream)
{
	enum { CHAINS = 16, TASKS = 400 };
	struct workspace workspaces[STARPU_NMAXWORKERS] = {0};
	struct datum *chains[CHAINS];
	for (int i = 0; i < CHAINS; i++)
		chains[i] = datum_vector(8);
	for (int i = 0; i < TASKS; i++)
		mix_submit(&(struct mix){.where = kind_of(i / CHAINS % worker_count()),
					 .async = true,
					 .hook = use_workspace,
					 .hook_argument = workspaces,
					 .uses = {{chains[i % CHAINS], STARPU_RW}}});
	for (int i = 0; i < CHAINS; i++)
		datum_finish(chains[i]);
	ck_assert_int_eq(mix_runs(ANY_WORKER), TASKS);
}
END_TEST

#ifdef ORRERY
#include <orrery.h>

static double cpu_ms_over_a_nap(unsigned nap_ms)
{
	sleep_ms(20);
	clock_t before = clock();
	sleep_ms(nap_ms);
	return 1e3 * (double)(clock() - before) / CLOCKS_PER_SEC;
}

static void require_affinity(void *expected)
{
	cpu_set_t own;
	require(sched_getaffinity(0, sizeof own, &own) == 0 && CPU_EQUAL(&own, (cpu_set_t *)expected),
		"a worker is bound");
}

/* Processes that share a machine would otherwise pick the same cores. */
START_TEST(workers_are_not_bound_unasked)
{
	cpu_set_t allowed;
	ck_assert_int_eq(sched_getaffinity(0, sizeof allowed, &allowed), 0);
	starpu_execute_on_each_worker(require_affinity, &allowed, STARPU_CPU);
}
END_TEST

/* One spinning worker would use the whole nap. */
START_TEST(idle_workers_sleep)
{
	struct datum *datum = datum_vector(1);
	for (int worker = 0; worker < worker_count(); worker++)
		mix_on(worker, NULL, datum, STARPU_RW);
	ck_assert_int_eq(starpu_data_acquire(datum->handle, STARPU_RW), 0);
	/* A thread of NVIDIA's OpenCL driver spins for a few tenths of a second after a burst of work. */
	sleep_ms(starpu_opencl_worker_get_count() ? 600 : 0);
	double with_no_task = cpu_ms_over_a_nap(100);
	mix_on(ANY_WORKER, NULL, datum, STARPU_RW);
	double with_a_waiting_task = cpu_ms_over_a_nap(100);
	starpu_pause();
	starpu_data_release(datum->handle);
	double when_paused = cpu_ms_over_a_nap(100);
	starpu_resume();
	datum_finish(datum);
	ck_assert_double_lt(with_no_task, 25);
	ck_assert_double_lt(with_a_waiting_task, 25);
	ck_assert_double_lt(when_paused, 25);
}
END_TEST

START_TEST(device_memory_follows_the_data)
{
	struct datum *datum = datum_vector(1000);
	size_t before = starpu_memory_get_used(device_node());
	mix_on(cpu_worker(), NULL, datum, STARPU_RW);
	wait_for_all();
	ck_assert(!starpu_data_test_if_allocated_on_node(datum->handle, device_node()));
	mix_on(device_worker(), NULL, datum, STARPU_RW);
	wait_for_all();
	ck_assert_uint_ge(starpu_memory_get_used(device_node()), before + 4000);
	datum_finish(datum);
	ck_assert_uint_le(starpu_memory_get_used(device_node()), before);
}
END_TEST

static unsigned count_entries(const char *folder)
{
	DIR *listing = opendir(folder);
	ck_assert_ptr_nonnull(listing);
	unsigned count = 0;
	while (readdir(listing))
		count++;
	closedir(listing);
	return count;
}

static void run_a_task(void)
{
	runtime_start("");
	mix_insert(&(struct mix){0});
	wait_for_all();
}

START_TEST(the_process_is_left_as_it_was)
{
	/* A sanitizer starts a thread of its own with the first of ours. */
	run_a_task();
	runtime_stop();
	sleep_ms(20);
	unsigned threads = count_entries("/proc/self/task");
	unsigned files = count_entries("/proc/self/fd");
	cpu_set_t affinity[2];
	sched_getaffinity(0, sizeof affinity[0], &affinity[0]);

	run_a_task();
	sched_getaffinity(0, sizeof affinity[1], &affinity[1]);
	ck_assert(CPU_EQUAL(&affinity[0], &affinity[1]));
	runtime_stop();
	for (int waited = 0; count_entries("/proc/self/task") > threads && waited < 5000; waited++)
		sleep_ms(1);
	ck_assert_uint_le(count_entries("/proc/self/task"), threads);
	ck_assert_uint_eq(count_entries("/proc/self/fd"), files);
}
END_TEST

START_TEST(no_signal_handler_is_installed)
{
	struct sigaction before[SIGSYS + 1];
	for (int number = 1; number <= SIGSYS; number++)
		sigaction(number, NULL, &before[number]);
	run_a_task();
	for (int number = 1; number <= SIGSYS; number++) {
		struct sigaction now;
		sigaction(number, NULL, &now);
		ck_assert_msg(now.sa_handler == before[number].sa_handler, "signal %d has a new handler",
			      number);
	}
	runtime_stop();
}
END_TEST

static void give_up(void *cause)
{
	orrery_task_fail(cause);
}

static int run_a_failing_task(const void *unused)
{
	(void)unused;
	runtime_start("");
	submit_call(give_up, "the moon is full");
	starpu_task_wait_for_all();
	return EXIT_SUCCESS;
}

START_TEST(an_unhandled_failure_ends_the_process_with_its_cause)
{
	struct outcome outcome = run_apart(run_a_failing_task, NULL);
	ck_assert_int_ne(outcome.status, 0);
	assert_said(&outcome, "the moon is full");
	assert_said(&outcome, "mix");
}
END_TEST
#endif

__attribute__((constructor)) static void add_tests(void)
{
	suite_add("contracts", EVERYWHERE, codelets_stay_off_the_programs_threads,
		  tasks_finish_while_the_program_only_polls,
		  a_worker_runs_each_task_once_alone_and_on_one_stream, NULL);
	suite_add_loop("contracts", ON_CPUS | OWN_SETTINGS, blocked_codelets_leave_no_ready_task_behind,
		       COUNT_OF(sharing_policies));
#ifdef ORRERY
	suite_add("contracts", EVERYWHERE | SLOW, idle_workers_sleep, NULL);
	suite_add("contracts", ON_CPUS, workers_are_not_bound_unasked, NULL);
	suite_add("contracts", ON_DEVICES, device_memory_follows_the_data, NULL);
	suite_add("contracts", UNSTARTED, the_process_is_left_as_it_was, no_signal_handler_is_installed,
		  an_unhandled_failure_ends_the_process_with_its_cause, NULL);
#endif
}
