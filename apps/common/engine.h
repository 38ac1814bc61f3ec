/* Calls on the runtime that end the program when they fail. */
#ifndef APP_ENGINE_H
#define APP_ENGINE_H

#include "apps/common/options.h"

#include <errno.h>
#include <starpu.h>
#include <string.h>

/* The end of --help, for a program that checks its results. */
#define APP_EPILOGUE                                                                                         \
	"STARPU_NCPU, STARPU_NCUDA and STARPU_NOPENCL choose the workers, and STARPU_SCHED the policy.\n"    \
	"The exit status is 0 if every result is right, 2 for a bad option, and 1 otherwise."

/* Takes what starpu_init returned. */
static inline void app_require_started(int status)
{
	if (status != 0)
		app_fatal("cannot start the runtime: %s",
			  status == -ENODEV ? "it has no worker" : strerror(-status));
}

/* Memory for starpu_free. */
static inline void *app_pinned(size_t size)
{
	void *memory = NULL;
	if (starpu_malloc(&memory, size) != 0)
		app_fatal("cannot allocate %zu bytes", size);
	return memory;
}

#endif
