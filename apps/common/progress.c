/* Draws the progress bar from a thread of its own, so that it moves while the program waits for tasks and
 * never slows a worker. */
#include "apps/common/progress.h"

#include "apps/common/shares.h"

#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { BAR_CELLS = 24, REMARK_SIZE = 80, LINE_SIZE = 256, DEFAULT_COLUMNS = 80 };
enum { REDRAW_NS = 200000000, SECOND_NS = 1000000000 };

static struct {
	pthread_mutex_t lock; /* guards all below but `thread` */
	pthread_cond_t stopped;
	pthread_t thread;
	bool showing;
	const char *label;
	char remark[REMARK_SIZE];
	double started, fraction;
	uint64_t first_task, tasks; /* no tasks: app_progress_set moves the bar */
} bar = {.lock = PTHREAD_MUTEX_INITIALIZER, .stopped = PTHREAD_COND_INITIALIZER};

double app_seconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / SECOND_NS;
}

static int terminal_columns(void)
{
	struct winsize size;
	return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : DEFAULT_COLUMNS;
}

static void draw(void)
{
	if (bar.tasks)
		bar.fraction = (double)(app_tasks_counted() - bar.first_task) / (double)bar.tasks;
	double fraction = fmin(fmax(bar.fraction, 0), 1);
	char cells[BAR_CELLS + 1] = "";
	memset(cells, '#', (size_t)(fraction * BAR_CELLS));

	char left[REMARK_SIZE] = "";
	if (fraction > 0) {
		double seconds = ceil((app_seconds() - bar.started) * (1 - fraction) / fraction);
		snprintf(left, sizeof left, "%.0f:%02.0f left", floor(seconds / 60), fmod(seconds, 60));
	}
	char line[LINE_SIZE];
	snprintf(line, sizeof line, "%s [%-*s] %3.0f%%  %s  %s", bar.label, BAR_CELLS, cells, 100 * fraction,
		 left, bar.remark);
	/* A line that wrapped could not be drawn over. */
	fprintf(stderr, "\r%.*s\033[K", terminal_columns() - 1, line);
}

static void *keep_drawing(void *unused)
{
	pthread_mutex_lock(&bar.lock);
	while (bar.showing) {
		struct timespec next;
		clock_gettime(CLOCK_REALTIME, &next);
		next.tv_sec += (next.tv_nsec + REDRAW_NS) / SECOND_NS;
		next.tv_nsec = (next.tv_nsec + REDRAW_NS) % SECOND_NS;
		if (pthread_cond_timedwait(&bar.stopped, &bar.lock, &next) != 0)
			draw();
	}
	pthread_mutex_unlock(&bar.lock);
	fputs("\r\033[K", stderr);
	return unused;
}

void app_progress_follow_tasks(const char *label, uint64_t tasks)
{
	const char *terminal = getenv("TERM");
	if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
		return;
	pthread_mutex_lock(&bar.lock);
	bar.label = label;
	bar.remark[0] = '\0';
	bar.started = app_seconds();
	bar.fraction = 0;
	bar.first_task = tasks ? app_tasks_counted() : 0;
	bar.tasks = tasks;
	bar.showing = pthread_create(&bar.thread, NULL, keep_drawing, NULL) == 0;
	pthread_mutex_unlock(&bar.lock);
}

void app_progress_start(const char *label)
{
	app_progress_follow_tasks(label, 0);
}

void app_progress_set(double fraction, const char *remark)
{
	pthread_mutex_lock(&bar.lock);
	bar.fraction = fraction;
	if (bar.showing && remark)
		snprintf(bar.remark, sizeof bar.remark, "%s", remark);
	pthread_mutex_unlock(&bar.lock);
}

void app_progress_stop(void)
{
	pthread_mutex_lock(&bar.lock);
	bool was_showing = bar.showing;
	bar.showing = false;
	pthread_cond_signal(&bar.stopped);
	pthread_mutex_unlock(&bar.lock);
	if (was_showing)
		pthread_join(bar.thread, NULL);
}
