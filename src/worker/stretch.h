/* A stretch is a run of recorded tasks that replays as one job. The first time that job runs on a device, and
 * whenever its data has moved there since, it calls the tasks' codelets with the worker's lanes in capture.
 * Every time, it launches the captured graph. */
#ifndef WORKER_STRETCH_H
#define WORKER_STRETCH_H

#include "graph/job.h"

struct stretch;

/* Makes the longest stretch that the patterns begin with. Returns null if there is none worth making. */
struct stretch *stretch_create(struct job *const *patterns, size_t count);
/* No job of it may be unfinished. */
void stretch_destroy(struct stretch *stretch);

size_t stretch_length(const struct stretch *stretch);
/* The pattern of the job that stands for them all, or null if its devices have failed. */
const struct job *stretch_pattern(const struct stretch *stretch);

#endif
