/* The process that does one peer's work. It lives through a group, so start-up is paid once, and is stopped
 * between its turns, so workers that spin while idle cannot slow another peer. */
#ifndef BENCH_RUNNER_H
#define BENCH_RUNNER_H

#include <sys/types.h>

#include "catalogue.h"

struct runner {
	enum peer peer;
	const struct group *group;
	pid_t process; /* 0 until the first request, and after a failure */
	int socket;
	unsigned workers; /* as last reported */
};

enum verdict { VERDICT_MEASURED, VERDICT_ABSENT, VERDICT_FAILED };

/* Whether this build has a runner for the peer. */
bool runner_exists(enum peer peer);

/* Has the work done and checked. A crash, a hang or a wrong result is reported, and is VERDICT_FAILED. */
enum verdict runner_ask(struct runner *runner, const struct work *work, double *value);

/* Ends the process, if there is one. False, with a report, unless it ended well. */
bool runner_finish(struct runner *runner);

#endif
