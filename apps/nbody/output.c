/* Names a run so that it harms no other, and writes its files and its log. */
#include "apps/nbody/output.h"

#include "apps/common/options.h"
#include "apps/common/ranks.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define SNAPSHOT_FOLDER "dat"
#define LOG_FOLDER "log"

static void make_folder(const char *path)
{
	if (mkdir(path, 0777) != 0 && errno != EEXIST)
		app_fatal("cannot make the folder %s: %s", path, strerror(errno));
}

/* The number of the run's snapshot that `file` is part of, or -1. */
static long snapshot_number(const char *file, const char *name)
{
	size_t length = strlen(name);
	if (strncmp(file, name, length) != 0 || strncmp(file + length, "_snp", 4) != 0 ||
	    !isdigit((unsigned char)file[length + 4]))
		return -1;
	char *extension = NULL;
	long number = strtol(file + length + 4, &extension, 10);
	return strcmp(extension, ".h5") == 0 || strcmp(extension, ".xdmf") == 0 ? number : -1;
}

/* Says whether the run has snapshots from number `first` on, and removes them if asked. */
static bool find_snapshots(const char *name, long first, bool remove)
{
	DIR *folder = opendir(SNAPSHOT_FOLDER);
	if (!folder)
		return false;
	bool found = false;
	for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
		if (snapshot_number(entry->d_name, name) < first)
			continue;
		found = true;
		if (remove && unlinkat(dirfd(folder), entry->d_name, 0) != 0)
			app_fatal("cannot replace %s/%s: %s", SNAPSHOT_FOLDER, entry->d_name,
				  strerror(errno));
	}
	closedir(folder);
	return found;
}

/* Takes output->name and returns NULL, or returns why it may not. */
static const char *claim(struct output *output, const struct settings *settings, long first, bool overwrite)
{
	bool writes = !settings->no_snapshots && !settings->benchmark;
	snprintf(output->log_path, sizeof output->log_path, LOG_FOLDER "/%s_run.csv", output->name);
	/* A run without snapshots would still replace the plot of an earlier one, unless it is named. */
	bool careful = writes || (!settings->file && !settings->benchmark);
	if (careful && !overwrite && find_snapshots(output->name, first, false))
		return "has snapshots in " SNAPSHOT_FOLDER
		       "/ already: add --overwrite, or choose another --file";
	output->log = fopen(output->log_path, "a+e");
	if (!output->log)
		app_fatal("cannot write %s: %s", output->log_path, strerror(errno));
	if (writes && flock(fileno(output->log), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
		fclose(output->log);
		return "is still running in this folder: choose another --file";
	}
	return NULL;
}

/* A restart goes on under the name that its snapshot has. */
static void name_by_default(const char *restart, char name[NAME_SIZE])
{
	const char *file = restart ? basename(restart) : "";
	const char *end = strrchr(file, '_');
	if (end && end > file && (strncmp(end, "_snp", 4) == 0 || strncmp(end, "_stop", 5) == 0))
		snprintf(name, NAME_SIZE, "%.*s", (int)(end - file), file);
	else
		snprintf(name, NAME_SIZE, "collapse");
}

void output_open(struct output *output, const struct settings *settings, long first)
{
	if (app_rank != 0) {
		*output = (struct output){0};
		return;
	}
	bool writes = !settings->no_snapshots && !settings->benchmark;
	make_folder(LOG_FOLDER);
	if (writes)
		make_folder(SNAPSHOT_FOLDER);
	char wanted[NAME_SIZE];
	if (settings->file)
		snprintf(wanted, sizeof wanted, "%s", settings->file);
	else
		name_by_default(settings->restart, wanted);
	memcpy(output->name, wanted, sizeof wanted);

	/* Only a restart may add to the snapshots of another run. */
	const char *refusal = claim(output, settings, settings->restart ? first : 0, settings->overwrite);
	if (refusal && (settings->file || settings->overwrite))
		app_fatal("the run '%s' %s", wanted, refusal);
	for (unsigned suffix = 2; refusal; suffix++) {
		snprintf(output->name, sizeof output->name, "%.220s%u", wanted, suffix);
		refusal = claim(output, settings, 0, false);
		if (!refusal)
			printf("The name '%s' is taken, so this run is '%s'.\n", wanted, output->name);
	}
	/* The first may be the file that the run starts from: it stays until its replacement is whole. */
	if (writes && settings->overwrite)
		find_snapshots(output->name, settings->restart ? first : first + 1, true);
}

void output_close(struct output *output)
{
	if (output->log)
		fclose(output->log);
}

double flops_per_interaction(const struct physics *physics)
{
	return physics->integrator == HERMITE ? 46 : 24;
}

/* A spreadsheet must take it for text, never for a formula. */
static void put_csv_text(const char *text, FILE *out)
{
	bool formula = text[0] && strchr("=+-@\t\r", text[0]);
	if (!formula && !strpbrk(text, ",\"\r\n")) {
		fputs(text, out);
		return;
	}
	fputs(formula ? "\"'" : "\"", out);
	for (const char *c = text; *c; c++) {
		if (*c == '"')
			fputc('"', out);
		fputc(*c, out);
	}
	fputc('"', out);
}

/* The two integrators name one column differently, so a log that has both repeats its header at each change.
 */
static void put_header(FILE *log, const char *accuracy)
{
	char header[256];
	snprintf(header, sizeof header,
		 "exec,N,time[s],step,time_per_step[s],interactions_per_sec,Flop/s,FP_L,FP_M,%s,"
		 "energy_error_final,energy_error_worst\n",
		 accuracy);
	bool current = false;
	char line[sizeof header];
	struct stat status;
	rewind(log);
	while (fstat(fileno(log), &status) == 0 && ftell(log) < status.st_size &&
	       fgets(line, sizeof line, log))
		if (strncmp(line, "exec,N,", 7) == 0)
			current = strcmp(line, header) == 0;
	fseek(log, 0, SEEK_END);
	if (!current)
		fputs(header, log);
}

void output_log(struct output *output, const struct settings *settings, const struct log_row *row)
{
	if (!output->log)
		return;
	const struct physics *physics = &settings->physics;
	enum nbody_precision precision = (enum nbody_precision)physics->precision;
	bool hermite = physics->integrator == HERMITE;
	double rate = row->interactions / row->seconds;
	put_header(output->log, hermite ? "eta" : "dt");
	put_csv_text(settings->program, output->log);
	fprintf(output->log, ",%zu,%.9e,%ju,%.9e,%.9e,%.9e,%zu,%zu,", row->bodies, row->seconds,
		(uintmax_t)row->steps, row->steps ? row->seconds / (double)row->steps : 0, rate,
		rate * flops_per_interaction(physics), 8 * nbody_force_size(precision),
		8 * nbody_state_size(precision));
	if (settings->benchmark)
		fputs(",,\n", output->log);
	else
		fprintf(output->log, "%.9e,%.9e,%.9e\n", hermite ? physics->eta : physics->time_step,
			row->final_error, row->worst_error);
	if (fflush(output->log) != 0)
		app_fatal("cannot write %s: %s", output->log_path, strerror(errno));
}

void output_snapshot_stem(const struct output *output, long number, char stem[PATH_SIZE])
{
	snprintf(stem, PATH_SIZE, SNAPSHOT_FOLDER "/%s_snp%03ld", output->name, number);
}

void output_stop_stem(const struct output *output, char stem[PATH_SIZE])
{
	char path[PATH_SIZE + 8];
	unsigned number = 1;
	do {
		snprintf(stem, PATH_SIZE, SNAPSHOT_FOLDER "/%s_stop%u", output->name, number++);
		snprintf(path, sizeof path, "%s.h5", stem);
	} while (access(path, F_OK) == 0);
}

int write_whole(const char *path, const void *bytes, size_t size, bool durable)
{
	/* Hidden, so that no pattern meant for snapshots finds it. */
	char partial[PATH_SIZE + 64];
	const char *file = basename(path);
	snprintf(partial, sizeof partial, "%.*s.%s.%d.part", (int)(file - path), path, file, getpid());
	FILE *out = fopen(partial, "we");
	if (!out)
		return errno;
	int error = 0;
	if (fwrite(bytes, 1, size, out) != size || fflush(out) != 0 || (durable && fsync(fileno(out)) != 0))
		error = errno;
	if (fclose(out) != 0 && !error)
		error = errno;
	if (!error && rename(partial, path) != 0)
		error = errno;
	if (error)
		unlink(partial);
	return error;
}

int print_whole(const char *path, void (*print)(FILE *out, const void *context), const void *context)
{
	char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);
	if (!out)
		return errno;
	print(out, context);
	int error = fclose(out) == 0 ? write_whole(path, text, size, false) : errno;
	free(text);
	return error;
}

void put_xml_text(const char *text, FILE *out)
{
	for (const char *c = text; *c; c++) {
		if (strchr("&<>\"'", *c))
			fprintf(out, "&#%d;", *c);
		else
			fputc((unsigned char)*c < ' ' ? ' ' : *c, out);
	}
}
