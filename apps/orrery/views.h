/* The ways in which `orrery trace` shows a run, and what they share. */
#ifndef ORRERY_VIEWS_H
#define ORRERY_VIEWS_H

#include "trace/run.h"

void write_summary(const struct run *run, FILE *out);
void write_perfetto(const struct run *run, FILE *out);
void write_paje(const struct run *run, FILE *out);
void write_csv(const struct run *run, FILE *out);
void write_report(const struct run *run, FILE *out);

/* Returned by value, like struct phrase. They name the rank only if the run has several. */
struct title {
	char text[3 * TRACE_MAX_TEXT];
};

struct title node_title(const struct run *run, uint32_t node);
struct title worker_title(const struct run *run, uint32_t worker);
struct title link_title(const struct run *run, uint32_t link);
struct title row_title(const struct run *run, const struct run_row *row);

uint32_t row_rank_index(const struct run *run, const struct run_row *row);

/* The name of the task, or of the handle that was copied. */
const char *span_name(const struct run *run, const struct run_span *span);

extern const char *const use_names[RUN_USES];

enum { MAX_FINDINGS = 16 };

/* Something that a run's author should know, in plain words. */
struct finding {
	const char *headline;
	char detail[1024];
	const char *remedy;
	double weight; /* roughly the part of the run that it cost; negative for good news */
};

/* Fills `findings`, the weightiest first, and returns their count. */
size_t find_findings(const struct run *run, struct finding findings[MAX_FINDINGS]);

#endif
