/* `orrery env`: points builds that look for StarPU at the tree in which Orrery stands in for it. */
#include "apps/common/options.h"
#include "apps/orrery/commands.h"
#include "apps/orrery/text.h"

#include <stdlib.h>

int command_env(int argc, char **argv)
{
	const struct app_command command = {
		.name = "orrery env",
		.summary = "Print the shell commands that make builds which look for StarPU find Orrery.",
		.options = (const struct app_option[]){{0}},
		.epilogue = "Use it as: eval \"$(orrery env)\"",
	};
	app_parse(&command, argc, argv);
	static const char *const paths[][2] = {{"PKG_CONFIG_PATH", "/lib/pkgconfig"},
					       {"LD_LIBRARY_PATH", "/lib"},
					       {"LIBRARY_PATH", "/lib"},
					       {"CMAKE_PREFIX_PATH", ""}};
	fputs("export STARPU_DIR=", stdout);
	write_shell_word(stdout, ORRERY_DROP_IN_DIR);
	puts(";");
	/* An empty item would stand for the current folder. */
	for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
		printf("export %s=\"$STARPU_DIR%s${%s:+:$%s}\";\n", paths[i][0], paths[i][1], paths[i][0],
		       paths[i][0]);
	return EXIT_SUCCESS;
}
