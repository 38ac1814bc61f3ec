/* Programs that submit far ahead of execution: memory stays bounded, and the bound never deadlocks them. */
#include "tests/support/suite.h"

/* More than any sensible window. StarPU has none, and takes a hundred times as long for each task. */
enum { MANY = ON_ORRERY ? 100000 : 2000 };

static void increment(void *buffers[], void *unused)
{
	(void)unused;
	++*(long *)STARPU_VARIABLE_GET_PTR(buffers[0]);
}

static struct starpu_codelet incrementing = {.cpu_funcs = {increment}, .nbuffers = 1, .modes = {STARPU_RW}};
static starpu_data_handle_t counter;
static long count;

static void register_counter(void)
{
	count = 0;
	starpu_variable_data_register(&counter, STARPU_MAIN_RAM, (uintptr_t)&count, sizeof count);
}

static void insert_many(void *unused)
{
	(void)unused;
	for (int i = 0; i < MANY; i++)
		require(starpu_task_insert(&incrementing, STARPU_RW, counter, 0) == 0,
			"starpu_task_insert failed");
}

static void behind_an_acquire(void)
{
	ck_assert_int_eq(starpu_data_acquire(counter, STARPU_R), 0);
	insert_many(NULL);
	starpu_data_release(counter);
}

static void behind_a_pause(void)
{
	starpu_pause();
	insert_many(NULL);
	starpu_resume();
}

/* A task that holds the counter and leaves it alone. */
static struct starpu_task *blocker(void)
{
	static struct starpu_codelet nowhere = {.where = STARPU_NOWHERE, .nbuffers = 1, .modes = {STARPU_RW}};
	return starpu_task_build(&nowhere, STARPU_RW, counter, 0);
}

static void behind_a_tag(void)
{
	struct starpu_task *task = blocker();
	task->use_tag = 1;
	task->tag_id = 101;
	starpu_tag_declare_deps(101, 1, (starpu_tag_t)100);
	submit(task);
	insert_many(NULL);
	starpu_tag_notify_from_apps(100);
}

static void behind_blocked_codelets(void)
{
	atomic_int gate = 0;
	for (int worker = 0; worker < worker_count(); worker++)
		submit_on(worker, mix_create(&(struct mix){.hook = await_one, .hook_argument = &gate}));
	insert_many(NULL);
	gate = 1;
	wait_for_all();
}

static void from_a_codelet(void)
{
	submit_call(insert_many, NULL);
}

static void from_an_epilogue_that_holds_the_data(void)
{
	struct starpu_task *task = blocker();
	task->epilogue_callback_func = insert_many;
	submit(task);
}

static void (*const floods[])(void) = {behind_an_acquire, behind_a_pause,
				       behind_a_tag,      behind_blocked_codelets,
				       from_a_codelet,    from_an_epilogue_that_holds_the_data};

START_TEST(a_flood_of_tasks_gets_through)
{
	register_counter();
	floods[_i]();
	wait_for_all();
	starpu_data_unregister(counter);
	ck_assert_int_eq(count, MANY);
}
END_TEST

#ifdef ORRERY
static atomic_int readers_done;

static void read_zero(void *buffers[], void *unused)
{
	(void)unused;
	require(*(long *)STARPU_VARIABLE_GET_PTR(buffers[0]) == 0, "a writer overtook a reader");
	atomic_fetch_add_explicit(&readers_done, 1, memory_order_relaxed);
}

static void a_batch_of_readers(void)
{
	static struct starpu_codelet reading = {.cpu_funcs = {read_zero}, .nbuffers = 1, .modes = {STARPU_R}};
	for (int i = 0; i < MANY; i++)
		require(starpu_task_insert(&reading, STARPU_R, counter, 0) == 0, "starpu_task_insert failed");
}

static void a_batch_of_writers(void)
{
	insert_many(NULL);
}

static void start_at_zero(void *buffers[], void *unused)
{
	(void)unused;
	*(long *)STARPU_VARIABLE_GET_PTR(buffers[1]) = 0;
	increment(buffers, NULL);
}

static void a_batch_of_short_lived_handles(void)
{
	static struct starpu_codelet codelet = {
		.cpu_funcs = {start_at_zero}, .nbuffers = 2, .modes = {STARPU_RW, STARPU_W}};
	for (int i = 0; i < MANY; i++) {
		starpu_data_handle_t temporary = NULL;
		starpu_variable_data_register(&temporary, -1, 0, sizeof(long));
		require(starpu_task_insert(&codelet, STARPU_RW, counter, STARPU_W, temporary, 0) == 0,
			"starpu_task_insert failed");
		starpu_data_unregister_submit(temporary);
	}
}

static void (*const batches[])(void) = {a_batch_of_readers, a_batch_of_writers,
					a_batch_of_short_lived_handles};

/* Sanitizers keep freed memory for a long time, and are slow. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { BATCHES = 2, MOST_GROWTH_MIB = 4096 };
#else
enum { BATCHES = 10, MOST_GROWTH_MIB = 32 };
#endif

/* Nothing waits until the last writer. Keeping 40 bytes for each task would pass the limit. */
START_TEST(memory_stays_flat_over_a_million_tasks)
{
	register_counter();
	readers_done = 0;
	batches[_i]();
	size_t early = resident_bytes();
	for (int batch = 1; batch < BATCHES; batch++)
		batches[_i]();
	ck_assert_uint_lt(resident_bytes(), early + ((size_t)MOST_GROWTH_MIB << 20));
	ck_assert_int_eq(starpu_task_insert(&incrementing, STARPU_RW, counter, 0), 0);
	starpu_data_unregister(counter);
	ck_assert_int_eq(count + readers_done, BATCHES * MANY + 1);
}
END_TEST

/* Were a reader's cost to grow with the readers that wait before it, this would take minutes. */
START_TEST(readers_pile_up_before_a_writer)
{
	register_counter();
	readers_done = 0;
	ck_assert_int_eq(starpu_data_acquire(counter, STARPU_RW), 0);
	for (int batch = 0; batch < 3; batch++)
		a_batch_of_readers();
	ck_assert_int_eq(starpu_task_insert(&incrementing, STARPU_RW, counter, 0), 0);
	starpu_data_release(counter);
	starpu_data_unregister(counter);
	ck_assert_int_eq(readers_done, 3 * MANY);
	ck_assert_int_eq(count, 1);
}
END_TEST
#endif

__attribute__((constructor)) static void add_tests(void)
{
	suite_add_loop("window", ON_CPUS | SLOW, a_flood_of_tasks_gets_through, COUNT_OF(floods));
#ifdef ORRERY
	suite_add_loop("window", ON_CPUS | SLOW, memory_stays_flat_over_a_million_tasks, COUNT_OF(batches));
	suite_add("window", ON_CPUS | SLOW, readers_pile_up_before_a_writer, NULL);
#endif
}
