/* Recognises the usual names for mass, position and velocity. */
#include "apps/nbody/columns.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

const char *const column_names[COLUMNS] = {"mass", "x", "y", "z", "vx", "vy", "vz"};

static const char *const spellings[COLUMNS] = {
	" m mass masses ",
	" x rx posx xpos positionx xposition ",
	" y ry posy ypos positiony yposition ",
	" z rz posz zpos positionz zposition ",
	" vx u velx xvel velocityx xvelocity xdot ",
	" vy v vely yvel velocityy yvelocity ydot ",
	" vz w velz zvel velocityz zvelocity zdot ",
};

static bool opens_unit(char c)
{
	return c == '(' || c == '[';
}

/* Case, punctuation and a unit in brackets make no difference. Returns COLUMNS for any other name. */
static size_t column_named(struct text field)
{
	char word[32] = " ";
	size_t length = 1;
	for (size_t i = 0; i < field.length && !opens_unit(field.start[i]) && length + 2 < sizeof word; i++)
		if (isalnum((unsigned char)field.start[i]))
			word[length++] = (char)tolower((unsigned char)field.start[i]);
	word[length] = ' ';
	size_t column = 0;
	while (column < COLUMNS && !strstr(spellings[column], word))
		column++;
	return column;
}

static size_t match(struct text line, char separator, struct columns *columns)
{
	struct fields fields;
	split_fields(line, separator, &fields);
	*columns =
		(struct columns){.field_of = {UNNAMED, UNNAMED, UNNAMED, UNNAMED, UNNAMED, UNNAMED, UNNAMED}};
	size_t named = 0;
	for (size_t i = 0; i < fields.count; i++) {
		/* Between blanks, the unit in "x (pc)" is not a column. */
		if (separator == ' ' && fields.field[i].length && opens_unit(fields.field[i].start[0]))
			continue;
		size_t column = column_named(fields.field[i]);
		if (column < COLUMNS && columns->field_of[column] != UNNAMED) {
			columns->repeated = column_names[column];
		} else if (column < COLUMNS) {
			columns->field_of[column] = columns->fields;
			named++;
		}
		columns->fields++;
	}
	return named;
}

size_t columns_from_header(struct text line, struct columns *columns)
{
	/* As in "columns: m x y z vx vy vz". */
	const char *colon = memchr(line.start, ':', line.length);
	if (colon && strcspn(line.start, ",;\t\r\n") > (size_t)(colon - line.start))
		line = (struct text){colon + 1, line.length - (size_t)(colon + 1 - line.start)};
	size_t best = match(line, ',', columns);
	for (const char *separator = ";|\t "; *separator; separator++) {
		struct columns other;
		size_t named = match(line, *separator, &other);
		if (named > best) {
			best = named;
			*columns = other;
		}
	}
	return best;
}

struct columns columns_standard(size_t skipped)
{
	struct columns columns = {.fields = skipped + COLUMNS};
	for (size_t column = 0; column < COLUMNS; column++)
		columns.field_of[column] = skipped + column;
	return columns;
}

bool columns_complete(struct columns *columns, size_t skipped)
{
	struct columns standard = columns_standard(skipped);
	if (columns->fields != standard.fields)
		return false;
	for (size_t column = 0; column < COLUMNS; column++)
		if (columns->field_of[column] != UNNAMED &&
		    columns->field_of[column] != standard.field_of[column])
			return false;
	*columns = standard;
	return true;
}

const char *columns_missing(const struct columns *columns)
{
	size_t column = 0;
	while (column + 1 < COLUMNS && columns->field_of[column] != UNNAMED)
		column++;
	return column_names[column];
}

size_t columns_needed(const struct columns *columns)
{
	size_t last = 0;
	for (size_t column = 0; column < COLUMNS; column++)
		if (columns->field_of[column] > last)
			last = columns->field_of[column];
	return last + 1;
}
