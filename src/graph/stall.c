#include "graph/stall.h"

#include "graph/exclusion.h"
#include "graph/gate.h"
#include "graph/progress.h"

enum { MOST_LINES = 20 };

/* Under the handle's lock. */
static void report_waiter(struct job *job, handle_t *handle)
{
	char job_text[NAME_SIZE];
	char handle_text[NAME_SIZE];
	report("  %s waits for %s, %s", job_describe(job, job_text), handle_describe(handle, handle_text),
	       handle->acquired ? "which the program has acquired and not released"
				: "behind an earlier task");
}

struct listing {
	bool acquired;
	unsigned lines;
};

static void report_handle(handle_t *handle, void *arg)
{
	struct listing *listing = arg;
	spin_lock(&handle->progress.lock);
	if (listing->lines < MOST_LINES && (handle->acquired != NULL) == listing->acquired) {
		if (handle->progress.waiters.root)
			report_waiter(job_of(handle->progress.waiters.root), handle);
		listing->lines += handle->progress.waiters.root != NULL;
		listing->lines += exclusion_visit_first(handle, report_waiter);
	}
	spin_unlock(&handle->progress.lock);
}

/* Likely causes come first: acquires, then tags and explicit dependencies, then what queues behind those. */
void stall_report(const char *heading)
{
	report("%s; %llu tasks are unfinished", heading, (unsigned long long)progress_unfinished());
	struct listing listing = {.acquired = true};
	handles_visit(report_handle, &listing);
	listing.lines += gate_report(MOST_LINES - (listing.lines < MOST_LINES ? listing.lines : MOST_LINES));
	listing.acquired = false;
	handles_visit(report_handle, &listing);
	if (!listing.lines)
		report("  none waits for a handle or a tag: they are running, paused, held by the scheduling "
		       "policy, or in need of room that acquired data takes up");
}
