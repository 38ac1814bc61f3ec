/* Policies that the program writes or sets up: its own, and heteroprio. */
#include "tests/support/rota.h"
#include "tests/support/suite.h"

#include <orrery.h>
#include <schedulers/starpu_heteroprio.h>

static unsigned enter_context(struct starpu_sched_policy *policy)
{
	unsigned context =
		starpu_sched_ctx_create(NULL, -1, "own", STARPU_SCHED_CTX_POLICY_STRUCT, policy, 0);
	starpu_sched_ctx_set_context(&context);
	return context;
}

START_TEST(a_policy_that_never_wakes_still_places_every_task)
{
	enum { ROUNDS = 10 };
	unsigned context = enter_context(&rota_policy);
	struct rota *rota = starpu_sched_ctx_get_policy_data(context);
	struct datum *datum = datum_vector(100);
	mix_reset_runs();
	for (int i = 0; i < ROUNDS * worker_count(); i++)
		mix_submit(&(struct mix){.async = true, .uses = {{datum, STARPU_RW}}});
	await(&rota->ended, ROUNDS * worker_count());
	for (int worker = 0; worker < worker_count(); worker++)
		ck_assert_int_eq(mix_runs(worker), ROUNDS);
	mix_on(device_worker(), NULL, datum, STARPU_RW);
	datum_finish(datum);
	wait_for_all();
	ck_assert_int_eq(rota->pinned, 1);
	ck_assert_int_eq(rota->submitted, ROUNDS * worker_count() + 1);
	ck_assert_int_eq(rota->started, rota->submitted);
	starpu_sched_ctx_delete(context);
}
END_TEST

START_TEST(a_task_goes_on_from_a_worker_that_cannot_run_it)
{
	unsigned context = enter_context(&rota_policy);
	struct datum *datum = datum_vector(100);
	for (int i = 0; i < 4 * worker_count(); i++)
		mix_submit(&(struct mix){.where = kind_of(i % 2 ? cpu_worker() : device_worker()),
					 .uses = {{datum, STARPU_RW}}});
	datum_finish(datum);
	starpu_sched_ctx_delete(context);
}
END_TEST

START_TEST(workers_sleep_while_a_policy_holds_its_tasks)
{
	struct rota *rota = starpu_sched_ctx_get_policy_data(enter_context(&rota_policy));
	atomic_int done = 0;
	rota->holding = true;
	submit_call(count_up, &done);
	await(&rota->asked, worker_count());
	sleep_ms(20);
	ck_assert_int_le(rota->asked, 2 * worker_count());
	rota->holding = false;
	starpu_wake_worker_relax_light(0);
	await(&done, 1);

	rota->holding = true;
	submit_call(count_up, &done);
	wait_for_all();
	ck_assert_int_eq(done, 2);
}
END_TEST

static void count_up_in_codelet(void **buffers, void *done)
{
	(void)buffers;
	count_up(done);
}

/* Tiny tasks make a soloist, which must not strand the tasks dealt to the others. */
START_TEST(a_policy_in_the_conf_takes_every_task)
{
	enum { TASKS = 5000 };
	struct starpu_conf conf;
	starpu_conf_init(&conf);
	conf.precedence_over_environment_variables = 1;
	conf.ncpus = 4;
	conf.sched_policy = &rota_policy;
	ck_assert_int_eq(starpu_init(&conf), 0);
	struct rota *rota = starpu_sched_ctx_get_policy_data(0);
	rota->stealing = _i;
	struct starpu_codelet codelet = {.cpu_funcs = {count_up_in_codelet}};
	atomic_int done = 0;
	for (int i = 0; i < TASKS; i++)
		require(!starpu_task_insert(&codelet, STARPU_CL_ARGS_NFREE, &done, sizeof done, 0),
			"refused");
	await(&rota->ended, TASKS);
	ck_assert_int_eq(done, TASKS);

	/* So it does each replay of a graph, which no other context's task can enter. */
	unsigned other = starpu_sched_ctx_create(NULL, -1, "other", 0);
	orrery_graph_t graph = NULL;
	ck_assert_int_eq(orrery_graph_begin(), 0);
	ck_assert_int_eq(starpu_task_insert(&codelet, STARPU_SCHED_CTX, other, 0), -EINVAL);
	ck_assert_int_eq(starpu_task_insert(&codelet, STARPU_CL_ARGS_NFREE, &done, sizeof done, 0), 0);
	ck_assert_int_eq(orrery_graph_end(&graph), 0);
	ck_assert(!orrery_graph_replay(graph) && !orrery_graph_replay(graph));
	orrery_graph_destroy(graph);
	ck_assert_int_eq(rota->submitted, TASKS + 2);
	ck_assert_int_eq(done, TASKS + 2);
	starpu_shutdown();
}
END_TEST

static int push_to_device(struct starpu_task *task)
{
	starpu_prefetch_task_input_on_node(task, device_node());
	return starpu_push_local_task(device_worker(), task, 1);
}

START_TEST(a_policy_can_prefetch_and_choose_the_worker)
{
	static struct starpu_sched_policy policy = {.push_task = push_to_device};
	unsigned context = enter_context(&policy);
	struct datum *in = datum_vector(100);
	struct datum *out = datum_vector(100);
	mix_reset_runs();
	starpu_pause();
	mix_submit(&(struct mix){.uses = {{in, STARPU_R}, {out, STARPU_RW}}});
	ck_assert(starpu_data_test_if_allocated_on_node(in->handle, device_node()));
	starpu_resume();
	datum_finish(in);
	datum_finish(out);
	ck_assert_int_eq(mix_runs(device_worker()), 1);
	starpu_sched_ctx_delete(context);
}
END_TEST

static double cost_of_three(struct starpu_task *task, struct starpu_perfmodel_arch *arch,
			    unsigned implementation)
{
	(void)task;
	(void)arch;
	(void)implementation;
	return 3;
}

START_TEST(a_cost_function_can_be_set_through_its_entry)
{
	struct starpu_perfmodel model = {.type = STARPU_PER_ARCH};
	struct starpu_codelet codelet = {.cpu_funcs = {count_up_in_codelet}, .model = &model};
	starpu_perfmodel_init(&model);
	struct starpu_perfmodel_per_arch *entry =
		starpu_perfmodel_get_model_per_devices(&model, 0, STARPU_CPU_WORKER, 0, 1, -1);
	ck_assert_ptr_eq(starpu_perfmodel_get_model_per_devices(&model, 0, STARPU_CPU_WORKER, 0, 1, -1),
			 entry);
	entry->cost_function = cost_of_three;
	struct starpu_task *task = starpu_task_build(&codelet, 0);
	ck_assert_double_eq(starpu_task_worker_expected_length(task, (unsigned)cpu_worker(), 0, 0), 3);
	starpu_task_destroy(task);
	starpu_perfmodel_deinit(&model);
}
END_TEST

static const int bucket_order[] = {2, 0, 1};

static void set_cpu_order(unsigned context)
{
	starpu_heteroprio_set_nb_prios(context, STARPU_CPU_WORKER, COUNT_OF(bucket_order));
	for (unsigned step = 0; step < COUNT_OF(bucket_order); step++)
		starpu_heteroprio_set_mapping(context, STARPU_CPU_WORKER, step, (unsigned)bucket_order[step]);
}

static unsigned enter_heteroprio(int *ids, int count, void (*set_up)(unsigned))
{
	unsigned context = starpu_sched_ctx_create(ids, count, "buckets", STARPU_SCHED_CTX_POLICY_NAME,
						   "heteroprio", STARPU_SCHED_CTX_POLICY_INIT, set_up, 0);
	starpu_sched_ctx_set_context(&context);
	return context;
}

enum { EACH = 4, UNMAPPED = 3 };

static void require_bucket_order(void *count)
{
	size_t step = (size_t)atomic_fetch_add((atomic_int *)count, 1) / EACH;
	int priority = starpu_task_get_current()->priority;
	require(priority == (step < COUNT_OF(bucket_order) ? bucket_order[step] : UNMAPPED),
		"bucket %d came at step %zu", priority, step);
}

START_TEST(heteroprio_visits_buckets_in_the_given_order)
{
	enter_heteroprio((int[]){cpu_worker()}, 1, set_cpu_order);
	atomic_int count = 0;
	starpu_pause();
	sleep_ms(2);
	for (int i = 0; i < EACH * (UNMAPPED + 1); i++)
		mix_submit(&(struct mix){.priority = i % (UNMAPPED + 1),
					 .hook = require_bucket_order,
					 .hook_argument = &count});
	starpu_resume();
	wait_for_all();
	ck_assert_int_eq(count, EACH * (UNMAPPED + 1));
}
END_TEST

enum { SLOWNESS = 5 };

static void favour_device(unsigned context)
{
	enum starpu_worker_archtype kind = starpu_worker_get_type(device_worker());
	starpu_heteroprio_set_nb_prios(context, STARPU_CPU_WORKER, 1);
	starpu_heteroprio_set_nb_prios(context, kind, 1);
	starpu_heteroprio_set_faster_arch(context, kind, 0);
	starpu_heteroprio_set_arch_slow_factor(context, STARPU_CPU_WORKER, 0, SLOWNESS);
}

static void signal_then_wait(void *stage)
{
	count_up(stage);
	await(stage, 2);
}

START_TEST(a_slow_kind_takes_only_from_a_long_bucket)
{
	enum { EXTRA = 3 };
	unsigned context = enter_heteroprio((int[]){cpu_worker(), device_worker()}, 2, favour_device);
	atomic_int stage = 0;
	atomic_int done = 0;
	mix_reset_runs();
	submit_call(signal_then_wait, &stage);
	await(&stage, 1);
	for (int i = 0; i < SLOWNESS - 1 + EXTRA; i++)
		mix_submit(&(struct mix){.hook = count_up, .hook_argument = &done});
	/* Nothing is faster at a task that the device cannot run. */
	mix_submit(&(struct mix){.where = STARPU_CPU, .hook = count_up, .hook_argument = &done});
	await(&done, EXTRA + 1);
	sleep_ms(5);
	ck_assert_int_eq(done, EXTRA + 1);
	stage = 2;
	starpu_sched_ctx_delete(context);
	ck_assert_int_eq(mix_runs(cpu_worker()), EXTRA + 1);
}
END_TEST

START_TEST(a_missing_library_of_policies_is_refused)
{
	set_variables("STARPU_SCHED=mine;STARPU_SCHED_LIB=/nonexistent/libmine.so");
	ck_assert_int_eq(starpu_init(NULL), -EINVAL);
	unset_variables("STARPU_SCHED=;STARPU_SCHED_LIB=");
}
END_TEST

__attribute__((constructor)) static void add_tests(void)
{
	suite_add("own-policy", EVERYWHERE, a_policy_that_never_wakes_still_places_every_task, NULL);
	suite_add("own-policy", ON_CPUS, a_cost_function_can_be_set_through_its_entry,
		  workers_sleep_while_a_policy_holds_its_tasks, heteroprio_visits_buckets_in_the_given_order,
		  NULL);
	suite_add("own-policy", ON_DEVICES, a_task_goes_on_from_a_worker_that_cannot_run_it,
		  a_policy_can_prefetch_and_choose_the_worker, a_slow_kind_takes_only_from_a_long_bucket,
		  NULL);
	suite_add_loop("own-policy", UNSTARTED, a_policy_in_the_conf_takes_every_task, 2);
	suite_add("own-policy", UNSTARTED, a_missing_library_of_policies_is_refused, NULL);
}
