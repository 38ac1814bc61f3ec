/* Splits a line of a table into fields, and reads numbers as people write them. */
#ifndef NBODY_FIELDS_H
#define NBODY_FIELDS_H

#include <stdbool.h>
#include <stddef.h>

enum { MOST_FIELDS = 256 };

/* A stretch of text that does not end with a zero byte. */
struct text {
	const char *start;
	size_t length;
};

struct fields {
	struct text field[MOST_FIELDS]; /* without blanks or quotes around them */
	size_t count;                   /* less any empty ones at the end */
	bool too_many;
};

/* What a number uses for a decimal mark. */
enum mark {
	NO_MARK,
	POINT,
	COMMA,
	COMMA_OR_THOUSANDS, /* as in 1,234 */
};

/* What separates the fields of a row of numbers: ';', '|', '\t', ',', or ' ' for any run of blanks. */
char separator_of(struct text line);

void split_fields(struct text line, char separator, struct fields *fields);

/* Reads a decimal number, NaN or infinity; false if the field is anything else. */
bool read_number(struct text field, double *value, enum mark *mark);

size_t count_numbers(const struct fields *fields);

struct text trimmed(struct text text);

#endif
