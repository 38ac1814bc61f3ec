/* Finds a body's seven values among the columns that a table's header names. */
#ifndef NBODY_COLUMNS_H
#define NBODY_COLUMNS_H

#include "apps/nbody/fields.h"

enum { COLUMNS = 7, UNNAMED = MOST_FIELDS };

extern const char *const column_names[COLUMNS];

struct columns {
	size_t field_of[COLUMNS]; /* or UNNAMED */
	size_t fields;            /* in a whole row */
	const char *repeated;     /* a column that two fields claim, or NULL */
};

/* m x y z vx vy vz, after `skipped` empty fields. */
struct columns columns_standard(size_t skipped);

/* Returns how many of the seven the line names. */
size_t columns_from_header(struct text line, struct columns *columns);

/* If what the header does name agrees with columns_standard, takes the rest from there. */
bool columns_complete(struct columns *columns, size_t skipped);

/* The name of a column that has no field. */
const char *columns_missing(const struct columns *columns);

/* The fields that a row must have to hold all seven. */
size_t columns_needed(const struct columns *columns);

#endif
