/* Reading and checking the variables of the settings table. */
#include "base/settings.h"

#include "base/error.h"
#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <starpu_config.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_DEVICES = STARPU_MAXCUDADEVS, LONGEST_NAME = 64 };
#define BLANKS " \t\r\n"

static struct value {
	char *text;
	double number;
	double on_device[MOST_DEVICES];
} values[SETTING_COUNT];

bool parse_number(const char *text, double *number)
{
	locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	char *end = NULL;
	*number = strtod_l(text, &end, plain);
	freelocale(plain);
	return end != text && !end[strspn(end, BLANKS)] && isfinite(*number);
}

/* Reads one item or range and moves past it. An open range gives last = -1. */
static bool parse_range(const char **cursor, long *first, long *last)
{
	char *end = NULL;
	if (!isdigit((unsigned char)**cursor))
		return false;
	*first = *last = strtol(*cursor, &end, 10);
	if (*end == '-')
		*last = isdigit((unsigned char)*++end) ? strtol(end, &end, 10) : -1;
	*cursor = end + strspn(end, BLANKS ",");
	return *last == -1 || *last >= *first;
}

static int check_list(const struct setting *setting, const char *text)
{
	long first = 0;
	long last = 0;
	for (const char *cursor = text; *cursor;)
		if (!parse_range(&cursor, &first, &last) || (double)(last < 0 ? first : last) > setting->most)
			return refuse("%s is \"%s\"; it accepts numbers from 0 to %.0f and ranges, such as "
				      "\"0 2 4-6\"",
				      setting->name, text, setting->most);
	return 0;
}

static int read_number(const struct setting *setting, const char *name, double *number)
{
	const char *text = getenv(name);
	if (!text || !text[strspn(text, BLANKS)])
		return 0;
	bool whole = setting->type == SETTING_INTEGER;
	double parsed = 0;
	if (!parse_number(text, &parsed) || parsed < setting->least || parsed > setting->most ||
	    (whole && parsed != floor(parsed)))
		return refuse("%s is \"%.80s\"; it accepts a %s from %.0f to %.0f", name, text,
			      whole ? "whole number" : "number", setting->least, setting->most);
	*number = parsed;
	return 0;
}

static int read_text(const char *name, char **copy)
{
	const char *text = getenv(name);
	if (!text)
		return 0;
	text += strspn(text, BLANKS);
	size_t length = strlen(text);
	while (length && strchr(BLANKS, text[length - 1]))
		length--;
	if (length >= SETTING_SIZE)
		return refuse("%s is %zu characters long; it accepts %d at most", name, length,
			      SETTING_SIZE - 1);
	return !length || (*copy = strndup(text, length)) ? 0 : -ENOMEM;
}

static int load(const struct setting *setting, struct value *value)
{
	free(value->text);
	*value = (struct value){.number = setting->fallback};
	int status = read_text(setting->name, &value->text);
	if (status || setting->type == SETTING_TEXT)
		return status;
	if (setting->type == SETTING_LIST)
		return value->text ? check_list(setting, value->text) : 0;
	status = read_number(setting, setting->name, &value->number);
	for (int devid = 0; setting->per_device && devid < MOST_DEVICES && !status; devid++) {
		char name[LONGEST_NAME];
		snprintf(name, sizeof name, setting->per_device, devid);
		value->on_device[devid] = value->number;
		status = read_number(setting, name, &value->on_device[devid]);
	}
	return status;
}

/* Whether at most `slips` insertions, deletions, changes or swaps turn one name into the other. */
static bool within(const char *typed, const char *known, int slips)
{
	while (*typed && toupper((unsigned char)*typed) == *known)
		typed++, known++;
	if (!*typed && !*known)
		return true;
	if (slips-- == 0)
		return false;
	bool both = *typed && *known;
	return (*typed && within(typed + 1, known, slips)) || (*known && within(typed, known + 1, slips)) ||
	       (both && within(typed + 1, known + 1, slips)) ||
	       (both && typed[1] == known[0] && typed[0] == known[1] && within(typed + 2, known + 2, slips));
}

static bool is_known(const char *name)
{
	for (const struct setting *setting = settings; setting < settings + SETTING_COUNT; setting++) {
		size_t stem = setting->per_device ? strcspn(setting->per_device, "%") : 0;
		if (!strcmp(name, setting->name) ||
		    (stem && !strncmp(name, setting->per_device, stem) && isdigit((unsigned char)name[stem])))
			return true;
	}
	return false;
}

static const char *likely_meant(const char *name)
{
	int most_slips = strlen(name) > strlen("STARPU_NCUDA") ? 2 : 1;
	for (int slips = 0; slips <= most_slips; slips++)
		for (const struct setting *setting = settings; setting < settings + SETTING_COUNT; setting++)
			if (within(name, setting->name, slips))
				return setting->name;
	return NULL;
}

/* Each name is warned about once, however often the runtime starts. */
static void warn_of_misspellings(void)
{
	static char warned[1024];
	for (char **variable = environ; *variable; variable++) {
		char name[LONGEST_NAME];
		char word[LONGEST_NAME + 2];
		snprintf(name, sizeof name, "%.*s", (int)strcspn(*variable, "="), *variable);
		snprintf(word, sizeof word, " %s ", name);
		const char *meant = is_known(name) || strstr(warned, word) ? NULL : likely_meant(name);
		if (!meant)
			continue;
		warn("%s is not a setting; did you mean %s?", name, meant);
		strncat(warned, word, sizeof warned - 1 - strlen(warned));
	}
}

int settings_load(void)
{
	int status = 0;
	for (size_t id = 0; id < SETTING_COUNT; id++) {
		int result = load(&settings[id], &values[id]);
		status = status ? status : result;
	}
	warn_of_misspellings();
	return status;
}

const char *setting_text(enum setting_id id)
{
	return values[id].text;
}

long setting_integer(enum setting_id id)
{
	return (long)values[id].number;
}

double setting_real(enum setting_id id)
{
	return values[id].number;
}

long setting_for_device(enum setting_id id, int devid)
{
	return (long)(devid < MOST_DEVICES ? values[id].on_device[devid] : values[id].number);
}

size_t setting_list(enum setting_id id, unsigned end, unsigned *items, size_t size)
{
	size_t count = 0;
	long first = 0;
	long last = 0;
	for (const char *cursor = values[id].text; cursor && parse_range(&cursor, &first, &last);)
		for (long item = first; item <= (last < 0 ? (long)end - 1 : last) && count < size; item++)
			items[count++] = (unsigned)item;
	return count;
}
