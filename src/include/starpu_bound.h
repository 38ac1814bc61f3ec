/* A lower bound on the time that a set of tasks needs, from the time that each codelet took on each kind of
 * hardware that ran it. Start, submit, stop, and wait for the tasks; then ask, before starpu_shutdown. */
#ifndef ORRERY_STARPU_BOUND_H
#define ORRERY_STARPU_BOUND_H

#include <starpu_config.h>
#include <stdio.h>

ORRERY_BEGIN_DECLS

/* The set is the tasks submitted between these two calls. With `dependencies`, the bound also covers the
 * longest chain of them. `priorities` has no effect: a bound on every schedule holds for those that respect
 * them. */
void starpu_bound_start(int dependencies, int priorities);
void starpu_bound_stop(void);

/* Stores the bound in milliseconds, or 0 if no task was recorded. It lets a task be split between workers.
 * With `integer`, *integer_bound gets the greater of that and the longest codelet on its best hardware. */
void starpu_bound_compute(double *bound, double *integer_bound, int integer);
/* Prints the bound beside the time that the tasks really took. */
void starpu_bound_print(FILE *output, int integer);

/* Print the linear program that shares the work among the hardware, for lp_solve and in MPS. */
void starpu_bound_print_lp(FILE *output);
void starpu_bound_print_mps(FILE *output);
/* Prints the graph of the tasks, for Graphviz. */
void starpu_bound_print_dot(FILE *output);

ORRERY_END_DECLS

#endif
