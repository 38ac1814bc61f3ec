/* The files that the runtime keeps between runs. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <stdbool.h>
#include <stdio.h>

/* Writes the path of a folder in .orrery, in STARPU_HOME or HOME. Returns false if there is no home. */
bool file_in_home(char *path, size_t size, const char *folder);

/* Appends a slash, any text made safe as a file name, and a suffix. Text that would be too long for a name is
 * cut, and ends in its hash. Returns false if the path has no room. */
bool file_append_name(char *path, size_t size, const char *text, const char *suffix);

/* Makes the file's folders, and replaces the file whole or not at all. Returns 0 or a negative errno value.
 */
int file_replace(const char *path, void (*write)(FILE *stream, void *arg), void *arg);

#endif
