/* A program's command line, described by one table, and its way of reporting errors. */
#ifndef APP_OPTIONS_H
#define APP_OPTIONS_H

#include <stdbool.h>

enum { APP_EXIT_USAGE = 2 };

/* One `--name`. Exactly one of the five targets is set; it holds the default until the line is parsed. */
struct app_option {
	const char *name;
	const char *value; /* what --help calls the argument, such as "N" */
	const char *help;

	bool *flag;
	long *integer;
	double *real;
	const char **text;
	int *choice; /* receives an index into `choices` */

	/* The inclusive range of a number. A default outside it means "not given", and --help omits it. */
	double min, max;
	const char *const *choices; /* ends with NULL */
};

struct app_command {
	const char *name;
	const char *summary;
	const struct app_option *options; /* ends with an entry that has no name */
	const char *operands;             /* such as "[FILE]"; NULL refuses operands */
	const char *epilogue;             /* printed after the options; may be NULL */
};

/* Fills the targets and returns the index in argv of the first operand. Answers --help and --version and
 * exits; exits with APP_EXIT_USAGE on a bad line. */
int app_parse(const struct app_command *command, int argc, char **argv);

/* Each prints "program: message" on standard error. app_fatal then exits with status 1, and app_usage_error
 * with APP_EXIT_USAGE. Any thread may call them. */
__attribute__((format(printf, 1, 2))) void app_warn(const char *format, ...);
__attribute__((format(printf, 1, 2), noreturn)) void app_fatal(const char *format, ...);
__attribute__((format(printf, 1, 2), noreturn)) void app_usage_error(const char *format, ...);

/* Fails if standard output could not be written, as on a full disk. Call it before returning from main. */
void app_flush_output(void);

#endif
