/* What tests need of the process: failing from any thread, waiting with a limit, child processes and scratch
 * folders. */
#ifndef TESTS_PROCESS_H
#define TESTS_PROCESS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The exit status that `make check` reports as a skip. */
enum { EXIT_SKIP = 77 };

/* Prints a message and ends the process. Unlike Check's assertions it works on any thread and costs nothing.
 */
#define require(condition, ...) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, __VA_ARGS__))
_Noreturn void fail_at(const char *file, int line, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

void sleep_ms(unsigned milliseconds);

/* Polls until `*counter` is at least `target`, with no call into the runtime. Fails after many seconds. */
void await(const atomic_int *counter, int target);

/* A callback that adds one to the atomic_int that `counter` points to. */
void count_up(void *counter);

/* A callback that waits until the atomic_int that `gate` points to is not zero. */
void await_one(void *gate);

/* Sets variables from a list such as "A=1;B=two words". */
void set_variables(const char *settings);
void unset_variables(const char *settings);

/* Like fork, but the child ends when its parent does. */
pid_t start_child(void);

/* Waits for any child. Returns its exit status, or 128 plus the signal that ended it. */
int wait_for_child(void);

struct outcome {
	int status;          /* As wait_for_child returns it. */
	char messages[8192]; /* The start of stdout and stderr, together. */
};

/* Runs `body` in a child process, which exits with what it returns. The runtime must not be running. */
struct outcome run_apart(int (*body)(const void *argument), const void *argument);

unsigned count_occurrences(const char *text, const char *word);

/* Makes an empty folder and returns its path, which remove_folder frees. */
char *make_scratch_folder(void);
void remove_folder(char *path);

/* The memory that this process holds now, in bytes. */
size_t resident_bytes(void);

#endif
