/* The OpenCL entry points of the shared kernels. */

__kernel void forces(GLOBAL const real *a, GLOBAL real *a_sums, unsigned a_count, GLOBAL const real *b,
		     GLOBAL real *b_sums, unsigned b_count, real softening2)
{
	LOCAL struct quad stage[LAW == NBODY_JERK ? 2 * NBODY_STAGED : NBODY_STAGED];
	sum_forces(LAW, METHOD, a, a_sums, a_count, b, b_sums, b_count, softening2, get_group_id(1), stage);
}

__kernel void potential(GLOBAL const real *a, GLOBAL real *a_sums, unsigned a_count, GLOBAL const real *b,
			GLOBAL real *b_sums, unsigned b_count, real softening2)
{
	LOCAL struct quad stage[NBODY_STAGED];
	sum_forces(NBODY_POTENTIAL, NBODY_BEST, a, a_sums, a_count, b, b_sums, b_count, softening2,
		   get_group_id(1), stage);
}

__kernel void move(GLOBAL struct body *bodies, GLOBAL real *sources, GLOBAL real *sums,
		   GLOBAL const struct nbody_clock *clock, unsigned count, unsigned actions, precise dt,
		   precise eta)
{
	struct block block = {bodies, sources, sums, count};
	if (get_global_id(0) < count)
		move_body(block, get_global_id(0), actions, clock->now, dt, eta);
}

__kernel void tick(GLOBAL struct nbody_census *census, GLOBAL struct nbody_clock *clock, unsigned first)
{
	tick_clock(census, clock, first);
}

__kernel void capture(GLOBAL const struct body *bodies, GLOBAL const real *sums, GLOBAL struct body *copy,
		      unsigned count)
{
	if (get_global_id(0) < count)
		capture_body(bodies, sums, copy, get_global_id(0));
}
