/* Softened gravity between two bodies, with G = 1: the one copy that every CPU, CUDA and OpenCL kernel uses.
 *
 * The including file supplies INLINE; `real`; `lanes`, which is `real` or a vector of them; and
 * inverse_root() and inverse_cube(), for x^-1/2 and x^-3/2. Arguments that choose a law or a method are
 * constants where the calls are inlined, so they cost nothing. */

struct triple {
	lanes x, y, z;
};

struct point {
	struct triple position;
	lanes mass;
	struct triple velocity;
};

/* For NBODY_POTENTIAL, value.x is the potential. */
struct pull {
	struct triple value;
	struct triple jerk;
};

/* What two bodies share, whichever of them is pulled. */
struct bond {
	struct triple offset;
	struct triple turn; /* the rate of change of offset / r^3, times r^3 */
	lanes strength;
};

INLINE struct triple difference(struct triple to, struct triple from)
{
	struct triple result = {to.x - from.x, to.y - from.y, to.z - from.z};
	return result;
}

INLINE struct triple add_scaled(struct triple sum, lanes scale, struct triple term)
{
	struct triple result = {sum.x + scale * term.x, sum.y + scale * term.y, sum.z + scale * term.z};
	return result;
}

INLINE lanes softened_square(struct triple offset, lanes softening2)
{
	return softening2 + offset.x * offset.x + offset.y * offset.y + offset.z * offset.z;
}

/* Completes a bond whose offset is known, given the inverse of its softened length. */
INLINE struct bond bond_at(int law, struct triple offset, struct triple closing, lanes inverse)
{
	lanes inverse2 = inverse * inverse;
	lanes radial = offset.x * closing.x + offset.y * closing.y + offset.z * closing.z;
	struct bond bond = {offset, add_scaled(closing, (real)-3 * inverse2 * radial, offset),
			    law == NBODY_POTENTIAL ? inverse : inverse2 * inverse};
	return bond;
}

INLINE struct bond bond_between(int law, struct point target, struct point source, lanes softening2)
{
	struct triple offset = difference(source.position, target.position);
	lanes square = softened_square(offset, softening2);
	struct bond bond =
		bond_at(law, offset, difference(source.velocity, target.velocity), inverse_root(square));
	if (law == NBODY_ACCELERATION)
		bond.strength = inverse_cube(square);
	return bond;
}

/* Adds the source's pull on the target. */
INLINE struct pull add_action(int law, struct pull sum, struct bond bond, lanes source_mass)
{
	if (law == NBODY_POTENTIAL) {
		sum.value.x -= source_mass * bond.strength;
		return sum;
	}
	lanes weight = source_mass * bond.strength;
	sum.value = add_scaled(sum.value, weight, bond.offset);
	if (law == NBODY_JERK)
		sum.jerk = add_scaled(sum.jerk, weight, bond.turn);
	return sum;
}

/* Adds the target's pull on the source. */
INLINE struct pull add_reaction(int law, struct pull sum, struct bond bond, lanes target_mass)
{
	return add_action(law, sum, bond, law == NBODY_POTENTIAL ? target_mass : -target_mass);
}
