/* How thoroughly the fault tests run. */
#ifndef TESTS_FAULTS_RUNNER_H
#define TESTS_FAULTS_RUNNER_H

#include "tests/support/process.h"
#include "tests/support/runner.h"
#include <string.h>

/* `make stress` sets STRESS, and then each of the first hundred counts is tried. After those, ever fewer are.
 */
static inline unsigned next_count(unsigned count)
{
	return getenv("STRESS") ? count + 1 + count / 100 * count / 20 : 3 * count + 1;
}

#endif
