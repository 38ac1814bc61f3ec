/* Starts, pauses and ends the runners. */
#include "runner.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "apps/common/options.h"

/* StarPU may spend minutes measuring the machine on its first start. */
enum { PATIENCE_SECONDS = 600 };

/* In a build tree the runners lie below orrery-bench itself. Installed, they have a folder of their own. */
static void find_runner(enum peer peer, char path[static PATH_MAX])
{
	char self[PATH_MAX] = "";
	const char *folder = readlink("/proc/self/exe", self, sizeof self - 1) > 0 ? dirname(self) : ".";
	snprintf(path, PATH_MAX, "%s/%s", folder, peer_names[PEER_ORRERY].runner);
	if (access(path, X_OK) != 0)
		folder = BENCH_RUNNER_DIR;
	snprintf(path, PATH_MAX, "%s/%s", folder, peer_names[peer].runner);
}

bool runner_exists(enum peer peer)
{
	char path[PATH_MAX];
	find_runner(peer, path);
	return access(path, X_OK) == 0;
}

static void choose_workers(const struct group *group)
{
	setenv("STARPU_SILENT", "1", 0);
	setenv("STARPU_NCUDA", group->device == DEVICE_CUDA ? "1" : "0", 1);
	setenv("STARPU_NOPENCL", group->device == DEVICE_OPENCL ? "1" : "0", 1);
	/* StarPU's idle CPU workers search the whole queue of device tasks over and over, which takes
	 * minutes. */
	if (group->device == DEVICE_CUDA || group->device == DEVICE_OPENCL)
		setenv("STARPU_NCPU", "0", 0);
	if (group->under_dmda)
		setenv("STARPU_SCHED", "dmda", 1);
}

static void start(struct runner *runner)
{
	char path[PATH_MAX];
	find_runner(runner->peer, path);
	int sockets[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
		app_fatal("cannot make a socket: %s", strerror(errno));
	fflush(stdout);
	runner->process = fork();
	if (runner->process < 0)
		app_fatal("cannot start %s: %s", path, strerror(errno));
	if (runner->process == 0) {
		/* A stopped runner would never notice that its socket had closed. */
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		dup2(sockets[1], STDIN_FILENO);
		dup2(STDERR_FILENO, STDOUT_FILENO);
		choose_workers(runner->group);
		execl(path, path, NULL);
		app_fatal("cannot run %s: %s", path, strerror(errno));
	}
	close(sockets[1]);
	runner->socket = sockets[0];
}

/* Waits for an answer or for the runner's end, and ends a runner that gives neither. */
static void await(const struct runner *runner)
{
	struct pollfd answer = {.fd = runner->socket, .events = POLLIN};
	if (poll(&answer, 1, PATIENCE_SECONDS * 1000) != 0)
		return;
	app_warn("%s gave no answer in %d seconds", peer_names[runner->peer].heading, PATIENCE_SECONDS);
	kill(runner->process, SIGKILL);
}

bool runner_finish(struct runner *runner)
{
	if (runner->process == 0)
		return true;
	kill(runner->process, SIGCONT);
	shutdown(runner->socket, SHUT_WR);
	await(runner);
	int status = 0;
	waitpid(runner->process, &status, 0);
	close(runner->socket);
	runner->process = 0;

	const char *name = peer_names[runner->peer].heading;
	if (WIFSIGNALED(status))
		app_warn("%s ended with a signal: %s", name, strsignal(WTERMSIG(status)));
	else if (status != 0)
		app_warn("%s ended with status %d", name, WEXITSTATUS(status));
	return status == 0;
}

enum verdict runner_ask(struct runner *runner, const struct work *work, double *value)
{
	if (runner->process == 0)
		start(runner);
	kill(runner->process, SIGCONT);
	send(runner->socket, work, sizeof *work, MSG_NOSIGNAL);
	await(runner);
	struct outcome outcome;
	if (recv(runner->socket, &outcome, sizeof outcome, 0) != sizeof outcome) {
		runner_finish(runner);
		return VERDICT_FAILED;
	}
	kill(runner->process, SIGSTOP);
	waitid(P_PID, (id_t)runner->process, &(siginfo_t){0}, WSTOPPED | WEXITED | WNOWAIT);

	runner->workers = outcome.workers;
	*value = outcome.value;
	return outcome.workers > 0 ? VERDICT_MEASURED : VERDICT_ABSENT;
}
