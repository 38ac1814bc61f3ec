/* Finding OpenCL source, and building it for every device. */
#include "api/check.h"
#include "drivers/opencl/program.h"
#include <libgen.h>
#include <limits.h>
#include <orrery_opencl.h>
#include <starpu_opencl.h>
#include <string.h>

int starpu_opencl_load_opencl_from_string(const char *source, struct starpu_opencl_program *program,
					  const char *options)
{
	*program = (struct starpu_opencl_program){0};
	if (check_running(__func__))
		return EXIT_FAILURE;
	int status = 0;
	for (unsigned node = 1; node < node_count; node++) {
		const struct device *device = nodes[node].device;
		if (device->driver == &opencl_driver &&
		    !(program->programs[device->devid] = program_compile(device, source, options)))
			status = EXIT_FAILURE;
	}
	return status;
}

int orrery_program_build(const char *program, const struct orrery_constant *constants)
{
	int status = program ? check_running(__func__) : refuse("orrery_program_build: the program is null");
	for (unsigned node = 1; node < machine.node_count && (!status || status == -ENOEXEC); node++) {
		if (nodes[node].device->driver != &opencl_driver)
			continue;
		const struct program *built = program_get(nodes[node].device, program, constants);
		status = !built ? -EINVAL : built->program ? status : -ENOEXEC;
	}
	return status;
}

/* Returns the text and writes the path, or returns null after a message. */
static char *read_source(const char *file, char path[static PATH_MAX], const char *call)
{
	const char *folder = setting_text(SETTING_OPENCL_PROGRAM_DIR);
	snprintf(path, PATH_MAX, "%s", file);
	FILE *stream = fopen(path, "re");
	if (!stream && folder && snprintf(path, PATH_MAX, "%s/%s", folder, file) < PATH_MAX)
		stream = fopen(path, "re");
	char *text = NULL;
	size_t size = 0;
	errno = stream ? ENODATA : errno;
	if (!stream || getdelim(&text, &size, '\0', stream) < 0) {
		report("%s: cannot read %s, here or in STARPU_OPENCL_PROGRAM_DIR: %s", call, file,
		       strerror(errno));
		free(text);
		text = NULL;
	}
	if (stream)
		fclose(stream);
	return text;
}

/* The file's own folder is searched for what it includes. */
int starpu_opencl_load_opencl_from_file(const char *file, struct starpu_opencl_program *program,
					const char *options)
{
	*program = (struct starpu_opencl_program){0};
	if (!machine_nodes_where(kind_mask(STARPU_OPENCL_WORKER)))
		return check_running(__func__) ? EXIT_FAILURE : 0;
	char path[PATH_MAX];
	char *source = read_source(file, path, __func__);
	const char *folder = dirname(path);
	const char *quote = strchr(folder, ' ') ? "\"" : "";
	char *all_options = NULL;
	if (!source ||
	    asprintf(&all_options, "%s -I %s%s%s", options ? options : "", quote, folder, quote) < 0) {
		free(source);
		return EXIT_FAILURE;
	}
	int status = starpu_opencl_load_opencl_from_string(source, program, all_options);
	free(all_options);
	free(source);
	return status;
}

int starpu_opencl_unload_opencl(struct starpu_opencl_program *program)
{
	for (unsigned devid = 0; devid < STARPU_MAXOPENCLDEVS; devid++)
		if (program->programs[devid])
			clReleaseProgram(program->programs[devid]);
	*program = (struct starpu_opencl_program){0};
	return 0;
}

void starpu_opencl_load_program_source_malloc(const char *file, char **found_file, char **found_folder,
					      char **source)
{
	char path[PATH_MAX];
	if (!(*source = read_source(file, path, __func__)))
		die();
	*found_file = or_die(strdup(path));
	*found_folder = or_die(strdup(dirname(path)));
}

void starpu_opencl_load_program_source(const char *file, char *found_file, char *found_folder, char *source)
{
	char *texts[3];
	char *targets[] = {found_file, found_folder, source};
	starpu_opencl_load_program_source_malloc(file, &texts[0], &texts[1], &texts[2]);
	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		memcpy(targets[i], texts[i], strlen(texts[i]) + 1);
		free(texts[i]);
	}
}
