/* The GPU force kernels, for both CUDA and OpenCL.
 *
 * Beyond what law.h needs, the including file supplies GLOBAL and LOCAL, the address spaces; ALIGNED;
 * add_to(); thread_index(), group_size(), group_index(), group_count() and sync_group(); and, where it
 * defines HAS_WARPS, sync_warp(), from_next_lane(), from_first_lane() and in_whole_warp(). */

/* Sums wanted for the active bodies of `targets`, from all of `sources`. A task on two blocks makes two
 * passes at once, the second with the blocks exchanged. */
struct pass {
	GLOBAL const real *targets;
	GLOBAL const real *sources;
	GLOBAL real *target_sums;
	GLOBAL real *source_sums;
	unsigned source_count;
	bool second;
	real softening2;
};

/* Four numbers that one instruction loads from local memory. */
struct ALIGNED quad {
	real x, y, z, w;
};

INLINE unsigned active_in(GLOBAL const real *sources)
{
	return ((GLOBAL const struct nbody_census *)sources)->active;
}

INLINE struct point load_point(GLOBAL const real *sources, unsigned slot)
{
	GLOBAL const real *at = &sources[NBODY_SOURCE_AT(slot)];
	struct point point = {
		{at[NBODY_X], at[NBODY_Y], at[NBODY_Z]},
		at[NBODY_MASS],
		{at[NBODY_VELOCITY + NBODY_X], at[NBODY_VELOCITY + NBODY_Y], at[NBODY_VELOCITY + NBODY_Z]}};
	return point;
}

/* Local memory holds NBODY_STAGED positions, and for NBODY_JERK as many velocities after them. */
INLINE void stage_point(int law, LOCAL struct quad *place, struct point point)
{
	struct quad position = {point.position.x, point.position.y, point.position.z, point.mass};
	struct quad velocity = {point.velocity.x, point.velocity.y, point.velocity.z, 0};
	place[0] = position;
	if (law == NBODY_JERK)
		place[NBODY_STAGED] = velocity;
}

INLINE struct point staged_point(int law, LOCAL const struct quad *place)
{
	struct quad position = place[0];
	struct quad velocity = place[law == NBODY_JERK ? NBODY_STAGED : 0];
	struct point point = {
		{position.x, position.y, position.z}, position.w, {velocity.x, velocity.y, velocity.z}};
	return point;
}

INLINE struct pull no_pull(void)
{
	struct pull pull = {{0, 0, 0}, {0, 0, 0}};
	return pull;
}

INLINE void deposit(int law, GLOBAL real *sums, unsigned slot, real unit, struct pull pull)
{
	GLOBAL real *at = &sums[NBODY_SUM_AT(slot)];
	add_to(&at[NBODY_X], unit * pull.value.x);
	if (law != NBODY_POTENTIAL) {
		add_to(&at[NBODY_Y], unit * pull.value.y);
		add_to(&at[NBODY_Z], unit * pull.value.z);
	}
	if (law == NBODY_JERK) {
		add_to(&at[NBODY_SUM_JERK + NBODY_X], unit * pull.jerk.x);
		add_to(&at[NBODY_SUM_JERK + NBODY_Y], unit * pull.jerk.y);
		add_to(&at[NBODY_SUM_JERK + NBODY_Z], unit * pull.jerk.z);
	}
}

/* A body's offset from itself is zero, so it adds no force; only its potential must be left out. */
INLINE real mass_seen(int law, struct point source, bool itself)
{
	return law == NBODY_POTENTIAL && itself ? 0 : source.mass;
}

/* NBODY_PLAIN and NBODY_RSQRT: a thread for each target, which reads every source from global memory. They
 * sum no potentials. */
INLINE void sum_directly(int law, bool divide, struct pass pass)
{
	unsigned active = active_in(pass.targets);
	for (unsigned i = group_index() * group_size() + thread_index(); i < active;
	     i += group_count() * group_size()) {
		struct point target = load_point(pass.targets, i);
		struct pull sum = no_pull();
		for (unsigned j = 0; j < pass.source_count; j++) {
			struct point source = load_point(pass.sources, j);
			struct triple offset = difference(source.position, target.position);
			real square = softened_square(offset, pass.softening2);
			struct bond bond = bond_at(law, offset, difference(source.velocity, target.velocity),
						   divide ? 1 / sqrt(square) : inverse_root(square));
			sum = add_action(law, sum, bond, source.mass);
		}
		deposit(law, pass.target_sums, i, 1, sum);
	}
}

/* NBODY_SHARED: a thread for each target; the group brings the sources through local memory. */
INLINE void sum_staged(int law, struct pass pass, LOCAL struct quad *stage)
{
	unsigned active = active_in(pass.targets);
	bool alone = pass.targets == pass.sources;
	for (unsigned base = group_index() * group_size(); base < active;
	     base += group_count() * group_size()) {
		unsigned i = base + thread_index();
		struct point target = load_point(pass.targets, i < active ? i : 0);
		struct pull sum = no_pull();
		for (unsigned first = 0; first < pass.source_count; first += NBODY_STAGED) {
			sync_group();
			for (unsigned j = thread_index(); j < NBODY_STAGED; j += group_size())
				stage_point(law, &stage[j], load_point(pass.sources, first + j));
			sync_group();
			unsigned count = min(pass.source_count - first, (unsigned)NBODY_STAGED);
#pragma unroll 8
			for (unsigned j = 0; j < count; j++) {
				struct point source = staged_point(law, &stage[j]);
				sum = add_action(law, sum, bond_between(law, target, source, pass.softening2),
						 mass_seen(law, source, alone && i == first + j));
			}
		}
		if (i < active)
			deposit(law, pass.target_sums, i, 1, sum);
	}
}

#ifdef HAS_WARPS
/* NBODY_BEST visits each pair once. A warp keeps a tile of targets in registers, several to a lane, and meets
 * the sources a chunk at a time. In 32 turns each lane meets each source, while the sum of the reactions on
 * that source travels round the warp with it. Warps never wait for each other: they add their sums
 * atomically. */

enum { MOST_ROWS = 8 };

/* How a tile meets a chunk. */
enum meeting {
	ONE_SIDED, /* the reactions are not wanted, or are found elsewhere */
	MUTUAL,
	ALIKE, /* mutual, and all the masses are equal, so the sums leave them out until they are deposited */
};

struct tile {
	struct point targets[MOST_ROWS];
	struct pull sums[MOST_ROWS];
};

/* Targets to a lane: as many as the registers hold. */
INLINE unsigned rows_for(int law)
{
	return law == NBODY_JERK || sizeof(real) > sizeof(float) ? MOST_ROWS / 2 : MOST_ROWS;
}

INLINE struct triple pass_on(struct triple sum)
{
	struct triple result = {from_next_lane(sum.x), from_next_lane(sum.y), from_next_lane(sum.z)};
	return result;
}

/* `ring` is this lane's place in a staged chunk that is stored twice over, so that no index wraps. `own_row`
 * is the row of the tile that the chunk is, if any. Returns the reaction on the lane's own source. */
INLINE struct pull meet_chunk(int law, enum meeting meeting, struct tile *tile, LOCAL const struct quad *ring,
			      unsigned own_row, real softening2)
{
	bool mutual = meeting != ONE_SIDED;
	struct pull reaction = no_pull();
#pragma unroll 8
	for (unsigned turn = 0; turn < NBODY_CHUNK; turn++) {
		struct point source = staged_point(law, &ring[turn]);
#pragma unroll
		for (unsigned row = 0; row < rows_for(law); row++) {
			struct point target = tile->targets[row];
			struct bond bond = bond_between(law, target, source, softening2);
			real mass = mass_seen(law, source, !mutual && turn == 0 && row == own_row);
			tile->sums[row] = add_action(law, tile->sums[row], bond, meeting == ALIKE ? 1 : mass);
			if (mutual)
				reaction =
					add_reaction(law, reaction, bond, meeting == ALIKE ? 1 : target.mass);
		}
		if (mutual && law == NBODY_POTENTIAL)
			reaction.value.x = from_next_lane(reaction.value.x);
		if (mutual && law != NBODY_POTENTIAL)
			reaction.value = pass_on(reaction.value);
		if (mutual && law == NBODY_JERK)
			reaction.jerk = pass_on(reaction.jerk);
	}
	return reaction;
}

/* Returns whether the lane's targets all have the same mass as the next lane's first. */
INLINE bool load_tile(int law, struct tile *tile, GLOBAL const real *targets, unsigned slot)
{
#pragma unroll
	for (unsigned row = 0; row < rows_for(law); row++) {
		tile->targets[row] = load_point(targets, slot + row * NBODY_CHUNK);
		tile->sums[row] = no_pull();
	}
	real mass = from_next_lane(tile->targets[0].mass);
	bool uniform = true;
#pragma unroll
	for (unsigned row = 0; row < rows_for(law); row++)
		uniform &= tile->targets[row].mass == mass;
	return uniform;
}

/* The tile that starts at chunk `top` of the targets meets chunks of the sources from `first`, up to `end` or
 * to where its sums would change their unit. Returns where it stopped. */
INLINE unsigned sweep(int law, struct pass pass, LOCAL struct quad *ring, unsigned top, unsigned first,
		      unsigned end)
{
	unsigned lane = thread_index() % NBODY_CHUNK;
	unsigned wanted = active_in(pass.sources);
	struct tile tile;
	bool uniform = load_tile(law, &tile, pass.targets, top * NBODY_CHUNK + lane);
	real mass = tile.targets[0].mass;
	bool were_alike = false;
	unsigned chunk = first;
	for (; chunk < end; chunk++) {
		unsigned slot = chunk * NBODY_CHUNK + lane;
		struct point source = load_point(pass.sources, slot);
		unsigned own_row = pass.targets == pass.sources ? chunk - top : (unsigned)MOST_ROWS;
		bool mutual = own_row >= rows_for(law) && !pass.second && chunk * NBODY_CHUNK < wanted;
		bool alike =
			law == NBODY_ACCELERATION && in_whole_warp(mutual && uniform && source.mass == mass);
		if (chunk > first && alike != were_alike)
			break;
		were_alike = alike;
		sync_warp();
		stage_point(law, &ring[0], source);
		stage_point(law, &ring[NBODY_CHUNK], source);
		sync_warp();
		if (alike)
			deposit(law, pass.source_sums, slot, mass,
				meet_chunk(law, ALIKE, &tile, ring, own_row, pass.softening2));
		else if (mutual)
			deposit(law, pass.source_sums, slot, 1,
				meet_chunk(law, MUTUAL, &tile, ring, own_row, pass.softening2));
		else
			meet_chunk(law, ONE_SIDED, &tile, ring, own_row, pass.softening2);
	}
#pragma unroll
	for (unsigned row = 0; row < rows_for(law); row++)
		deposit(law, pass.target_sums, (top + row) * NBODY_CHUNK + lane, were_alike ? mass : 1,
			tile.sums[row]);
	return chunk;
}

INLINE unsigned divide_up(unsigned amount, unsigned unit)
{
	return (amount + unit - 1) / unit;
}

/* Lays all meetings of an active tile with a chunk end to end, and gives each warp an equal stretch. So the
 * whole GPU works even when few bodies are active. Within one block a tile meets the chunks from its own on.
 * The second pass meets only those that were in no tile of the first. */
INLINE void sum_pairs(int law, struct pass pass, LOCAL struct quad *stage)
{
	unsigned rows = rows_for(law);
	unsigned tiles = divide_up(active_in(pass.targets), rows * NBODY_CHUNK);
	unsigned end = divide_up(pass.source_count, NBODY_CHUNK);
	unsigned start =
		pass.second ? min(end, divide_up(active_in(pass.sources), rows * NBODY_CHUNK) * rows) : 0;
	unsigned slope = pass.targets == pass.sources ? rows : 0;
	unsigned meetings = tiles * (end - start) - slope * (tiles * (tiles - 1) / 2);

	unsigned warps = group_count() * (group_size() / NBODY_CHUNK);
	/* Taking it from one lane shows the compiler that a warp never diverges. */
	unsigned warp = from_first_lane((group_index() * group_size() + thread_index()) / NBODY_CHUNK);
	unsigned left = meetings / warps + (warp < meetings % warps);
	unsigned skip = meetings / warps * warp + min(warp, meetings % warps);
	LOCAL struct quad *ring =
		&stage[thread_index() / NBODY_CHUNK * 2 * NBODY_CHUNK + thread_index() % NBODY_CHUNK];
	for (unsigned top = 0; left > 0;) {
		for (; skip >= end - start; top += rows, start += slope)
			skip -= end - start;
		unsigned first = start + skip;
		unsigned met = sweep(law, pass, ring, top, first, min(first + left, end)) - first;
		left -= met;
		skip += met;
	}
}
#endif

INLINE void sum_forces(int law, int method, GLOBAL const real *a, GLOBAL real *a_sums, unsigned a_count,
		       GLOBAL const real *b, GLOBAL real *b_sums, unsigned b_count, real softening2,
		       bool second, LOCAL struct quad *stage)
{
	struct pass pass = {second ? b : a,
			    second ? a : b,
			    second ? b_sums : a_sums,
			    second ? a_sums : b_sums,
			    second ? a_count : b_count,
			    second,
			    softening2};
	if (method == NBODY_PLAIN || method == NBODY_RSQRT)
		sum_directly(law, method == NBODY_PLAIN, pass);
#ifdef HAS_WARPS
	else if (method == NBODY_BEST)
		sum_pairs(law, pass, stage);
#endif
	else
		sum_staged(law, pass, stage);
}
