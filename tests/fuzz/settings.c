/* libFuzzer's entry point for settings: any environment is refused, or gives values within their bounds. The
 * first byte picks a variable, the first line is its value, and the other lines are more of the environment.
 */
#include "base/settings.h"
#include "drivers/choice.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_VARIABLES = 8, MOST_ITEMS = 64 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool is_sound(enum setting_id id)
{
	const struct setting *setting = &settings[id];
	unsigned items[MOST_ITEMS];
	for (size_t i = setting->type == SETTING_LIST ? setting_list(id, 2, items, MOST_ITEMS) : 0; i-- > 0;)
		if (items[i] > setting->most)
			return false;
	double value = setting_real(id);
	return (!setting_text(id) || strlen(setting_text(id)) < SETTING_SIZE) &&
	       (value == setting->fallback || (value >= setting->least && value <= setting->most));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = NULL;
	if (!size ||
	    asprintf(&text, "%s=%.*s", settings[data[0] % SETTING_COUNT].name, (int)size - 1, data + 1) < 0)
		return 0;
	char *variables[MOST_VARIABLES + 1] = {NULL};
	char *rest = text;
	for (size_t i = 0; i < MOST_VARIABLES; i++)
		variables[i] = strsep(&rest, "\n");
	char **own = environ;
	environ = variables;
	int status = settings_load();
	environ = own;
	if (!choice_set(strchr(text, '=') + 1, "the choice"))
		choice_admits(STARPU_OPENCL_WORKER,
			      &(struct orrery_device){.name = "name", .vendor = "vendor"});
	free(text);
	for (enum setting_id id = 0; !status && id < SETTING_COUNT; id++)
		if (!is_sound(id))
			abort();
	return 0;
}
