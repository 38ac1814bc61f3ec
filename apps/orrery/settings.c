/* `orrery settings`: the library's own table of environment variables, with the values that it would use. */
#include "base/settings.h"

#include "apps/common/options.h"
#include "apps/orrery/commands.h"
#include "apps/orrery/text.h"

#include <starpu_config.h>
#include <stdlib.h>

static bool is_number(const struct setting *setting)
{
	return setting->type == SETTING_INTEGER || setting->type == SETTING_REAL;
}

static void print_overrides(enum setting_id id)
{
	for (int device = 0; settings[id].per_device && device < STARPU_MAXCUDADEVS; device++) {
		char name[128];
		snprintf(name, sizeof name, settings[id].per_device, device);
		if (getenv(name))
			printf("%s = %ld\n", name, setting_for_device(id, device));
	}
}

static void print_setting(enum setting_id id)
{
	const struct setting *setting = &settings[id];
	if (setting_text(id))
		printf("%s = %s\n", setting->name, setting_text(id));
	else if (is_number(setting) && setting->fallback >= 0)
		printf("%s = %.15g (default)\n", setting->name, setting->fallback);
	else
		printf("%s is not set\n", setting->name);
	print_overrides(id);
	write_wrapped(stdout, "  ", setting->meaning);
}

static void print_row(const struct setting *setting)
{
	printf("| `%s`", setting->name);
	if (setting->per_device) {
		fputs(", `", stdout);
		printf(setting->per_device, 0);
		fputs("`, ...", stdout);
	}
	if (is_number(setting))
		printf(" | %.15g to %.15g | ", setting->least, setting->most);
	else
		printf(" | %s | ", setting->type == SETTING_LIST ? "list" : "text");
	if (is_number(setting) && setting->fallback >= 0)
		printf("%.15g ", setting->fallback);
	printf("| %s |\n", setting->meaning);
}

int command_settings(int argc, char **argv)
{
	bool changed = false;
	bool markdown = false;
	const struct app_command command = {
		.name = "orrery settings",
		.summary = "List the environment variables that Orrery reads, with their meanings and "
			   "present values.",
		.options =
			(const struct app_option[]){
				{"set", NULL, "list only those that are set", .flag = &changed},
				{"markdown", NULL, "print the table of the manual", .flag = &markdown},
				{0}},
	};
	app_parse(&command, argc, argv);
	if (!markdown && settings_load() != 0)
		return EXIT_FAILURE;
	if (markdown)
		puts("| Variable | Accepts | Default | Meaning |\n|---|---|---|---|");
	for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
		if (markdown)
			print_row(&settings[id]);
		else if (!changed || setting_text(id))
			print_setting(id);
		else
			print_overrides(id);
	}
	return EXIT_SUCCESS;
}
