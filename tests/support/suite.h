/* All that a file of API tests includes. A file adds its tests from a constructor, so that no list of files
 * exists outside the makefile:
 *
 *	__attribute__((constructor)) static void add_tests(void)
 *	{
 *		suite_add("topic", EVERYWHERE, first_test, second_test, NULL);
 *	}
 *
 * Check's assertions belong on the test's own thread; codelets and callbacks use `require`. */
#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include "machine.h"
#include "mix.h"
#include "process.h"

#include <check.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Where a test runs. By default it finds the runtime running and idle, and may share it with others. */
enum scope {
	ON_CPUS = 1 << 0, /* On the machine that has only CPU threads. */
	ON_CUDA = 1 << 1,
	ON_OPENCL = 1 << 2,
	ON_POCL = 1 << 3,
	ON_TWINS = 1 << 4, /* Where the only devices are two equal ones. */
	ON_DEVICES = ON_CUDA | ON_OPENCL,
	EVERYWHERE = ON_CPUS | ON_DEVICES,
	UNSTARTED = 1 << 5, /* With the CPU machine's settings and no runtime. It must leave none running. */
	OWN_SETTINGS =
		1 << 6, /* Added to a machine: the test calls runtime_start itself, which spares a restart. */
	SLOW = 1 << 7   /* Added to any of these: CK_EXCLUDE_TAGS=slow leaves the test out. */
};

/* Adds tests, up to a null pointer. CK_RUN_SUITE selects a topic, and CK_RUN_CASE a test by its name. */
void suite_add(const char *topic, unsigned scope, ...) __attribute__((sentinel));

/* Adds a test that runs with `_i` from 0 to `count` - 1. */
void suite_add_loop(const char *topic, unsigned scope, const TTest *test, size_t count);

/* Submits a task with no data that calls `function` from its codelet, on a worker of any kind. */
void submit_call(void (*function)(void *argument), void *argument);

#define assert_said(outcome, words)                                                                          \
	ck_assert_msg(strstr((outcome)->messages, words), "no \"%s\" in: %.1000s", words, (outcome)->messages)

/* Waits for all tasks, which must succeed. */
void wait_for_all(void);

#endif
