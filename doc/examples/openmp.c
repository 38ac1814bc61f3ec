/* A codelet whose body is an OpenMP loop. The runtime lends it several CPU workers, which stand aside while
 * its threads use their cores. */
#include <omp.h>
#include <orrery.h>
#include <stdio.h>

struct outcome {
	double pi;
	int threads;
};
struct quadrature {
	long steps;
};
typedef ORRERY_VARIABLE(struct outcome) outcome_handle;
typedef ORRERY_SIGNATURE(struct quadrature, (STARPU_W, outcome_handle, outcome)) integrate_codelet;

static void integrate_on_cpus(void *buffers[], void *arg)
{
	ORRERY_OPEN(integrate_codelet, call, buffers, arg);
	double width = 1 / (double)call.args->steps;
	double sum = 0;
	int threads = 0;
#pragma omp parallel for num_threads(starpu_combined_worker_get_size()) reduction(+ : sum) reduction(max : threads)
	for (long step = 0; step < call.args->steps; step++) {
		double x = ((double)step + 0.5) * width;
		sum += 4 / (1 + x * x);
		threads = omp_get_num_threads();
	}
	*call.outcome.data = (struct outcome){sum * width, threads};
}

static integrate_codelet integrate =
	ORRERY_CODELET(integrate_codelet, .type = STARPU_FORKJOIN, .max_parallelism = STARPU_NMAXWORKERS,
		       .cpu_funcs = {integrate_on_cpus});

int main(void)
{
	struct starpu_conf conf;
	starpu_conf_init(&conf);
	conf.sched_policy_name = "peager";
	if (starpu_init(&conf) != 0)
		return 1;
	struct outcome outcome = {0};
	outcome_handle handle;
	orrery_register_variable(&handle, &outcome);
	int status = orrery_submit(&integrate, &(struct quadrature){1000000}, (STARPU_W, handle));
	starpu_data_unregister(handle.handle);
	starpu_shutdown();
	printf("pi is %.9f, on %d threads\n", outcome.pi, outcome.threads);
	return status != 0;
}
