/* Reads bodies from a text table of mass, position and velocity. doc/nbody.md says what it accepts. */
#ifndef NBODY_TABLE_H
#define NBODY_TABLE_H

#include "apps/nbody/bodies.h"

#include <stdio.h>

enum { LARGEST_TABLE = 1 << 30, LONGEST_LINE = 1 << 16 }; /* bytes */

struct table_error {
	char message[320]; /* names the line, where there is one */
};

/* Reads the file to its end. Returns false, and no bodies, if it is bad or ambiguous. */
bool table_read(FILE *file, struct bodies *bodies, struct table_error *error);

#endif
