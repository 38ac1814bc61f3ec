/* The path under which StarPU installs this header. */
#include "../starpu_heteroprio.h"
