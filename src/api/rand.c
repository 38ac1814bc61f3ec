/* The seed of programs' random numbers. */
#include <starpu_helper.h>
#include <starpu_rand.h>

long starpu_seed(long seed)
{
	return starpu_getenv("STARPU_RAND_SEED") ? starpu_getenv_number_default("STARPU_RAND_SEED", 0) : seed;
}
