/* The lexical half of the table reader. */
#include "apps/nbody/fields.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 400 };

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

struct text trimmed(struct text text)
{
	while (text.length && is_blank(text.start[0])) {
		text.start++;
		text.length--;
	}
	while (text.length && is_blank(text.start[text.length - 1]))
		text.length--;
	return text;
}

static struct text unquoted(struct text text)
{
	text = trimmed(text);
	if (text.length >= 2 && (text.start[0] == '"' || text.start[0] == '\'') &&
	    text.start[text.length - 1] == text.start[0])
		return trimmed((struct text){text.start + 1, text.length - 2});
	return text;
}

/* The length of the field that starts the text. */
static size_t field_length(struct text text, char separator)
{
	bool quoted = false;
	size_t length = 0;
	for (; length < text.length; length++) {
		char c = text.start[length];
		quoted ^= c == '"';
		if (!quoted && (separator == ' ' ? is_blank(c) : c == separator))
			break;
	}
	return length;
}

void split_fields(struct text line, char separator, struct fields *fields)
{
	fields->count = 0;
	fields->too_many = false;
	for (size_t index = 0; line.length; index++) {
		if (separator == ' ')
			line = trimmed(line);
		size_t length = field_length(line, separator);
		struct text field = unquoted((struct text){line.start, length});
		if (index < MOST_FIELDS)
			fields->field[index] = field;
		if (field.length && index < MOST_FIELDS)
			fields->count = index + 1;
		else if (field.length)
			fields->too_many = true;
		length += length < line.length;
		line = (struct text){line.start + length, line.length - length};
	}
}

size_t count_numbers(const struct fields *fields)
{
	size_t numbers = 0;
	double value = 0;
	enum mark mark = NO_MARK;
	for (size_t i = 0; i < fields->count; i++)
		numbers += read_number(fields->field[i], &value, &mark);
	return numbers;
}

static size_t numbers_between(struct text line, char separator)
{
	struct fields fields;
	split_fields(line, separator, &fields);
	return count_numbers(&fields);
}

static bool has(struct text line, char separator)
{
	return field_length(line, separator) < line.length;
}

char separator_of(struct text line)
{
	if (has(line, ';') && numbers_between(line, ';') > 0)
		return ';';
	if (has(line, '|'))
		return '|';
	/* In "1,5 2,5 3,5" the commas are decimal, and in "1, 2, 3" they separate. */
	size_t by_blanks = numbers_between(line, ' ');
	if (has(line, ',') && numbers_between(line, ',') >= by_blanks)
		return ',';
	return has(trimmed(line), '\t') && numbers_between(line, '\t') >= by_blanks ? '\t' : ' ';
}

static enum mark mark_of(const char *number)
{
	const char *comma = strchr(number, ',');
	if (!comma)
		return strchr(number, '.') ? POINT : NO_MARK;
	const char *first = number + (number[0] == '-' || number[0] == '+');
	bool grouped = first[0] != '0' && comma > first && comma - first <= 3 && strlen(comma) == 4 &&
		       strspn(comma + 1, "0123456789") == 3;
	return grouped ? COMMA_OR_THOUSANDS : COMMA;
}

bool read_number(struct text field, double *value, enum mark *mark)
{
	char number[LONGEST_NUMBER + 1];
	if (field.length == 0 || field.length > LONGEST_NUMBER)
		return false;
	memcpy(number, field.start, field.length);
	number[field.length] = '\0';
	/* strtod would also take hexadecimal, and skip leading white space. */
	if (strpbrk(number, "xX") || isspace((unsigned char)number[0]))
		return false;
	*mark = mark_of(number);
	/* A decimal comma, and Fortran's exponent. */
	for (char *c = strpbrk(number, ",dD"); c; c = strpbrk(c, ",dD"))
		*c = *c == ',' ? '.' : 'e';
	char *end = NULL;
	*value = strtod(number, &end);
	return end == number + field.length;
}
