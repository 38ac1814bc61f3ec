/* `orrery trace`: reads the traces of a run and writes the view that the output's extension asks for. */
#include "apps/common/memory.h"
#include "apps/common/options.h"
#include "apps/orrery/commands.h"
#include "apps/orrery/views.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

typedef void view_t(const struct run *run, FILE *out);

static view_t *view_for(const char *path)
{
	static const struct {
		const char *extension;
		view_t *write;
	} views[] = {{".html", write_report}, {".json", write_perfetto}, {".paje", write_paje},
		     {".dot", run_write_dot}, {".csv", write_csv},       {".txt", write_summary}};
	const char *extension = strrchr(path, '.');
	for (size_t i = 0; extension && i < sizeof views / sizeof *views; i++)
		if (strcasecmp(extension, views[i].extension) == 0)
			return views[i].write;
	app_usage_error("'%s' must end in .html, .json, .paje, .dot, .csv or .txt", path);
}

static bool is_same_file(int fd, const char *path)
{
	struct stat a;
	struct stat b;
	return path && fstat(fd, &a) == 0 && stat(path, &b) == 0 && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

static struct run *read_run(char **paths, size_t count, const char *output)
{
	/* A run may have more ranks than the usual soft limit on open files. */
	struct rlimit files;
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);

	int *fds = app_calloc(count, sizeof *fds);
	for (size_t i = 0; i < count; i++) {
		fds[i] = open(paths[i], O_RDONLY | O_NONBLOCK);
		if (fds[i] < 0)
			app_fatal("%s: %s", paths[i], strerror(errno));
		if (is_same_file(fds[i], output))
			app_fatal("%s: the output would replace the trace itself", output);
	}
	struct run_error error;
	struct run *run = run_read(&(struct run_source){.fds = fds, .count = count}, &error);
	if (!run && error.file < count)
		app_fatal("%s: %s", paths[error.file], error.reason);
	if (!run)
		app_fatal("%s", error.reason);
	for (size_t i = 0; i < count; i++) {
		const struct run_rank *rank = (const struct run_rank *)run->ranks.items + i;
		if (output && (rank->damaged || rank->state != TRACE_FINISHED))
			app_warn("%s is incomplete; using the part that was written", paths[i]);
		close(fds[i]);
	}
	free(fds);
	return run;
}

int command_trace(int argc, char **argv)
{
	const char *output = NULL;
	const struct app_command command = {
		.name = "orrery trace",
		.summary = "Show where the time went in a run recorded with ORRERY_TRACE=FILE. Give one FILE "
			   "a rank.",
		.options =
			(const struct app_option[]){
				{"output", "OUT", "write OUT, not a summary; -o for short", .text = &output},
				{0}},
		.operands = "FILE...",
		.epilogue = "OUT's extension chooses the format:\n"
			    "  .html   a report that opens in a browser, offline\n"
			    "  .json   a timeline for Perfetto\n"
			    "  .paje   a timeline for ViTE\n"
			    "  .dot    the graph of tasks, for Graphviz\n"
			    "  .csv    a table of the tasks\n"
			    "  .txt    the summary",
	};
	allow_short_output(argc, argv);
	int first = app_parse(&command, argc, argv);
	if (first == argc)
		app_usage_error("a trace file is missing");
	view_t *view = output ? view_for(output) : write_summary;
	struct run *run = read_run(argv + first, (size_t)(argc - first), output);
	FILE *out = open_output(output);
	view(run, out);
	close_output(out, output);
	run_free(run);
	return EXIT_SUCCESS;
}
