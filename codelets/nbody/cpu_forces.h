/* The CPU force kernel, which visits each pair once. A few targets at a time meet the sources a vector at a
 * time.
 *
 * The including file supplies INLINE; `real`; `lanes`, a vector of them that may be unaligned; ROWS, the
 * targets that the registers hold; sum_of_lanes(); and estimate_inverse_root(), good to 11 bits. It then
 * calls sum_forces(). */
#include "codelets/nbody/kernels.h"

enum {
	WIDTH = sizeof(lanes) / sizeof(real),
	STRIP = 2048 / sizeof(real), /* the sources that stay in the first-level cache, with their sums */
};

/* Each refines the estimate y with the series of (1 - e)^-1/2 or (1 - e)^-3/2, where e = 1 - x y^2. */
INLINE lanes inverse_root(lanes x)
{
	lanes y = estimate_inverse_root(x);
	lanes e = 1 - x * (y * y);
	if (sizeof(real) == sizeof(float))
		return y + y / 2 * e;
	return y + y * e * ((real)0.5 + e * ((real)0.375 + e * ((real)0.3125 + e * (real)0.2734375)));
}

INLINE lanes inverse_cube(lanes x)
{
	lanes y = estimate_inverse_root(x);
	lanes e = 1 - x * (y * y);
	if (sizeof(real) == sizeof(float))
		return y * y * y * (1 + e * (real)1.5);
	return y * y * y *
	       (1 + e * ((real)1.5 + e * ((real)1.875 + e * ((real)2.1875 + e * (real)2.4609375))));
}

#include "codelets/nbody/law.h"

/* Sums wanted for the active bodies of `targets`, from `sources` past the first `skipped`. */
struct pass {
	const real *targets;
	const real *sources;
	real *target_sums;
	real *source_sums;
	size_t skipped;
	size_t source_count;
	real softening2;
};

struct tile {
	struct point targets[ROWS];
	struct pull sums[ROWS];
};

INLINE size_t rows_for(int law)
{
	return law == NBODY_JERK ? ROWS / 2 : ROWS;
}

INLINE size_t round_up(size_t amount, size_t unit)
{
	return (amount + unit - 1) / unit * unit;
}

INLINE size_t active_in(const real *sources)
{
	return ((const struct nbody_census *)sources)->active;
}

INLINE lanes spread(real value)
{
	return value - (lanes){0};
}

INLINE struct triple spread_triple(const real *at)
{
	return (struct triple){spread(at[NBODY_X]), spread(at[NBODY_Y]), spread(at[NBODY_Z])};
}

INLINE struct triple load_triple(const real *at)
{
	return (struct triple){*(const lanes *)&at[NBODY_X], *(const lanes *)&at[NBODY_Y],
			       *(const lanes *)&at[NBODY_Z]};
}

INLINE void store_triple(real *at, struct triple value)
{
	*(lanes *)&at[NBODY_X] = value.x;
	*(lanes *)&at[NBODY_Y] = value.y;
	*(lanes *)&at[NBODY_Z] = value.z;
}

INLINE void add_across(real *at, struct triple value)
{
	at[NBODY_X] += sum_of_lanes(value.x);
	at[NBODY_Y] += sum_of_lanes(value.y);
	at[NBODY_Z] += sum_of_lanes(value.z);
}

/* `mass`, with zeros in its first `count` lanes. */
INLINE lanes without_first(lanes mass, size_t count)
{
	static const real index[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
	__auto_type kept = *(const lanes *)index >= spread((real)(int)count);
	return (lanes)((__typeof__(kept))mass & kept);
}

/* The tile meets the vector of sources at `slot`. Row r leaves out the first `hidden + r * slope` of them. */
INLINE void meet(int law, bool mutual, const struct pass *pass, struct tile *tile, size_t slot, size_t hidden,
		 size_t slope)
{
	const real *at = &pass->sources[NBODY_SOURCE_AT(slot)];
	real *sums = &pass->source_sums[NBODY_SUM_AT(slot)];
	struct point source = {load_triple(at), *(const lanes *)&at[NBODY_MASS],
			       load_triple(&at[NBODY_VELOCITY])};
	struct pull reaction = {load_triple(sums), load_triple(&sums[NBODY_SUM_JERK])};
#pragma GCC unroll 4
	for (size_t row = 0; row < rows_for(law); row++) {
		lanes source_mass = source.mass;
		lanes target_mass = tile->targets[row].mass;
		if (hidden) {
			source_mass = without_first(source_mass, hidden + row * slope);
			target_mass = without_first(target_mass, hidden + row * slope);
		}
		struct bond bond = bond_between(law, tile->targets[row], source, spread(pass->softening2));
		tile->sums[row] = add_action(law, tile->sums[row], bond, source_mass);
		reaction = add_reaction(law, reaction, bond, target_mass);
	}
	if (mutual)
		store_triple(sums, reaction.value);
	if (mutual && law == NBODY_JERK)
		store_triple(&sums[NBODY_SUM_JERK], reaction.jerk);
}

/* The targets from `top` meet the sources of one strip. Within one block a target meets those after itself.
 */
INLINE void sweep(int law, const struct pass *pass, size_t top, size_t strip, size_t end)
{
	bool alone = pass->targets == pass->sources;
	size_t first = alone ? top + 1 : pass->skipped;
	if (first >= end)
		return;
	struct tile tile;
#pragma GCC unroll 4
	for (size_t row = 0; row < rows_for(law); row++) {
		const real *at = &pass->targets[NBODY_SOURCE_AT(top) + row];
		tile.targets[row] = (struct point){spread_triple(at), spread(at[NBODY_MASS]),
						   spread_triple(&at[NBODY_VELOCITY])};
		tile.sums[row] = (struct pull){0};
	}
	size_t slot = strip;
	if (first > strip) {
		slot = (first - 1) / WIDTH * WIDTH;
		meet(law, true, pass, &tile, slot, first - slot, alone);
		slot += WIDTH;
	}
	size_t wanted = active_in(pass->sources) < end ? active_in(pass->sources) : end;
	for (; slot < wanted; slot += WIDTH)
		meet(law, true, pass, &tile, slot, 0, 0);
	for (; slot < end; slot += WIDTH)
		meet(law, false, pass, &tile, slot, 0, 0);
#pragma GCC unroll 4
	for (size_t row = 0; row < rows_for(law); row++) {
		real *at = &pass->target_sums[NBODY_SUM_AT(top) + row];
		add_across(at, tile.sums[row].value);
		if (law == NBODY_JERK)
			add_across(&at[NBODY_SUM_JERK], tile.sums[row].jerk);
	}
}

/* Between two blocks, a second pass gives the active bodies of the last the pull of those that were no
 * targets in the first. */
INLINE void sum_by_law(int law, const struct nbody_force_call *call)
{
	size_t passes = call->sources[0] == call->sources[1] ? 1 : 2;
	for (size_t to = 0; to < passes; to++) {
		size_t from = 1 - to;
		struct pass pass = {
			.targets = call->sources[to],
			.sources = call->sources[from],
			.target_sums = call->sums[to],
			.source_sums = call->sums[from],
			.skipped = to ? round_up(active_in(call->sources[from]), rows_for(law)) : 0,
			.source_count = call->count[from],
			.softening2 = (real)call->softening2,
		};
		size_t active = active_in(pass.targets);
		for (size_t strip = 0; strip < pass.source_count; strip += STRIP) {
			size_t end = strip + STRIP < pass.source_count ? strip + STRIP : pass.source_count;
			for (size_t top = 0; top < active && pass.skipped < end; top += rows_for(law))
				sweep(law, &pass, top, strip, end);
		}
	}
}

INLINE void sum_forces(const struct nbody_force_call *call)
{
	if (call->law == NBODY_ACCELERATION)
		sum_by_law(NBODY_ACCELERATION, call);
	else if (call->law == NBODY_JERK)
		sum_by_law(NBODY_JERK, call);
	else
		sum_by_law(NBODY_POTENTIAL, call);
}
