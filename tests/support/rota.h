/* A scheduling policy as a program would write one. It deals tasks to its workers in turn, lets them steal if
 * asked, and never wakes any. */
#ifndef TESTS_ROTA_H
#define TESTS_ROTA_H

#include <starpu.h>
#include <stdatomic.h>

extern struct starpu_sched_policy rota_policy;

/* A context's policy data. */
struct rota {
	struct starpu_task_list lists[STARPU_NMAXWORKERS]; /* each under its worker's lock */
	atomic_uint turn;
	atomic_bool stealing;
	atomic_bool holding; /* pop_task gives nothing until do_schedule */
	atomic_int members, submitted, pinned, asked, started, ended;
};

#endif
