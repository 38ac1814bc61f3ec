/* Starting and stopping, starpu_conf, queries about workers and memory nodes, and pausing. */
#include "tests/support/suite.h"

#include <hwloc.h>

START_TEST(starts_and_stops_repeatedly)
{
	for (int round = 0; round < 3; round++) {
		runtime_stop();
		ck_assert(!starpu_is_initialized());
		runtime_start("");
		ck_assert(starpu_is_initialized());
		struct datum *datum = datum_vector(100);
		for (int worker = 0; worker < worker_count(); worker++)
			mix_on(worker, NULL, datum, STARPU_RW);
		datum_finish(datum);
	}
}
END_TEST

START_TEST(nested_starts_are_counted)
{
	ck_assert_int_eq(starpu_init(NULL), 0);
	starpu_shutdown();
	ck_assert(starpu_is_initialized());
	atomic_int ran = 0;
	submit_call(count_up, &ran);
	wait_for_all();
	ck_assert_int_eq(ran, 1);
}
END_TEST

static unsigned cpus_started_with(struct starpu_conf *conf)
{
	ck_assert_int_eq(starpu_init(conf), 0);
	unsigned cpus = starpu_cpu_worker_get_count();
	ck_assert_uint_eq(starpu_worker_get_count(), cpus);
	starpu_shutdown();
	return cpus;
}

START_TEST(conf_yields_to_variables_unless_told_otherwise)
{
	struct starpu_conf conf;
	ck_assert_int_eq(starpu_conf_init(&conf), 0);
	conf.ncpus = 1;
	ck_assert_uint_eq(cpus_started_with(&conf), 4);

	conf.ncpus = 1;
	conf.precedence_over_environment_variables = 1;
	ck_assert_uint_eq(cpus_started_with(&conf), 1);

	unsetenv("STARPU_NCPU");
	ck_assert_int_eq(starpu_conf_init(&conf), 0);
	conf.ncpus = 3;
	conf.sched_policy_name = "prio";
	ck_assert_uint_eq(cpus_started_with(&conf), 3);
}
END_TEST

START_TEST(workers_default_to_the_cores)
{
	hwloc_topology_t topology = NULL;
	ck_assert_int_eq(hwloc_topology_init(&topology), 0);
	ck_assert_int_eq(hwloc_topology_load(topology), 0);
	int threads = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU);
	hwloc_topology_destroy(topology);

	unsetenv("STARPU_NCPU");
	unsigned cpus = cpus_started_with(NULL);
	ck_assert_uint_ge(cpus, 1);
	ck_assert_uint_le(cpus, (unsigned)threads);
}
END_TEST

START_TEST(no_worker_at_all_is_enodev)
{
	struct starpu_conf conf;
	ck_assert_int_eq(starpu_conf_init(&conf), 0);
	ck_assert_int_eq(starpu_conf_noworker(&conf), 0);
	conf.precedence_over_environment_variables = 1;
	ck_assert_int_eq(starpu_init(&conf), -ENODEV);
	ck_assert(!starpu_is_initialized());
	ck_assert_uint_eq(cpus_started_with(NULL), 4);
}
END_TEST

static void check_worker(int worker, enum starpu_node_kind memory)
{
	char name[128] = "";
	starpu_worker_get_name(worker, name, sizeof name);
	ck_assert_uint_gt(strlen(name), 0);
	enum starpu_worker_archtype type = starpu_worker_get_type(worker);
	int devid =
		starpu_worker_get_devid(worker); /* A GPU that is opened twice has one for both workers. */
	ck_assert_int_eq(starpu_worker_get_devid(starpu_worker_get_by_devid(type, devid)), devid);

	unsigned node = starpu_worker_get_memory_node((unsigned)worker);
	ck_assert_uint_lt(node, starpu_memory_nodes_get_count());
	ck_assert_int_eq(starpu_node_get_kind(node), memory);
	ck_assert((node == STARPU_MAIN_RAM) == (type == STARPU_CPU_WORKER));
	name[0] = '\0';
	starpu_memory_node_get_name(node, name, sizeof name);
	ck_assert_uint_gt(strlen(name), 0);
}

START_TEST(queries_agree_with_each_other)
{
	const struct {
		enum starpu_worker_archtype type;
		enum starpu_node_kind memory;
		unsigned count;
	} kinds[] = {{STARPU_CPU_WORKER, STARPU_CPU_RAM, starpu_cpu_worker_get_count()},
		     {STARPU_CUDA_WORKER, STARPU_CUDA_RAM, starpu_cuda_worker_get_count()},
		     {STARPU_OPENCL_WORKER, STARPU_OPENCL_RAM, starpu_opencl_worker_get_count()}};
	unsigned total = 0;
	for (size_t k = 0; k < COUNT_OF(kinds); k++) {
		int ids[STARPU_NMAXWORKERS];
		ck_assert_uint_eq(starpu_worker_get_ids_by_type(kinds[k].type, ids, STARPU_NMAXWORKERS),
				  kinds[k].count);
		ck_assert_int_eq(starpu_worker_get_count_by_type(kinds[k].type), kinds[k].count);
		for (int i = 0; i < (int)kinds[k].count; i++) {
			ck_assert_int_eq(starpu_worker_get_type(ids[i]), kinds[k].type);
			ck_assert_int_eq(starpu_worker_get_by_type(kinds[k].type, i), ids[i]);
			check_worker(ids[i], kinds[k].memory);
		}
		ck_assert_int_eq(starpu_worker_get_by_type(kinds[k].type, (int)kinds[k].count), -1);
		total += kinds[k].count;
	}
	ck_assert_uint_eq(starpu_worker_get_count(), total);
	ck_assert_uint_eq(starpu_memory_nodes_get_count(), 1 + total - kinds[0].count);
	ck_assert_int_eq(starpu_worker_get_id(), -1);
}
END_TEST

START_TEST(pause_holds_codelets_until_resume)
{
	atomic_int ran = 0;
	starpu_pause();
	sleep_ms(10); /* StarPU's workers take a moment to notice. */
	for (int i = 0; i < 20; i++)
		submit_call(count_up, &ran);
	sleep_ms(20);
	int ran_while_paused = ran;
	starpu_resume();
	ck_assert_int_eq(ran_while_paused, 0);
	await(&ran, 20);
}
END_TEST

START_TEST(pauses_nest)
{
	atomic_int ran = 0;
	starpu_pause();
	starpu_pause();
	sleep_ms(10);
	submit_call(count_up, &ran);
	starpu_resume();
	sleep_ms(20);
	ck_assert_int_eq(ran, 0);
	starpu_resume();
	await(&ran, 1);
}
END_TEST

#ifdef ORRERY
START_TEST(pause_lets_the_host_reach_its_data)
{
	struct datum *datum = datum_vector(1000);
	mix_on(device_worker(), NULL, datum, STARPU_RW);
	wait_for_all();
	starpu_pause();
	datum_visit(datum, STARPU_RW);
	ck_assert_int_eq(starpu_data_prefetch_on_node(datum->handle, device_node(), 0), 0);
	datum_finish(datum);
	starpu_resume();
}
END_TEST
#endif

__attribute__((constructor)) static void add_tests(void)
{
	suite_add("lifecycle", EVERYWHERE | SLOW, starts_and_stops_repeatedly, NULL);
	suite_add("lifecycle", EVERYWHERE, queries_agree_with_each_other, pause_holds_codelets_until_resume,
		  NULL);
	suite_add("lifecycle", ON_CPUS, nested_starts_are_counted, pauses_nest, NULL);
	suite_add("lifecycle", UNSTARTED, conf_yields_to_variables_unless_told_otherwise,
		  workers_default_to_the_cores, no_worker_at_all_is_enodev, NULL);
#ifdef ORRERY
	suite_add("lifecycle", EVERYWHERE, pause_lets_the_host_reach_its_data, NULL);
#endif
}
