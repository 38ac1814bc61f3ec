/* Starts a child in a process group of its own, and waits for it or for a signal. */
#include "apps/orrery/launch.h"

#include "apps/common/options.h"
#include "apps/common/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

_Noreturn static void become(char **argv, const char *const *settings, int output, const sigset_t *mask)
{
	setpgid(0, 0);
	sigprocmask(SIG_SETMASK, mask, NULL);
	for (; *settings; settings++)
		putenv((char *)*settings);
	if (freopen("/dev/null", "r", stdin) && dup2(output, STDOUT_FILENO) >= 0 &&
	    dup2(output, STDERR_FILENO) >= 0)
		execvp(argv[0], argv);
	fprintf(stderr, "%s: %s\n", argv[0], strerror(errno));
	_exit(127);
}

/* Returns the signal that came, or 0 at the deadline. */
static int wait_until(const sigset_t *signals, double deadline)
{
	for (;;) {
		double left = fmin(deadline - app_seconds(), 3600);
		if (left <= 0)
			return 0;
		int number = sigtimedwait(signals, NULL,
					  &(struct timespec){(time_t)left, (long)(fmod(left, 1) * 1e9)});
		if (number > 0)
			return number;
	}
}

/* A launcher such as mpirun needs a moment to end the processes that it moved out of the group. */
static void stop(pid_t child, const sigset_t *signals)
{
	kill(-child, SIGTERM);
	wait_until(signals, app_seconds() + 3);
	kill(-child, SIGKILL);
	waitpid(child, NULL, 0);
}

static struct outcome supervise(pid_t child, const sigset_t *signals, double start, double limit)
{
	struct outcome outcome = {0};
	int status = 0;
	int number = SIGCHLD;
	while (number == SIGCHLD && waitpid(child, &status, WNOHANG) != child)
		number = wait_until(signals, start + limit);
	outcome.seconds = app_seconds() - start;
	if (number != SIGCHLD) {
		stop(child, signals);
		outcome.interruption = number;
		snprintf(outcome.failure, sizeof outcome.failure, "stopped after %.1f s", outcome.seconds);
	} else if (WIFSIGNALED(status)) {
		snprintf(outcome.failure, sizeof outcome.failure, "killed by signal %d", WTERMSIG(status));
	} else if (WEXITSTATUS(status)) {
		snprintf(outcome.failure, sizeof outcome.failure, "exit status %d", WEXITSTATUS(status));
	}
	return outcome;
}

struct outcome launch(char **argv, const char *const *settings, int output, double limit)
{
	sigset_t signals;
	sigset_t before;
	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGHUP);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &signals, &before);
	fflush(NULL);
	double start = app_seconds();
	pid_t child = fork();
	if (child < 0)
		app_fatal("cannot start a process: %s", strerror(errno));
	if (child == 0)
		become(argv, settings, output, &before);
	setpgid(child, child);
	struct outcome outcome = supervise(child, &signals, start, limit);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return outcome;
}
