#include "drivers/choice.h"

#include <ctype.h>
#include <string.h>

enum verdict { MALFORMED = -1, UNMET, MET };

static char choice[SETTING_SIZE];

static char *trimmed(char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	for (size_t end = strlen(text); end && isspace((unsigned char)text[end - 1]); end--)
		text[end - 1] = '\0';
	return text;
}

static enum verdict judge_word(const char *word, enum starpu_worker_archtype api,
			       enum orrery_device_kind kind)
{
	const struct {
		const char *word;
		bool met;
	} words[] = {{"cuda", api == STARPU_CUDA_WORKER},
		     {"opencl", api == STARPU_OPENCL_WORKER},
		     {"cpu", kind == ORRERY_DEVICE_CPU},
		     {"gpu", kind == ORRERY_DEVICE_GPU},
		     {"accelerator", kind == ORRERY_DEVICE_ACCELERATOR}};
	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (!strcasecmp(word, words[i].word))
			return words[i].met ? MET : UNMET;
	return MALFORMED;
}

static enum verdict judge_term(char *term, enum starpu_worker_archtype api,
			       const struct orrery_device *device)
{
	const char *key = trimmed(strsep(&term, "="));
	if (!term)
		return judge_word(key, api, device->kind);
	const char *field = !strcasecmp(key, "vendor") ? device->vendor
			    : !strcasecmp(key, "name") ? device->name
						       : NULL;
	const char *wanted = trimmed(term);
	return !field || !*wanted ? MALFORMED : strcasestr(field, wanted) ? MET : UNMET;
}

/* Every term is read, so that a mistake shows whatever the devices are. */
static enum verdict judge(enum starpu_worker_archtype api, const struct orrery_device *device)
{
	char copy[SETTING_SIZE];
	bool any = false;
	for (char *rest = memcpy(copy, choice, sizeof copy); rest;) {
		bool all = true;
		for (char *terms = strsep(&rest, ","); terms;) {
			char *term = trimmed(strsep(&terms, ":"));
			bool negated = *term == '!';
			enum verdict verdict = judge_term(term + negated, api, device);
			if (verdict == MALFORMED)
				return MALFORMED;
			all &= (verdict == MET) != negated;
		}
		any |= all;
	}
	return any ? MET : UNMET;
}

int choice_set(const char *text, const char *source)
{
	bool fits = (size_t)snprintf(choice, sizeof choice, "%s", text ? text : "") < sizeof choice;
	if (!*trimmed(choice))
		*choice = '\0';
	if (fits && (!*choice || judge(STARPU_CPU_WORKER, &(struct orrery_device){0}) != MALFORMED))
		return 0;
	return refuse("%s is \"%.200s\"; it accepts cuda, opencl, gpu, accelerator, cpu, vendor=TEXT and "
		      "name=TEXT, with ! for not, : for and, and a comma for or",
		      source, choice);
}

const char *choice_text(void)
{
	return *choice ? choice : NULL;
}

bool choice_admits(enum starpu_worker_archtype api, const struct orrery_device *device)
{
	return !*choice || judge(api, device) == MET;
}
