/* The table reader. Whatever precedes the first row of numbers is a title, a comment or a header; after that
 * row, every line must be a body, a comment, or blank. */
#include "apps/nbody/table.h"

#include "apps/nbody/columns.h"
#include "apps/nbody/text.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PREAMBLE_LINES = 32, SHOWN = 40 };

struct line {
	struct text text;
	size_t number;
	bool comment;
};

struct reader {
	struct table_error *error;
	size_t line; /* being read */
	bool ended;  /* with a line break */

	/* The last lines before the first row, one of which may be a header. */
	struct line preamble[MOST_PREAMBLE_LINES];
	size_t preamble_count;
	bool header_seen;

	char separator; /* 0 until the first row */
	struct columns columns;
	struct text header;

	size_t first_with[COMMA_OR_THOUSANDS + 1]; /* the line where each decimal mark was first used */
	size_t fewest_digits, most_digits;         /* in the last field of a row */

	struct bodies bodies;
	size_t capacity;
};

__attribute__((format(printf, 3, 4))) static bool refuse(struct reader *reader, size_t line,
							 const char *format, ...)
{
	char *message = reader->error->message;
	int length = snprintf(message, sizeof reader->error->message, "line %zu: ", line);
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(message + length, sizeof reader->error->message - (size_t)length, format, arguments);
	va_end(arguments);
	for (char *c = message; *c; c++)
		if (iscntrl((unsigned char)*c))
			*c = '?';
	return false;
}

static int shown(struct text text)
{
	return text.length < SHOWN ? (int)text.length : SHOWN;
}

/* A damaged first row must be refused as a row, and not skipped as a title. */
static bool looks_like_row(const struct reader *reader, struct text line)
{
	struct fields fields;
	split_fields(line, separator_of(line), &fields);
	size_t filled = 0;
	for (size_t i = 0; i < fields.count; i++)
		filled += fields.field[i].length > 0;
	size_t numbers = count_numbers(&fields);
	bool opens_with_number = !isalpha((unsigned char)trimmed(line).start[0]);
	if (reader->header_seen)
		return numbers > 0;
	return numbers >= COLUMNS - 1 || (2 * numbers > filled && (opens_with_number || numbers >= 4));
}

static void remember(struct reader *reader, struct text text, bool comment)
{
	if (reader->preamble_count == MOST_PREAMBLE_LINES)
		memmove(reader->preamble, reader->preamble + 1,
			--reader->preamble_count * sizeof *reader->preamble);
	reader->preamble[reader->preamble_count++] = (struct line){text, reader->line, comment};
	struct columns columns;
	if (!comment && columns_from_header(text, &columns) == COLUMNS)
		reader->header_seen = true;
}

/* The nearest line above that names columns is the header. Without one, they are in the standard order. */
static bool find_columns(struct reader *reader, const struct fields *row)
{
	size_t first = 0;
	while (first + COLUMNS < row->count && row->field[first].length == 0)
		first++;
	for (size_t i = reader->preamble_count; i-- > 0;) {
		const struct line *line = &reader->preamble[i];
		struct columns *columns = &reader->columns;
		size_t named = columns_from_header(line->text, columns);
		bool fits = columns->fields == row->count;
		if (named < 3 || (line->comment && !fits && named < COLUMNS))
			continue;
		reader->header = line->text;
		if (columns->repeated)
			return refuse(reader, line->number, "the header names '%s' twice", columns->repeated);
		if (named == COLUMNS || columns_complete(columns, first))
			return true;
		return refuse(reader, line->number,
			      "the header names no '%s' column; it needs m x y z vx vy vz",
			      columns_missing(columns));
	}
	reader->columns = columns_standard(first);
	return true;
}

/* Only the last line can be cut, and then it has no line break. A cut number is still a number, so the only
 * sign is that it has fewer digits than the same column has everywhere else. */
static bool check_whole(struct reader *reader, struct text last)
{
	size_t digits = 0;
	for (size_t i = 0; i < last.length; i++)
		digits += isdigit((unsigned char)last.start[i]) != 0;
	size_t slack = reader->bodies.count > 1 && reader->fewest_digits == reader->most_digits ? 0 : 2;
	if (!reader->ended && reader->bodies.count > 0 && reader->fewest_digits >= 4 &&
	    digits + slack < reader->fewest_digits)
		return refuse(
			reader, reader->line,
			"the file seems cut off inside '%.*s'; if it is whole, end it with a line break",
			shown(last), last.start);
	if (reader->bodies.count == 0 || digits < reader->fewest_digits)
		reader->fewest_digits = digits;
	if (digits > reader->most_digits)
		reader->most_digits = digits;
	return true;
}

static bool read_value(struct reader *reader, const struct fields *row, size_t column, double *value)
{
	struct text field = row->field[reader->columns.field_of[column]];
	const char *name = column_names[column];
	enum mark mark = NO_MARK;
	if (field.length == 0)
		return refuse(reader, reader->line, "%s is empty", name);
	if (!read_number(field, value, &mark))
		return refuse(reader, reader->line, "%s is '%.*s', which is not a number%s", name,
			      shown(field), field.start, reader->ended ? "" : "; the file may be cut off");
	if (!isfinite(*value))
		return refuse(reader, reader->line, "%s is '%.*s', which is %s", name, shown(field),
			      field.start, isnan(*value) ? "NaN" : "infinite");
	if (!reader->first_with[mark])
		reader->first_with[mark] = reader->line;
	return true;
}

static bool add_body(struct reader *reader, const struct nbody_body *body)
{
	struct bodies *bodies = &reader->bodies;
	if (bodies->count == MOST_BODIES)
		return refuse(reader, reader->line, "more than %d bodies", MOST_BODIES);
	if (bodies->count == reader->capacity) {
		reader->capacity += reader->capacity / 2 + 16;
		struct bodies grown = bodies_allocate(reader->capacity);
		if (bodies->count)
			memcpy(grown.body, bodies->body, bodies->count * sizeof *body);
		free(bodies->body);
		bodies->body = grown.body;
	}
	bodies->body[bodies->count++] = *body;
	return true;
}

static bool read_row(struct reader *reader, const struct fields *row)
{
	const struct columns *columns = &reader->columns;
	bool short_row = row->count < (reader->separator == ' ' ? columns->fields : columns_needed(columns));
	if (count_numbers(row) == 0)
		return refuse(reader, reader->line, "text among the bodies; start a comment with #");
	if (short_row)
		return refuse(reader, reader->line, "the row is short: %zu of %zu values%s", row->count,
			      columns->fields, reader->ended ? "" : "; the file may be cut off");
	if (row->count > columns->fields || row->too_many)
		return refuse(reader, reader->line, "the row has %zu values, not %zu%s", row->count,
			      columns->fields,
			      reader->header.start
				      ? ""
				      : "; to have other columns, name m x y z vx vy vz in a header");
	double value[COLUMNS];
	for (size_t column = 0; column < COLUMNS; column++)
		if (!read_value(reader, row, column, &value[column]))
			return false;
	struct nbody_body body = {.mass = value[0],
				  .position = {value[1], value[2], value[3]},
				  .velocity = {value[4], value[5], value[6]}};
	if (body_fault(&body))
		return refuse(reader, reader->line, "%s", body_fault(&body));
	return check_whole(reader, row->field[columns_needed(columns) - 1]) && add_body(reader, &body);
}

/* What spreadsheets and C libraries write for a failed value opens no comment, or its row would vanish. */
static bool is_failed_value(const char *text)
{
	static const char *const failures[] = {"#DIV/0!", "#N/A",    "#NAME?",  "#NULL!", "#NUM!",
					       "#REF!",   "#VALUE!", "#SPILL!", "#CALC!", "#ERROR!",
					       "#INF",    "#IND",    "#QNAN"};
	for (size_t i = 0; i < sizeof failures / sizeof *failures; i++)
		if (strncmp(text, failures[i], strlen(failures[i])) == 0 &&
		    !isalpha((unsigned char)text[strlen(failures[i])]))
			return true;
	return false;
}

/* Parts the line into what comes before a comment, and the comment's text. */
static struct text cut_comment(struct text *line)
{
	struct text lead = trimmed(*line);
	const char *start = NULL;
	bool quoted = false;
	if (lead.length && (strchr("%!`", lead.start[0]) || strncmp(lead.start, "\"# ", 3) == 0))
		start = lead.start;
	for (size_t i = 0; !start && i < line->length; i++) {
		const char *c = &line->start[i];
		quoted ^= *c == '"';
		if (!quoted && ((*c == '#' && !is_failed_value(c)) || strncmp(c, "//", 2) == 0))
			start = c;
	}
	if (!start)
		return (struct text){0};
	const char *end = line->start + line->length;
	line->length = (size_t)(start - line->start);
	while (start < end && strchr("#%!/", *start))
		start++;
	return (struct text){start, (size_t)(end - start)};
}

static bool read_line(struct reader *reader, struct text line)
{
	if (line.length > LONGEST_LINE)
		return refuse(reader, reader->line, "longer than %d bytes", LONGEST_LINE);
	struct text comment = cut_comment(&line);
	bool empty = strspn(line.start, " \t,;|\"") >= line.length;
	if (empty && comment.length && !reader->separator)
		remember(reader, comment, true);
	if (empty)
		return true;
	if (!reader->separator && !looks_like_row(reader, line)) {
		remember(reader, line, false);
		return true;
	}
	/* Tables joined end to end repeat their header. */
	if (reader->header.start && line.length == reader->header.length &&
	    memcmp(line.start, reader->header.start, line.length) == 0)
		return true;
	reader->ended |= comment.start != NULL;
	bool first = !reader->separator;
	if (first)
		reader->separator = separator_of(line);
	struct fields row;
	split_fields(line, reader->separator, &row);
	/* Someone who adds a row by hand may not keep to the separator. */
	if (!first && row.count == 1)
		split_fields(line, separator_of(line), &row);
	return (!first || find_columns(reader, &row)) && read_row(reader, &row);
}

static bool check_marks(struct reader *reader)
{
	const size_t *first = reader->first_with;
	size_t comma = first[COMMA] ? first[COMMA] : first[COMMA_OR_THOUSANDS];
	if (comma && first[POINT])
		return refuse(reader, comma,
			      "a number has a comma, but line %zu has a decimal point; "
			      "use one decimal mark, and no thousands separator",
			      first[POINT]);
	if (comma && !first[COMMA])
		return refuse(reader, comma,
			      "the comma in a number may be decimal or mark thousands; use a decimal point");
	return true;
}

static bool read_lines(struct reader *reader, const char *text)
{
	while (*text) {
		size_t length = strcspn(text, "\r\n");
		reader->line++;
		reader->ended = text[length] != '\0';
		if (!read_line(reader, (struct text){text, length}))
			return false;
		text += length;
		text += strncmp(text, "\r\n", 2) == 0 ? 2 : *text != '\0';
	}
	if (reader->bodies.count == 0)
		return refuse(reader, reader->line + !reader->line,
			      "the file ends with no bodies; each needs a row of m x y z vx vy vz");
	return check_marks(reader);
}

bool table_read(FILE *file, struct bodies *bodies, struct table_error *error)
{
	const char *problem = NULL;
	char *text = text_read(file, LARGEST_TABLE, &problem);
	if (!text) {
		snprintf(error->message, sizeof error->message, "%s", problem);
		return false;
	}
	struct reader reader = {.error = error};
	bool good = read_lines(&reader, text);
	free(text);
	if (!good)
		bodies_free(&reader.bodies);
	*bodies = reader.bodies;
	return good;
}
