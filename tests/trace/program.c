/* program [ENDING]: a user's program, for the tests of what the settings and the `orrery` command show. It
 * runs 20 tasks, and prints the linear program of their bound. With "kill" it then dies; with "twice" it
 * starts again. */
#include <signal.h>
#include <starpu.h>
#include <stdlib.h>
#include <string.h>

enum { TASKS = 20, SIZES = 4 };

static void nap(void **buffers, void *arg)
{
	(void)arg;
	starpu_usleep((float)STARPU_VECTOR_GET_NX(buffers[0]));
}

static struct starpu_perfmodel model = {.type = STARPU_HISTORY_BASED, .symbol = "nap <&> 1/2"};
static struct starpu_codelet codelet = {
	.cpu_funcs = {nap}, .opencl_funcs = {nap}, .nbuffers = 1, .modes = {STARPU_RW}, .model = &model};

static void run(const char *ending)
{
	static char data[SIZES][1000];
	starpu_data_handle_t handles[SIZES];
	if (starpu_init(NULL) != 0)
		exit(EXIT_FAILURE);
	for (size_t i = 0; i < SIZES; i++)
		starpu_vector_data_register(&handles[i], STARPU_MAIN_RAM, (uintptr_t)data[i], 100U << i, 1);
	starpu_bound_start(0, 0);
	for (size_t i = 0; i < TASKS; i++)
		if (starpu_task_insert(&codelet, STARPU_RW, handles[i % SIZES], 0) != 0)
			exit(EXIT_FAILURE);
	starpu_bound_stop();
	starpu_task_wait_for_all();
	if (strcmp(ending, "kill") == 0)
		raise(SIGKILL);
	double bound = 0;
	starpu_bound_compute(&bound, NULL, 0);
	printf("* bound %f\n", bound);
	starpu_bound_print_mps(stdout);
	starpu_data_display_memory_stats();
	starpu_codelet_display_stats(&codelet);
	for (size_t i = 0; i < SIZES; i++)
		starpu_data_unregister(handles[i]);
	starpu_shutdown();
}

int main(int argc, char **argv)
{
	const char *ending = argc > 1 ? argv[1] : "";
	run(ending);
	if (strcmp(ending, "twice") == 0)
		run(ending);
	return EXIT_SUCCESS;
}
