/* Runs motion.h over a block on one CPU core, and converts its bodies for the host. The including file
 * supplies `real` and `precise`. */
#include "codelets/nbody/kernels.h"

#include <tgmath.h>

#define INLINE static inline __attribute__((always_inline))
#define GLOBAL

INLINE unsigned count_up(unsigned *counter)
{
	return (*counter)++;
}

INLINE void lower_to(unsigned *least, unsigned value)
{
	if (value < *least)
		*least = value;
}

#include "codelets/nbody/motion.h"

static void move(const struct nbody_move_call *call)
{
	struct block block = {call->state, call->sources, call->sums, call->count};
	const struct nbody_clock *clock = call->clock;
	for (unsigned i = 0; i < block.count; i++)
		move_body(block, i, call->move.actions, clock->now, (precise)call->move.dt,
			  (precise)call->move.eta);
}

static void tick(void *sources, void *clock, bool first)
{
	tick_clock(sources, clock, first);
}

static void capture(const void *state, const void *sums, void *copy, unsigned count)
{
	for (unsigned i = 0; i < count; i++)
		capture_body(state, sums, copy, i);
}

static void pack(void *state, size_t index, const struct nbody_body *from, double first_step)
{
	struct body *to = (struct body *)state + index;
	*to = (struct body){.mass = (precise)from->mass, .longest = (precise)first_step};
	for (int k = 0; k < 3; k++) {
		to->position[k] = (precise)from->position[k];
		to->velocity[k] = (precise)from->velocity[k];
	}
}

static void unpack(const void *state, size_t index, struct nbody_body *to)
{
	const struct body *from = (const struct body *)state + index;
	for (int k = 0; k < 3; k++) {
		to->position[k] = from->position[k];
		to->velocity[k] = from->velocity[k];
		to->acceleration[k] = from->acceleration[k];
		to->jerk[k] = from->jerk[k];
	}
	to->mass = from->mass;
	to->potential = from->potential;
}
