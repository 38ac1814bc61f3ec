/* Checks and sums over the host's bodies, all in FP64. */
#include "apps/nbody/bodies.h"

#include "apps/common/memory.h"
#include "apps/common/options.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct bodies bodies_allocate(size_t count)
{
	/* The host's copy, the blocks, their captured copies and a snapshot being encoded. */
	const double bytes_per_body = 900;
	char what[64];
	snprintf(what, sizeof what, "%zu bodies", count);
	app_require_memory(bytes_per_body * (double)count, what);
	return (struct bodies){.count = count, .body = app_calloc(count, sizeof(struct nbody_body))};
}

void bodies_free(struct bodies *bodies)
{
	free(bodies->body);
	free(bodies->id);
	*bodies = (struct bodies){0};
}

static double dot(const double a[3], const double b[3])
{
	return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static bool in_range(const double vector[3])
{
	return fabs(vector[0]) <= LARGEST_VALUE && fabs(vector[1]) <= LARGEST_VALUE &&
	       fabs(vector[2]) <= LARGEST_VALUE;
}

const char *body_fault(const struct nbody_body *body)
{
	if (body->mass < 0)
		return "the mass is negative";
	if (!(body->mass <= LARGEST_VALUE))
		return "the mass is NaN, or beyond 1e30";
	if (!in_range(body->position))
		return "the position is NaN, or beyond 1e30";
	if (!in_range(body->velocity))
		return "the velocity is NaN, or beyond 1e30";
	return NULL;
}

static int by_position(const void *left, const void *right, void *all)
{
	const struct nbody_body *body = all;
	const double *a = body[*(const size_t *)left].position;
	const double *b = body[*(const size_t *)right].position;
	for (int k = 0; k < 3; k++)
		if (a[k] != b[k])
			return a[k] < b[k] ? -1 : 1;
	return 0;
}

static void require_apart(const struct bodies *bodies)
{
	size_t *order = app_calloc(bodies->count, sizeof *order);
	for (size_t i = 0; i < bodies->count; i++)
		order[i] = i;
	qsort_r(order, bodies->count, sizeof *order, by_position, bodies->body);
	for (size_t i = 1; i < bodies->count; i++)
		if (by_position(&order[i - 1], &order[i], bodies->body) == 0)
			app_fatal("bodies %zu and %zu are at the same place, so their force is infinite: "
				  "move one, or give a --softening above 0",
				  order[i - 1] + 1, order[i] + 1);
	free(order);
}

void bodies_require_sound(const struct bodies *bodies, double softening)
{
	double mass = 0;
	for (size_t i = 0; i < bodies->count; i++)
		mass += bodies->body[i].mass;
	if (mass < 1 / LARGEST_VALUE)
		app_fatal("the bodies have no mass");
	if (softening == 0)
		require_apart(bodies);
}

static void add_up(struct ledger *ledger, const struct bodies *bodies)
{
	double kinetic = 0;
	double potential = 0;
	double total[CONSERVED] = {0};
	for (size_t i = 0; i < bodies->count; i++) {
		const struct nbody_body *body = &bodies->body[i];
		const double *x = body->position;
		const double *v = body->velocity;
		kinetic += body->mass * dot(v, v) / 2;
		potential += body->mass * body->potential / 2;
		for (int k = 0; k < 3; k++) {
			int next = (k + 1) % 3;
			int last = (k + 2) % 3;
			total[MOMENTUM + k] += body->mass * v[k];
			total[ANGULAR_MOMENTUM + k] += body->mass * (x[next] * v[last] - x[last] * v[next]);
		}
	}
	total[ENERGY] = kinetic + potential;
	ledger->kinetic = kinetic;
	ledger->potential = potential;
	for (int q = 0; q < CONSERVED; q++)
		ledger->current[q] = total[q];
}

void ledger_enter(struct ledger *ledger, const struct bodies *bodies)
{
	add_up(ledger, bodies);
	for (int q = 0; q < CONSERVED; q++) {
		if (!ledger->opened)
			ledger->initial[q] = ledger->current[q];
		ledger->error[q] = ledger->current[q] - ledger->initial[q];
	}
	ledger->opened = true;
	/* A parabolic system has no energy to compare with, so its two halves serve. */
	double halves = ledger->kinetic - ledger->potential;
	double initial = ledger->initial[ENERGY];
	if (ledger->energy_scale == 0)
		ledger->energy_scale = fabs(initial) > 1e-6 * halves ? initial : halves + DBL_MIN;
	ledger->error[ENERGY] /= ledger->energy_scale;
	for (int q = 0; q < CONSERVED; q++)
		if (!(fabs(ledger->error[q]) <= fabs(ledger->worst[q])))
			ledger->worst[q] = ledger->error[q];
}

/* The sum of some vectors, and of their lengths. */
struct tally {
	double sum[3];
	double size;
};

static void add_term(struct tally *tally, double weight, const double term[3])
{
	for (int k = 0; k < 3; k++)
		tally->sum[k] += weight * term[k];
	tally->size += fabs(weight) * sqrt(dot(term, term));
}

static double tally_error(const struct tally *tally, const double found[3])
{
	double miss[3] = {found[0] - tally->sum[0], found[1] - tally->sum[1], found[2] - tally->sum[2]};
	return sqrt(dot(miss, miss)) / (tally->size + DBL_MIN);
}

static double worse(double a, double b)
{
	return a > b || isnan(a) ? a : b;
}

/* FP32 kernels are given rounded coordinates, which is no error of theirs. */
static void offset_as_seen(const double from[3], const double to[3], bool narrow, double offset[3])
{
	for (int k = 0; k < 3; k++)
		offset[k] = narrow ? (double)(float)to[k] - (double)(float)from[k] : to[k] - from[k];
}

static double body_force_error(const struct bodies *bodies, const struct nbody_body *target,
			       const struct nbody_method *method, double softening)
{
	struct tally acceleration = {0};
	struct tally jerk = {0};
	struct tally potential = {0};
	bool narrow = method->precision != NBODY_DOUBLE;
	for (const struct nbody_body *source = bodies->body; source < bodies->body + bodies->count;
	     source++) {
		if (source == target)
			continue;
		double offset[3];
		double closing[3];
		offset_as_seen(target->position, source->position, narrow, offset);
		offset_as_seen(target->velocity, source->velocity, narrow, closing);
		double square = dot(offset, offset) + softening * softening;
		double depth = source->mass / sqrt(square);
		add_term(&potential, -depth, (double[]){1, 0, 0});
		add_term(&acceleration, depth / square, offset);
		if (method->law != NBODY_JERK)
			continue;
		add_term(&jerk, depth / square, closing);
		add_term(&jerk, -3 * depth / square * dot(offset, closing) / square, offset);
	}
	double error = worse(tally_error(&acceleration, target->acceleration),
			     tally_error(&potential, (double[]){target->potential, 0, 0}));
	return method->law == NBODY_JERK ? worse(error, tally_error(&jerk, target->jerk)) : error;
}

double bodies_force_error(const struct bodies *bodies, const struct nbody_method *method, double softening,
			  size_t samples)
{
	size_t gaps = (samples < bodies->count ? samples : bodies->count) - 1;
	double error = 0;
	for (size_t i = 0; i <= gaps; i++) {
		size_t index = gaps ? i * (bodies->count - 1) / gaps : 0;
		error = worse(error, body_force_error(bodies, &bodies->body[index], method, softening));
	}
	return error;
}

double force_tolerance(const struct nbody_method *method)
{
	return method->precision == NBODY_DOUBLE ? 1e-11 : 1e-3;
}
