/* Turns a file's bytes into plain text. */
#ifndef NBODY_TEXT_H
#define NBODY_TEXT_H

#include <stdio.h>

/* Reads at most `limit` bytes, and returns them as a string to free: in UTF-8 if they were UTF-16, without
 * byte-order marks, and with ASCII's minus and space for Unicode's. Otherwise returns NULL and sets
 * `problem`. */
char *text_read(FILE *file, size_t limit, const char **problem);

#endif
