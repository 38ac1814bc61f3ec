/* What the integrators do to one body: the one copy that the CPU, CUDA and OpenCL kernels use.
 *
 * The including file supplies INLINE; GLOBAL, the address space of buffers; `real`, the type of forces;
 * `precise`, the type of the state; and count_up() and lower_to(), which must be atomic where a block's
 * bodies move in parallel. */

struct body {
	precise position[3], velocity[3], acceleration[3], jerk[3];
	precise mass;
	precise potential; /* set in captured copies only */
	precise longest;   /* Hermite: the longest step that the body may take next */
	unsigned last;     /* the ticks at which its step began and ends */
	unsigned due;
	unsigned slot; /* its place among the sources */
};

struct block {
	GLOBAL struct body *bodies;
	GLOBAL real *sources;
	GLOBAL real *sums;
	unsigned count;
};

INLINE GLOBAL struct nbody_census *census_of(GLOBAL real *sources)
{
	return (GLOBAL struct nbody_census *)sources;
}

INLINE void kick(struct block block, unsigned index, precise dt)
{
	GLOBAL struct body *body = &block.bodies[index];
	GLOBAL const real *sum = &block.sums[NBODY_SUM_AT(index)];
	for (int k = 0; k < 3; k++) {
		body->acceleration[k] = sum[k * NBODY_CHUNK];
		body->jerk[k] = sum[NBODY_SUM_JERK + k * NBODY_CHUNK];
		body->velocity[k] += dt / 2 * body->acceleration[k];
	}
}

INLINE void drift(GLOBAL struct body *body, precise dt)
{
	for (int k = 0; k < 3; k++) {
		body->velocity[k] += dt / 2 * body->acceleration[k];
		body->position[k] += dt * body->velocity[k];
	}
}

/* Writes the body to the sources as it will be after `h`, and clears its sums. */
INLINE void publish(struct block block, GLOBAL const struct body *body, unsigned slot, precise h)
{
	GLOBAL real *source = &block.sources[NBODY_SOURCE_AT(slot)];
	GLOBAL real *sum = &block.sums[NBODY_SUM_AT(slot)];
	precise half_h = h / 2;
	precise third_h = h / 3;
	for (int k = 0; k < 3; k++) {
		precise a = body->acceleration[k];
		precise j = body->jerk[k];
		precise v = body->velocity[k];
		source[k * NBODY_CHUNK] = (real)(body->position[k] + h * (v + half_h * (a + third_h * j)));
		source[NBODY_VELOCITY + k * NBODY_CHUNK] = (real)(v + h * (a + half_h * j));
		sum[k * NBODY_CHUNK] = 0;
		sum[NBODY_SUM_JERK + k * NBODY_CHUNK] = 0;
	}
	source[NBODY_MASS] = (real)body->mass;
}

/* Starts the longest step that is a power of two of ticks, divides `now`, and is short enough. */
INLINE void begin_step(GLOBAL struct body *body, unsigned now, precise tick)
{
	unsigned step = now ? now & (0U - now) : (unsigned)NBODY_TICKS;
	precise longest = body->longest;
	while (step > 1 && (precise)step * tick > longest)
		step /= 2;
	body->last = now;
	body->due = now + step;
}

/* Aarseth's criterion over eta h, from the squares of a, h a', h^2 a'' and h^3 a'''. Where rounding swamps
 * the last two, it would shrink the step for ever; `change2`, the square of h times the change of a', is a
 * far cleaner h^2 a'' and gives a floor. Zero over zero means no limit, which fmin and fmax take it for. */
INLINE precise step_growth(precise a2, precise j2, precise s2, precise c2, precise change2)
{
	precise aarseth = (sqrt(a2) * sqrt(s2) + j2) / (sqrt(j2) * sqrt(c2) + s2);
	precise clean = (sqrt(a2) * sqrt(change2) + j2) / change2;
	return sqrt(fmax(aarseth, clean / 256));
}

/* The fourth-order Hermite corrector, for a step of length `h`. */
INLINE void correct(GLOBAL struct body *body, GLOBAL const real *sum, precise h, precise eta)
{
	/* An acceleration far below the system's own, 1, is a near balance and no sign of a quick orbit. */
	precise a2 = sizeof(real) == sizeof(float) ? 0x1p-20F : 0x1p-60F;
	precise j2 = 0;
	precise s2 = 0;
	precise c2 = 0;
	precise change2 = 0;
	for (int k = 0; k < 3; k++) {
		precise a = sum[k * NBODY_CHUNK];
		precise j = sum[NBODY_SUM_JERK + k * NBODY_CHUNK];
		precise fall = body->acceleration[k] - a;
		precise j0 = h * body->jerk[k];
		precise j1 = h * j;
		precise gain = h * (a + fall / 2 + (j0 - j1) * ((precise)1 / 12));
		body->position[k] += h * (body->velocity[k] + gain / 2 + h * fall * ((precise)1 / 12));
		body->velocity[k] += gain;
		body->acceleration[k] = a;
		body->jerk[k] = j;

		precise snap = 6 * fall + 2 * j0 + 4 * j1;
		precise crackle = 12 * fall + 6 * (j0 + j1);
		a2 += a * a;
		j2 += j1 * j1;
		s2 += snap * snap;
		c2 += crackle * crackle;
		change2 += (j1 - j0) * (j1 - j0);
	}
	body->longest = h * fmin(eta * step_growth(a2, j2, s2, c2, change2), (precise)2);
}

INLINE void move_hermite(struct block block, GLOBAL struct body *body, unsigned actions, unsigned now,
			 precise tick, precise eta)
{
	GLOBAL struct nbody_census *census = census_of(block.sources);
	bool running = now <= NBODY_TICKS;
	bool due = running && (body->due == now || (actions & NBODY_EVERYONE));
	precise h = (precise)(now - body->last) * tick;
	if (actions & NBODY_PLAN)
		begin_step(body, 0, tick);
	if ((actions & NBODY_PREDICT) && running) {
		unsigned slot = due ? count_up(&census->active) : block.count - 1 - count_up(&census->idle);
		if (due)
			body->slot = slot;
		publish(block, body, slot, h);
	}
	if ((actions & NBODY_CORRECT) && due) {
		correct(body, &block.sums[NBODY_SUM_AT(body->slot)], h, eta);
		begin_step(body, now, tick);
	}
	if (actions & (NBODY_PLAN | NBODY_CORRECT))
		lower_to(&census->due, body->due);
}

INLINE void move_body(struct block block, unsigned index, unsigned actions, unsigned now, precise dt,
		      precise eta)
{
	GLOBAL struct body *body = &block.bodies[index];
	if (actions & NBODY_KICK)
		kick(block, index, dt);
	if (actions & NBODY_DRIFT)
		drift(body, dt);
	if (actions & NBODY_PUBLISH) {
		publish(block, body, index, 0);
		if (index == 0)
			census_of(block.sources)->active = block.count;
	}
	if (actions & (NBODY_PLAN | NBODY_PREDICT | NBODY_CORRECT))
		move_hermite(block, body, actions, now, dt, eta);
}

/* Copies a body, with the potential that the sums hold. */
INLINE void capture_body(GLOBAL const struct body *bodies, GLOBAL const real *sums, GLOBAL struct body *copy,
			 unsigned index)
{
	copy[index] = bodies[index];
	copy[index].potential = sums[NBODY_SUM_AT(index)];
}

/* Folds one block's census into the clock, and empties it. Every block does so after each step, in order. */
INLINE void tick_clock(GLOBAL struct nbody_census *census, GLOBAL struct nbody_clock *clock, bool first)
{
	if (first) {
		clock->previous = clock->now;
		clock->now = NBODY_NEVER;
		clock->steps += clock->previous <= NBODY_TICKS;
	}
	if (clock->previous <= NBODY_TICKS)
		clock->updates += census->active;
	if (census->due < clock->now)
		clock->now = census->due;
	census->active = 0;
	census->idle = 0;
	census->due = NBODY_NEVER;
}
