/* `orrery`: looks at the machine, the settings, the performance models and traces. */
#include "apps/common/options.h"
#include "apps/orrery/commands.h"

#include <errno.h>
#include <string.h>

static const struct {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{"machine", command_machine,
	 "show the cores, devices, links and workers, and why a device is not used"},
	{"settings", command_settings, "list every environment variable, with its meaning and its value"},
	{"models", command_models, "list, show, plot or clear the stored performance models"},
	{"trace", command_trace, "show where the time went in a run recorded with ORRERY_TRACE=FILE"},
	{"tune", command_tune, "run a program under several policies and settings, and rank them"},
	{"compile", command_compile, "compile the OpenCL programs inside a binary into the kernel cache"},
	{"env", command_env, "print the variables that make builds which look for StarPU find Orrery"},
};

enum { COMMANDS = sizeof commands / sizeof *commands };

void allow_short_output(int argc, char **argv)
{
	static char long_form[] = "--output";
	for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
		if (strcmp(argv[i], "-o") == 0)
			argv[i] = long_form;
}

FILE *open_output(const char *path)
{
	FILE *out = path ? fopen(path, "w") : stdout;
	if (!out)
		app_fatal("%s: %s", path, strerror(errno));
	return out;
}

void close_output(FILE *out, const char *path)
{
	bool failed = ferror(out);
	if (path && (fclose(out) != 0 || failed))
		app_fatal("%s: %s", path, strerror(errno));
}

int main(int argc, char **argv)
{
	char list[2048] = "Commands, each with its own --help:";
	for (size_t i = 0; i < COMMANDS; i++) {
		if (argc > 1 && strcmp(argv[1], commands[i].name) == 0) {
			int status = commands[i].run(argc - 1, argv + 1);
			app_flush_output();
			return status;
		}
		size_t used = strlen(list);
		snprintf(list + used, sizeof list - used, "\n  %-10s%s", commands[i].name,
			 commands[i].summary);
	}
	const struct app_command command = {
		.name = "orrery",
		.summary = "Look at what the Orrery runtime sees, and at what it did.",
		.options = (const struct app_option[]){{0}},
		.operands = "COMMAND [ARGUMENT]...",
		.epilogue = list,
	};
	if (app_parse(&command, argc > 1 ? 2 : argc, argv) < argc)
		app_usage_error("unknown command '%s'", argv[1]);
	app_usage_error("a command is missing");
}
