/* A progress bar with the time left, on standard error. It shows only on a terminal, and only once the work
 * has lasted long enough to need it. There is one at a time. */
#ifndef APP_PROGRESS_H
#define APP_PROGRESS_H

#include <stdint.h>

/* Seconds on a monotonic clock. */
double app_seconds(void);

/* Starts a bar that app_progress_set moves. */
void app_progress_start(const char *label);

/* Sets the part done, from 0 to 1, and a short remark to show beside it, or NULL. Any thread may call it,
 * and often: it draws nothing itself. */
void app_progress_set(double fraction, const char *remark);

/* Starts a bar that moves by itself, and is full when app_tasks_counted has grown by `tasks`. */
void app_progress_follow_tasks(const char *label, uint64_t tasks);

/* Erases the bar. */
void app_progress_stop(void);

#endif
