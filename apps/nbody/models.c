/* The uniform sphere and the Plummer sphere. Each is drawn in equilibrium with unit mass and radius, then
 * scaled. */
#include "apps/nbody/models.h"

#include "apps/common/random.h"

static void point_anywhere(struct app_random *random, double length, double vector[3])
{
	double height = 2 * app_random_uniform(random) - 1;
	double angle = 2 * M_PI * app_random_uniform(random);
	double across = length * sqrt(1 - height * height);
	vector[0] = across * cos(angle);
	vector[1] = across * sin(angle);
	vector[2] = length * height;
}

static void draw_uniform(struct app_random *random, struct nbody_body *body)
{
	/* W = -3/5, and in equilibrium the three dispersions add up to -W. */
	double dispersion = sqrt(0.2);
	point_anywhere(random, cbrt(app_random_uniform(random)), body->position);
	for (int k = 0; k < 3; k++)
		body->velocity[k] = dispersion * app_random_normal(random);
}

/* The method of Aarseth, Henon and Wielen (1974). The outermost thousandth of the mass is left out. */
static void draw_plummer(struct app_random *random, struct nbody_body *body)
{
	double enclosed = 0.999 * (1 - app_random_uniform(random));
	double radius = 1 / sqrt(pow(enclosed, -2.0 / 3) - 1);
	double of_escape = 0;
	do
		of_escape = app_random_uniform(random);
	while (0.1 * app_random_uniform(random) >
	       of_escape * of_escape * pow(1 - of_escape * of_escape, 3.5));
	point_anywhere(random, radius, body->position);
	point_anywhere(random, of_escape * sqrt(2 / hypot(1, radius)), body->velocity);
}

struct bodies model_draw(const struct settings *settings, size_t count)
{
	bool uniform = settings->model == UNIFORM_SPHERE;
	double own_virial = uniform ? 0.2 : 0.5;
	double virial = settings->virial < 0 ? own_virial : settings->virial;
	double speed = sqrt(2 * virial * settings->mass / settings->radius);

	struct bodies bodies = bodies_allocate(count);
	struct app_random random = {.seed = (uint64_t)settings->seed};
	struct nbody_body centre = {0};
	for (struct nbody_body *body = bodies.body; body < bodies.body + count; body++) {
		(uniform ? draw_uniform : draw_plummer)(&random, body);
		for (int k = 0; k < 3; k++) {
			centre.position[k] += body->position[k] / (double)count;
			centre.velocity[k] += body->velocity[k] / (double)count;
		}
	}
	for (struct nbody_body *body = bodies.body; body < bodies.body + count; body++) {
		body->mass = settings->mass / (double)count;
		for (int k = 0; k < 3; k++) {
			body->position[k] = settings->radius * (body->position[k] - centre.position[k]);
			body->velocity[k] = speed * (body->velocity[k] - centre.velocity[k]);
		}
	}
	return bodies;
}
