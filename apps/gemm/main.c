/* orrery-gemm. */
#include "apps/gemm/gemm.h"

int main(int argc, char **argv)
{
	return dense_main(&gemm_method, argc, argv);
}
