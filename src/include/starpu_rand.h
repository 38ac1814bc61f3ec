/* The C library's 48-bit generators, with a seed that STARPU_RAND_SEED can override. */
#ifndef ORRERY_STARPU_RAND_H
#define ORRERY_STARPU_RAND_H

#include <stdlib.h>

#include <starpu_config.h>

ORRERY_BEGIN_DECLS

/* The value of STARPU_RAND_SEED if it is set, else `seed`. */
long starpu_seed(long seed);

ORRERY_END_DECLS

typedef struct drand48_data starpu_drand48_data;

/* Each is the C library function that its name ends with. */
#define starpu_srand48(seed) srand48(starpu_seed(seed))
#define starpu_drand48() drand48()
#define starpu_lrand48() lrand48()
#define starpu_erand48(state) erand48(state)
#define starpu_srand48_r(seed, buffer) srand48_r(starpu_seed(seed), buffer)
#define starpu_drand48_r(buffer, result) drand48_r(buffer, result)
#define starpu_lrand48_r(buffer, result) lrand48_r(buffer, result)
#define starpu_erand48_r(state, buffer, result) erand48_r(state, buffer, result)

#endif
