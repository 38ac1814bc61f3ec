/* Runs a program once, out of sight, and times it. */
#ifndef ORRERY_LAUNCH_H
#define ORRERY_LAUNCH_H

struct outcome {
	double seconds;
	char failure[48]; /* empty if it exited with status 0 */
	int interruption; /* the signal that asked this process to stop meanwhile, or 0 */
};

/* `settings` is NAME=VALUE words, ending with NULL. The program reads nothing, and writes to `output`. It is
 * killed, with the processes that it started, after `limit` seconds or on an interruption. */
struct outcome launch(char **argv, const char *const *settings, int output, double limit);

#endif
