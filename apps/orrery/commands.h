/* The subcommands of `orrery`. Each gets the command line from its own name on, and returns the exit status.
 */
#ifndef ORRERY_COMMANDS_H
#define ORRERY_COMMANDS_H

#include <stdio.h>

int command_machine(int argc, char **argv);
int command_settings(int argc, char **argv);
int command_models(int argc, char **argv);
int command_trace(int argc, char **argv);
int command_tune(int argc, char **argv);
int command_env(int argc, char **argv);
int command_compile(int argc, char **argv);

/* Lets -o stand for --output. */
void allow_short_output(int argc, char **argv);
/* A file, or standard output for NULL. Both end the program if they fail. */
FILE *open_output(const char *path);
void close_output(FILE *out, const char *path);

#endif
