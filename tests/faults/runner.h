/* How thoroughly the fault tests run. */
#ifndef TESTS_FAULTS_RUNNER_H
#define TESTS_FAULTS_RUNNER_H

#include "tests/support/process.h"
#include "tests/trace/runner.h"
#include <string.h>

/* `make stress` sets STRESS, and then every count is tried. Otherwise the first few are, and ever fewer. */
static inline unsigned next_count(unsigned count)
{
	return getenv("STRESS") ? count + 1 : 3 * count + 1;
}

#endif
