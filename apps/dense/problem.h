/* A dense problem with random inputs, the method that solves it, and the check of its result.
 *
 * The check multiplies both sides of the method's equation by a random vector whose entries are all far from
 * zero, so one wrong element anywhere shows, at the cost of a pass over each matrix. */
#ifndef DENSE_PROBLEM_H
#define DENSE_PROBLEM_H

#include "apps/dense/matrix.h"
#include "codelets/blas/blas.h"

struct dense_problem {
	const struct dense_method *method;
	uint64_t seed;
	double diagonal;
	struct dense_matrix matrices[BLAS_MAX_MATRICES]; /* the last receives the result */
	double *x, *expected;
};

struct dense_method {
	const char *program, *summary;
	enum blas_job job;
	double flops_per_cube; /* of the size */
	/* A good tile side for this machine's workers. */
	int (*choose_tile)(int size);
	uint64_t (*count_tasks)(uint64_t tiles);
	/* Submits the tasks and waits for them. The matrices are registered. */
	void (*solve)(struct dense_problem *problem);
	/* Each adds one side of the equation, times x, to y: from the inputs, and from the result. */
	void (*expect)(const struct dense_problem *problem, double *y);
	void (*observe)(const struct dense_problem *problem, double *y);
};

/* Allocates and fills the matrices, adding `diagonal` to the diagonal of the last. */
void dense_problem_create(struct dense_problem *problem, const struct dense_method *method,
			  const struct dense_shape *shape, uint64_t seed, double diagonal);
void dense_problem_destroy(struct dense_problem *problem);

struct dense_matrix *dense_result(struct dense_problem *problem);

/* Restores the input that solving overwrites. */
void dense_problem_reset(struct dense_problem *problem);

/* Returns the seconds taken, from inputs in host memory to the result in host memory. */
double dense_problem_solve(struct dense_problem *problem);

/* The largest difference between the two sides, relative to their largest entry. A NaN makes it infinite. */
double dense_residual(const struct dense_problem *problem);
/* The most that rounding explains. */
double dense_residual_limit(const struct dense_shape *shape);

/* A side near `size / count`, from `least` to `most`, that suits vector units and leaves no thin last tile.
 */
int dense_tile_near(int size, double count, int least, int most);

/* The whole program, for main to call. */
int dense_main(const struct dense_method *method, int argc, char **argv);

#endif
