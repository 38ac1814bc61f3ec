/* Failing, waiting, child processes and scratch folders. */
#include "process.h"

#include <ftw.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_MS = 20000, OPEN_FOLDERS = 8 };

void fail_at(const char *file, int line, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	fprintf(stderr, "%s:%d: ", file, line);
	vfprintf(stderr, format, arguments);
	fputc('\n', stderr);
	va_end(arguments);
	abort();
}

void sleep_ms(unsigned milliseconds)
{
	struct timespec delay = {.tv_sec = milliseconds / 1000, .tv_nsec = milliseconds % 1000 * 1000000L};
	nanosleep(&delay, NULL);
}

void await(const atomic_int *counter, int target)
{
	for (unsigned waited = 0; *counter < target; waited++) {
		require(waited < PATIENCE_MS, "a count stays at %d and never reaches %d", *counter, target);
		sleep_ms(1);
	}
}

void count_up(void *counter)
{
	atomic_fetch_add((atomic_int *)counter, 1);
}

void await_one(void *gate)
{
	await(gate, 1);
}

static void change_variables(const char *settings, bool set)
{
	for (char *rest = strdupa(settings); rest && *rest;) {
		char *value = strsep(&rest, ";");
		const char *name = strsep(&value, "=");
		require(value && (set ? setenv(name, value, 1) : unsetenv(name)) == 0, "cannot set %s", name);
	}
}

void set_variables(const char *settings)
{
	change_variables(settings, true);
}

void unset_variables(const char *settings)
{
	change_variables(settings, false);
}

pid_t start_child(void)
{
	fflush(NULL);
	pid_t child = fork();
	require(child >= 0, "cannot fork");
	if (child == 0)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	return child;
}

int wait_for_child(void)
{
	int status = 0;
	require(wait(&status) > 0, "lost a child process");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

struct outcome run_apart(int (*body)(const void *argument), const void *argument)
{
	FILE *log = tmpfile();
	require(log, "cannot make a temporary file");
	if (start_child() == 0) {
		dup2(fileno(log), STDOUT_FILENO);
		dup2(fileno(log), STDERR_FILENO);
		exit(body(argument));
	}
	struct outcome outcome = {.status = wait_for_child()};
	require(pread(fileno(log), outcome.messages, sizeof outcome.messages - 1, 0) >= 0,
		"cannot read a log");
	fclose(log);
	return outcome;
}

unsigned count_occurrences(const char *text, const char *word)
{
	unsigned count = 0;
	for (const char *at = strstr(text, word); at; at = strstr(at + 1, word))
		count++;
	return count;
}

char *make_scratch_folder(void)
{
	const char *parent = getenv("TMPDIR");
	char *path = NULL;
	require(asprintf(&path, "%s/orrery-test-XXXXXX", parent ? parent : "/tmp") > 0 && mkdtemp(path),
		"cannot make a scratch folder");
	return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
	(void)status;
	(void)type;
	(void)position;
	return remove(path);
}

void remove_folder(char *path)
{
	require(nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0, "cannot remove %s", path);
	free(path);
}

size_t resident_bytes(void)
{
	char line[128];
	FILE *file = fopen("/proc/self/statm", "r");
	require(file && fgets(line, sizeof line, file), "cannot read /proc/self/statm");
	fclose(file);
	const char *second_field = strchr(line, ' ');
	require(second_field, "cannot read /proc/self/statm");
	return strtoul(second_field, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}
