/* The N-body kernels against a plain FP64 sum, and the integrators against known orbits. */
#include "apps/common/random.h"
#include "apps/nbody/integrator.h"
#include "apps/nbody/models.h"
#include "tests/support/suite.h"

#include <math.h>

struct trial {
	struct settings settings;
	struct bodies bodies;
	struct ledger ledger;
	struct integration integration;
	double stop_after; /* the time at which to interrupt */
};

static struct settings settings_for(int integrator, int precision)
{
	struct settings settings = settings_default();
	settings.physics.integrator = integrator;
	settings.physics.precision = precision;
	settings.threads = 64;
	return settings;
}

static void start(const struct settings *settings)
{
	struct nbody_method method = settings_method(settings);
	nbody_start(&method);
}

/* Masses over three decades, and some bodies with none. A large system also has a run of equal ones, for
 * which the GPU kernel has a shorter loop. */
static struct bodies unequal_bodies(const struct settings *settings, size_t count)
{
	struct bodies bodies = model_draw(settings, count);
	struct app_random random = {.seed = count};
	for (size_t i = count > 500 ? count * 4 / 5 : 0; i < count; i++)
		bodies.body[i].mass *= i % 7 == 6 ? 0 : pow(10, 0.8 - 3 * app_random_uniform(&random));
	return bodies;
}

static void enter(void *note)
{
	struct trial *trial = *(struct trial **)note;
	ledger_enter(&trial->ledger, &trial->bodies);
}

static bool proceed(double time, void *context)
{
	const struct trial *trial = context;
	return trial->stop_after == 0 || time < trial->stop_after;
}

static void run_for(struct trial *trial, double time)
{
	struct system *system = system_create(&trial->settings, &trial->bodies);
	system_prime(system);
	trial->integration = (struct integration){.system = system,
						  .physics = trial->settings.physics,
						  .bodies = trial->bodies.count,
						  .proceed = proceed,
						  .context = trial};
	system_observe(system, enter, &trial, sizeof trial);
	if (time > 0) {
		integrate(&trial->integration, time);
		system_observe(system, enter, &trial, sizeof trial);
	}
	system_destroy(system);
}

/* In one block, GPUs take every task; in several, all workers share them. */
static void check_sums(struct settings settings)
{
	static const struct {
		size_t count;
		long blocks;
		double softening, radius, mass;
	} cases[] = {{1, 0, 0, 1, 1},         {2, 0, 0, 1, 1},      {33, 2, 0.01, 1, 1},
		     {259, 0, 0, 1e19, 1e19}, {901, 0, 0.01, 1, 1}, {1131, 2, 0, 1e-3, 1e6}};
	struct nbody_method method = settings_method(&settings);
	start(&settings);
	for (size_t c = 0; c < COUNT_OF(cases); c++) {
		struct trial trial = {.settings = settings};
		trial.settings.blocks = cases[c].blocks;
		trial.settings.physics.softening = cases[c].softening;
		trial.settings.radius = cases[c].radius;
		trial.settings.mass = cases[c].mass;
		trial.bodies = unequal_bodies(&trial.settings, cases[c].count);
		run_for(&trial, 0);
		double error = bodies_force_error(&trial.bodies, &method, cases[c].softening, SIZE_MAX);
		ck_assert_msg(error < (method.precision == NBODY_DOUBLE ? 1e-13 : 1e-5),
			      "%zu bodies, law %d, precision %d, kernel %d, set %d: error %g", cases[c].count,
			      method.law, method.precision, method.kernel, method.isa, error);
		bodies_free(&trial.bodies);
	}
	nbody_stop();
}

START_TEST(cpu_kernels_match_a_plain_sum)
{
	struct settings settings = settings_for(_i % 2, _i / 2);
	for (settings.isa = 0; settings.isa <= (int)nbody_best_isa(); settings.isa++)
		check_sums(settings);
}
END_TEST

/* An OpenCL build takes seconds, and longest on a CPU, so only CUDA runs every combination. */
static bool is_worth_building(int combination, int kernel)
{
	if (getenv("STARPU_OPENCL_ON_CPUS"))
		return (combination == 0 && kernel == NBODY_PLAIN) ||
		       (combination == 5 && kernel == NBODY_BEST);
	return starpu_opencl_worker_get_count() == 0 || kernel == NBODY_BEST || kernel == combination;
}

START_TEST(device_kernels_match_a_plain_sum)
{
	struct settings settings = settings_for(_i % 2, _i % 3);
	for (settings.kernel = NBODY_PLAIN; settings.kernel <= NBODY_BEST; settings.kernel++)
		if (is_worth_building(_i, settings.kernel))
			check_sums(settings);
}
END_TEST

static double distance(const double a[3], const double b[3])
{
	return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

/* How far from its start a body is after one period of an orbit of eccentricity 1/2, without softening. */
static double kepler_miss(struct settings settings)
{
	struct trial trial = {.settings = settings, .bodies = bodies_allocate(2)};
	trial.settings.physics.softening = 0;
	double speed = sqrt(0.5 / 1.5);
	struct nbody_body heavy = {.mass = 0.75, .position = {-0.25 * 1.5}, .velocity = {0, -0.25 * speed}};
	struct nbody_body light = {.mass = 0.25, .position = {0.75 * 1.5}, .velocity = {0, 0.75 * speed}};
	trial.bodies.body[0] = heavy;
	trial.bodies.body[1] = light;
	run_for(&trial, 2 * M_PI);
	ck_assert_double_eq_tol(trial.ledger.initial[ENERGY], -0.75 * 0.25 / 2, 1e-7);
	ck_assert_double_eq_tol(trial.ledger.current[ANGULAR_MOMENTUM + 2], 0.75 * 0.25 * sqrt(0.75), 1e-4);
	double miss = distance(trial.bodies.body[1].position, light.position);
	bodies_free(&trial.bodies);
	return miss;
}

START_TEST(a_kepler_orbit_closes)
{
	struct settings settings = settings_for(_i % 2, _i / 2);
	settings.physics.eta = 0.05;
	start(&settings);
	ck_assert_double_lt(kepler_miss(settings), _i % 2 == HERMITE ? 1e-5 : 1e-3);
	nbody_stop();
}
END_TEST

START_TEST(errors_fall_at_second_and_fourth_order)
{
	struct settings settings = settings_for(_i, NBODY_DOUBLE);
	start(&settings);
	settings.physics.time_step = 2 * M_PI / 256;
	double coarse = kepler_miss(settings);
	settings.physics.time_step /= 4;
	settings.physics.eta /= 4;
	double order = log(coarse / kepler_miss(settings)) / log(4);
	ck_assert_double_eq_tol(order, _i == HERMITE ? 4 : 2, 0.25);
	nbody_stop();
}
END_TEST

static void run_cluster(struct trial *trial, int integrator, long blocks, double time)
{
	trial->settings = settings_for(integrator, NBODY_DOUBLE);
	trial->settings.blocks = blocks;
	trial->settings.physics.softening = 0.05;
	trial->bodies = unequal_bodies(&trial->settings, 333);
	start(&trial->settings);
	run_for(trial, time);
	nbody_stop();
}

static double furthest_apart(struct trial *a, struct trial *b)
{
	double furthest = 0;
	for (size_t i = 0; i < a->bodies.count; i++)
		furthest = fmax(furthest, distance(a->bodies.body[i].position, b->bodies.body[i].position));
	bodies_free(&a->bodies);
	bodies_free(&b->bodies);
	return furthest;
}

/* Most Hermite steps move only some bodies, which the kernels treat apart from the rest. */
START_TEST(block_steps_do_not_depend_on_the_blocks)
{
	struct trial whole = {0};
	struct trial split = {0};
	run_cluster(&whole, HERMITE, 0, 0.0625);
	run_cluster(&split, HERMITE, 2, 0.0625);
	ck_assert_uint_lt(split.integration.updates, split.integration.steps * split.bodies.count * 3 / 4);
	ck_assert_double_lt(fabs(whole.ledger.worst[ENERGY]), 1e-7);
	ck_assert_double_lt(furthest_apart(&whole, &split), 1e-8);
}
END_TEST

START_TEST(an_interruption_leaves_all_bodies_at_one_time)
{
	struct trial stopped = {.stop_after = 0.05};
	struct trial planned = {0};
	run_cluster(&stopped, _i, 2, 16);
	ck_assert_double_lt(stopped.integration.time, 2);
	run_cluster(&planned, _i, 2, stopped.integration.time);
	ck_assert_double_lt(furthest_apart(&stopped, &planned), _i == HERMITE ? 1e-4 : 1e-10);
}
END_TEST

/* Rounding is all the force that the middle body feels, which must not shrink its step for ever. */
START_TEST(a_body_in_balance_keeps_a_long_step)
{
	enum { RING = 5 };
	struct trial trial = {.settings = settings_for(HERMITE, _i), .bodies = bodies_allocate(RING + 1)};
	for (int i = 0; i < RING; i++) {
		double angle = 2 * M_PI * i / RING;
		trial.bodies.body[i] = (struct nbody_body){.mass = 0.01,
							   .position = {cos(angle), sin(angle)},
							   .velocity = {-sin(angle), cos(angle)}};
	}
	trial.bodies.body[RING].mass = 1;
	start(&trial.settings);
	run_for(&trial, 0.125);
	nbody_stop();
	ck_assert_uint_lt(trial.integration.steps, 5000);
	ck_assert_double_lt(fabs(trial.ledger.worst[ENERGY]), 1e-5);
	bodies_free(&trial.bodies);
}
END_TEST

START_TEST(models_have_their_energy_and_virial_ratio)
{
	struct trial trial = {.settings = settings_for(LEAPFROG, NBODY_SINGLE)};
	trial.settings.model = _i;
	trial.settings.mass = 3;
	trial.settings.radius = 2;
	trial.bodies = model_draw(&trial.settings, 8192);
	start(&trial.settings);
	run_for(&trial, 0);
	nbody_stop();
	double potential = (_i == UNIFORM_SPHERE ? -0.6 : -3 * M_PI / 32) * 3 * 3 / 2;
	ck_assert_double_eq_tol(trial.ledger.potential / potential, 1, 0.03);
	ck_assert_double_eq_tol(trial.ledger.kinetic / -potential, _i == UNIFORM_SPHERE ? 0.2 : 0.5, 0.015);
	ck_assert_double_lt(distance(&trial.ledger.current[MOMENTUM], (double[3]){0}), 1e-6);
	bodies_free(&trial.bodies);
}
END_TEST

__attribute__((constructor)) static void add_tests(void)
{
	suite_add_loop("kernels", ON_CPUS, cpu_kernels_match_a_plain_sum, 6);
	suite_add_loop("kernels", ON_DEVICES, device_kernels_match_a_plain_sum, 6);
	suite_add_loop("orbits", ON_CPUS, a_kepler_orbit_closes, 6);
	suite_add_loop("orbits", ON_CPUS, errors_fall_at_second_and_fourth_order, 2);
	suite_add("orbits", EVERYWHERE, block_steps_do_not_depend_on_the_blocks, NULL);
	suite_add_loop("orbits", ON_CPUS, an_interruption_leaves_all_bodies_at_one_time, 2);
	suite_add_loop("orbits", ON_CPUS, a_body_in_balance_keeps_a_long_step, 3);
	suite_add_loop("models", ON_CPUS, models_have_their_energy_and_virial_ratio, 2);
}
