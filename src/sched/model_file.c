#include "sched/model_file.h"

#include "base/file.h"
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <string.h>

enum { LINE_SIZE = 128, ROW_FIELDS = 5 };
#define HEADING "orrery-model"
#define BLANKS " \t\r\n"

/* Reads the next line that is not blank, without the blanks and any byte-order mark around it. */
static const char *next_line(FILE *stream, char line[static LINE_SIZE])
{
	while (ftell(stream) <= MODEL_FILE_MOST_BYTES && fgets(line, LINE_SIZE, stream)) {
		size_t length = strlen(line);
		if (length == LINE_SIZE - 1)
			return NULL;
		while (length && strchr(BLANKS, line[length - 1]))
			line[--length] = '\0';
		if (length)
			return line + strspn(line, BLANKS "\xef\xbb\xbf");
	}
	return NULL;
}

static bool parse_fields(const char *text, unsigned long long *fields, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		text += strspn(text, BLANKS);
		char *end = NULL;
		errno = 0;
		fields[i] = strtoull(text, &end, 10);
		if (*text < '0' || *text > '9' || errno)
			return false;
		text = end;
	}
	return !*text;
}

static bool parse_row(const char *text, struct model_row *row)
{
	unsigned long long fields[ROW_FIELDS];
	if (!parse_fields(text, fields, ROW_FIELDS) || fields[0] > UINT32_MAX ||
	    fields[2] >= STARPU_MAXIMPLEMENTATIONS || !fields[3] || fields[3] > INT32_MAX)
		return false;
	*row = (struct model_row){(uint32_t)fields[0], fields[1], (unsigned)fields[2], (unsigned)fields[3],
				  1e-3 * (double)fields[4]};
	return true;
}

static enum model_file_state scan(FILE *stream, void (*take)(const struct model_row *, void *), void *arg)
{
	char buffer[LINE_SIZE];
	unsigned long long version = 0;
	rewind(stream);
	const char *line = next_line(stream, buffer);
	if (!line || strncmp(line, HEADING, strlen(HEADING)) != 0 ||
	    !parse_fields(line + strlen(HEADING), &version, 1))
		return MODEL_FILE_DAMAGED;
	if (version != MODEL_FILE_VERSION)
		return version > MODEL_FILE_VERSION ? MODEL_FILE_NEWER : MODEL_FILE_DAMAGED;
	struct model_row row;
	while ((line = next_line(stream, buffer)) && parse_row(line, &row))
		if (take)
			take(&row, arg);
	return line && !strcmp(line, "end") ? MODEL_FILE_GOOD : MODEL_FILE_DAMAGED;
}

enum model_file_state model_file_read(FILE *stream, void (*take)(const struct model_row *row, void *arg),
				      void *arg)
{
	enum model_file_state state = scan(stream, NULL, NULL);
	return state == MODEL_FILE_GOOD && take ? scan(stream, take, arg) : state;
}

bool model_folder(char *path, size_t size)
{
	const char *folder = setting_text(SETTING_PERF_MODEL_DIR);
	return folder ? (size_t)snprintf(path, size, "%s", folder) < size
		      : file_in_home(path, size, "models");
}

static bool path_of(const struct model *model, unsigned node, char path[static PATH_MAX])
{
	char hardware[NAME_SIZE + 16];
	return node_classes[node] == node && machine.on_node[node].count && model_folder(path, PATH_MAX) &&
	       file_append_name(path, PATH_MAX, node_hardware(node, hardware), "") &&
	       file_append_name(path, PATH_MAX, model->symbol, ".model");
}

struct target {
	struct model *model;
	unsigned node;
};

static void restore_row(const struct model_row *row, void *arg)
{
	const struct target *target = arg;
	model_restore(model_entry_in(target->model, row->footprint, row->size),
		      model_slot(target->node, row->implementation), row->microseconds, row->samples);
}

static enum model_file_state read_path(const char *path, struct target *target)
{
	FILE *stream = fopen(path, "re");
	if (!stream)
		return MODEL_FILE_GOOD;
	enum model_file_state state = model_file_read(stream, target ? restore_row : NULL, target);
	fclose(stream);
	return state;
}

void model_load(struct model *model)
{
	char path[PATH_MAX];
	char aside[PATH_MAX + 16];
	for (unsigned node = 0; node < machine.node_count; node++) {
		if (!path_of(model, node, path))
			continue;
		enum model_file_state state = read_path(path, &(struct target){model, node});
		snprintf(aside, sizeof aside, "%s.damaged", path);
		if (state == MODEL_FILE_NEWER)
			warn("the model %s is from a later Orrery; it is left alone", path);
		else if (state == MODEL_FILE_DAMAGED)
			warn("the model %s is damaged; it is %s", path,
			     rename(path, aside) ? "ignored" : "set aside");
	}
}

static void write_rows(FILE *stream, void *arg)
{
	const struct target *target = arg;
	fprintf(stream, HEADING " %d\n", MODEL_FILE_VERSION);
	for (const struct model_entry *entry = target->model->entries; entry; entry = entry->next_in_model)
		for (unsigned implementation = 0; implementation < STARPU_MAXIMPLEMENTATIONS;
		     implementation++) {
			const struct estimate *estimate =
				&entry->timings[model_slot(target->node, implementation)].estimate;
			if (load_relaxed(&estimate->count))
				fprintf(stream, "%u %zu %u %u %lld\n", entry->footprint, entry->size,
					implementation, load_relaxed(&estimate->count),
					llround(1e3 * load_relaxed(&estimate->value)));
		}
	fprintf(stream, "end\n");
}

void model_store(struct model *model)
{
	static bool warned;
	char path[PATH_MAX];
	for (unsigned node = 0; node < machine.node_count; node++) {
		if (!model->changed[node] || !path_of(model, node, path) ||
		    read_path(path, NULL) == MODEL_FILE_NEWER)
			continue;
		int status = file_replace(path, write_rows, &(struct target){model, node});
		if (status && !warned)
			warn("performance models are not kept: %s: %s", path, strerror(-status));
		warned |= status;
	}
}
