/* Recorded graphs, which only Orrery has. */
#include "tests/support/suite.h"

#ifdef ORRERY
#include <orrery.h>

enum { DATA = 12, MOST_TASKS = 60 };

struct script {
	struct datum *data[DATA];
	struct mix tasks[MOST_TASKS];
	orrery_graph_t graph;
};

/* Most tasks can be captured, and runs of them are broken by some that cannot. */
static void record_random_tasks(struct script *script, unsigned words)
{
	static const enum starpu_data_access_mode modes[] = {STARPU_RW, STARPU_RW, STARPU_W};
	for (unsigned i = 0; i < DATA; i++)
		script->data[i] =
			datum_create(i % 2 ? SHAPE_MATRIX : SHAPE_VECTOR, HOME_PAGEABLE, words / 4, 4);
	ck_assert_int_eq(orrery_graph_begin(), 0);
	for (unsigned i = 0; i < MOST_TASKS; i++) {
		struct mix *mix = &script->tasks[i];
		*mix = (struct mix){.async = next_seed() % 16 != 0,
				    .concurrent = next_seed() % 4 != 0,
				    .seed = next_seed(),
				    .rounds = next_seed() % 2000};
		mix->uses[0] =
			(struct use){script->data[next_seed() % DATA], modes[next_seed() % COUNT_OF(modes)]};
		for (unsigned k = next_seed() % 3; k > 0; k--)
			mix->uses[k] = (struct use){script->data[next_seed() % DATA], STARPU_R};
		if (i % 5)
			mix_insert(mix);
		else
			submit(mix_create(mix));
	}
	ck_assert_int_eq(orrery_graph_end(&script->graph), 0);
}

static void replay(const struct script *script)
{
	for (unsigned i = 0; i < MOST_TASKS; i++)
		mix_expect(&script->tasks[i]);
	ck_assert_int_eq(orrery_graph_replay(script->graph), 0);
}

static void finish(struct script *script)
{
	orrery_graph_destroy(script->graph);
	for (unsigned i = 0; i < DATA; i++)
		datum_finish(script->data[i]);
}

/* On the second run the devices hold ten of the twelve data. */
START_TEST(replays_keep_their_place_among_tasks_host_writes_and_evictions)
{
	static struct script script;
	runtime_start(_i % 2 ? ONE_MIB_DEVICES : "");
	restart_seeds((unsigned)_i);
	record_random_tasks(&script, _i % 2 ? 24000 : 200);
	ck_assert_int_eq(starpu_task_nsubmitted(), 0);
	for (unsigned round = 0; round < 8; round++) {
		replay(&script);
		struct datum *datum = script.data[next_seed() % DATA];
		if (round % 4 == 1)
			datum_visit(datum, STARPU_RW);
		if (round % 4 == 2)
			mix_on(ANY_WORKER, script.data[round], datum, STARPU_RW);
		if (round % 4 != 3)
			continue;
		wait_for_all();
		for (unsigned i = 0; i < DATA; i++)
			starpu_data_evict_from_node(script.data[i * 5 % DATA]->handle, device_node());
	}
	finish(&script);
}
END_TEST

START_TEST(captured_codelets_are_called_once_while_their_data_stays)
{
	enum { LENGTH = 10, REPLAYS = 5 };
	bool cuda = kind_of(device_worker()) == STARPU_CUDA &&
		    starpu_worker_get_count() - starpu_cpu_worker_get_count() == 1;
	struct datum *datum = datum_vector(100);
	struct mix mix = {.async = true,
			  .where = cuda ? STARPU_CUDA : STARPU_CPU,
			  .seed = 1,
			  .uses = {{datum, STARPU_RW}}};
	orrery_graph_t graph = NULL;
	ck_assert_int_eq(orrery_graph_begin(), 0);
	for (int i = 0; i < LENGTH; i++)
		mix_insert(&mix);
	ck_assert_int_eq(orrery_graph_end(&graph), 0);
	for (int i = 0; i < LENGTH * REPLAYS; i++)
		mix_expect(&mix);
	for (int i = 0; i < REPLAYS; i++)
		ck_assert_int_eq(orrery_graph_replay(graph), 0);
	orrery_graph_destroy(graph);
	ck_assert_int_eq(mix_runs(ANY_WORKER), cuda ? LENGTH : LENGTH * REPLAYS);
	datum_finish(datum);
}
END_TEST

START_TEST(each_replay_calls_back)
{
	atomic_int calls = 0;
	orrery_graph_t graph = NULL;
	ck_assert_int_eq(orrery_graph_begin(), 0);
	ck_assert_int_eq(
		starpu_task_insert(&starpu_codelet_nop, STARPU_CALLBACK_WITH_ARG_NFREE, count_up, &calls, 0),
		0);
	ck_assert_int_eq(orrery_graph_end(&graph), 0);
	for (int i = 0; i < 3; i++)
		ck_assert_int_eq(orrery_graph_replay(graph), 0);
	orrery_graph_destroy(graph);
	ck_assert_int_eq(calls, 3);
}
END_TEST

enum mistake { UNREGISTER, ACQUIRE, TAG, MISTAKES };

static int make_mistake(const void *argument)
{
	enum mistake mistake = *(const enum mistake *)argument;
	runtime_start("");
	struct datum *datum = datum_vector(1);
	orrery_graph_t graph = NULL;
	orrery_graph_begin();
	mix_insert(&(struct mix){.uses = {{datum, STARPU_RW}}});
	if (mistake == ACQUIRE)
		starpu_data_acquire(datum->handle, STARPU_R);
	if (mistake == TAG)
		return starpu_task_insert(&starpu_codelet_nop, STARPU_TAG, (starpu_tag_t)1, 0) == -EINVAL;
	orrery_graph_end(&graph);
	starpu_data_unregister(datum->handle);
	return 0;
}

START_TEST(a_mistake_with_a_graph_is_named)
{
	static const char *const words[MISTAKES] = {"starpu_data_unregister: a recorded graph uses",
						    "only tasks can be recorded", "no tag"};
	enum mistake mistake = (enum mistake)_i;
	struct outcome outcome = run_apart(make_mistake, &mistake);
	ck_assert_int_eq(outcome.status, 1);
	assert_said(&outcome, words[mistake]);
}
END_TEST

__attribute__((constructor)) static void add_tests(void)
{
	suite_add_loop("recorded", EVERYWHERE | OWN_SETTINGS,
		       replays_keep_their_place_among_tasks_host_writes_and_evictions, 4);
	suite_add("recorded", EVERYWHERE, captured_codelets_are_called_once_while_their_data_stays,
		  each_replay_calls_back, NULL);
	suite_add_loop("recorded", UNSTARTED, a_mistake_with_a_graph_is_named, MISTAKES);
}
#endif
