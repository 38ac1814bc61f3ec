/* Setting up the heteroprio policy, usually from starpu_conf's sched_policy_callback.
 *
 * A task's priority is the number of its bucket, and each kind of worker visits the buckets in an order of
 * its own. Tasks that no order reaches are placed as by the default policy. These calls end the process with
 * a message if the context has another policy or a number is out of range. Make them before submitting. */
#ifndef ORRERY_STARPU_HETEROPRIO_H
#define ORRERY_STARPU_HETEROPRIO_H

#include <starpu.h>

ORRERY_BEGIN_DECLS

#define STARPU_HETEROPRIO_MAX_PRIO 100 /* the count of buckets */

/* How many buckets a kind visits, and which one it visits at each step: at first, that of the same number. */
void starpu_heteroprio_set_nb_prios(unsigned context, enum starpu_worker_archtype kind, unsigned count);
void starpu_heteroprio_set_mapping(unsigned context, enum starpu_worker_archtype kind, unsigned step,
				   unsigned bucket);
/* The kind that is fastest at a bucket, and how many times slower another is. That one takes a task only
 * while the bucket holds at least `factor` for each worker of the fastest kind. */
void starpu_heteroprio_set_faster_arch(unsigned context, enum starpu_worker_archtype kind, unsigned bucket);
void starpu_heteroprio_set_arch_slow_factor(unsigned context, enum starpu_worker_archtype kind,
					    unsigned bucket, float factor);

ORRERY_END_DECLS

#endif
