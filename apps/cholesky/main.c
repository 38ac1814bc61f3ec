/* orrery-cholesky. */
#include "apps/cholesky/cholesky.h"

int main(int argc, char **argv)
{
	return dense_main(&cholesky_method, argc, argv);
}
