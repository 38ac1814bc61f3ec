/* The files of a run: their names, and writing them whole or not at all. */
#ifndef NBODY_OUTPUT_H
#define NBODY_OUTPUT_H

#include "apps/nbody/settings.h"

#include <stdint.h>
#include <stdio.h>

enum { NAME_SIZE = 256, PATH_SIZE = NAME_SIZE + 64 };

struct output {
	char name[NAME_SIZE];
	char log_path[PATH_SIZE];
	FILE *log; /* locked while the run writes snapshots, so that no other takes its name */
};

/* One row of the CSV log. A benchmark has no energy errors. */
struct log_row {
	size_t bodies;
	double seconds;
	uint64_t steps;
	double interactions;
	double final_error, worst_error;
};

/* Chooses the run's name, makes the folders, and opens the log. The run will write the snapshots from number
 * `first` on. Ends the program if that would replace others without leave. Ranks other than the first open
 * and log nothing. */
void output_open(struct output *output, const struct settings *settings, long first);
void output_close(struct output *output);

/* Appends a row. Ends the program if it cannot. */
void output_log(struct output *output, const struct settings *settings, const struct log_row *row);

/* The floating-point operations that one interaction counts for. */
double flops_per_interaction(const struct physics *physics);

/* The path, less its extension, of a regular snapshot, and of a new one for an interrupted run. */
void output_snapshot_stem(const struct output *output, long number, char stem[PATH_SIZE]);
void output_stop_stem(const struct output *output, char stem[PATH_SIZE]);

/* Replaces or makes the file in one step, and returns 0 or an errno. `durable` also waits for the disk. */
int write_whole(const char *path, const void *bytes, size_t size, bool durable);

/* The same for the text that `print` writes. */
int print_whole(const char *path, void (*print)(FILE *out, const void *context), const void *context);

void put_xml_text(const char *text, FILE *out);

#endif
