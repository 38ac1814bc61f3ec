#include "worker/escape.h"

#include "graph/reduce.h"
#include "graph/task.h"
#include <setjmp.h>
#include <stdarg.h>

static THREAD_LOCAL jmp_buf *way_out;
static THREAD_LOCAL bool had_access;

void escape_call(void **buffers, void *arg)
{
	jmp_buf here;
	if (!_setjmp(here)) {
		struct job *job = this_job;
		enum starpu_worker_archtype kind = machine.workers[this_worker].kind;
		way_out = &here;
		had_access = false;
		if (job->flags & JOB_INDIRECT)
			reduce_initialise(job, kind, buffers);
		/* A new contribution is not yet the task's data. */
		had_access = false;
		if (!worker_self()->failure)
			codelet_function(job->cl, kind, job->implementation)(buffers, arg);
	}
	way_out = NULL;
}

/* A jump from a callback or a copy method would pass over the runtime's own frames. */
static bool is_in_codelet(void)
{
	return way_out && !callback_depth && !data_lock_is_held();
}

static void note_failure(const char *cause, bool spoilt)
{
	struct worker *self = worker_self();
	if (self->failure)
		return;
	snprintf(self->failure_text, sizeof self->failure_text, "%s", cause);
	self->failure = self->failure_text;
	self->spoilt = spoilt;
}

void escape_codelet(const char *format, ...)
{
	char cause[CAUSE_SIZE];
	va_list args;
	va_start(args, format);
	vsnprintf(cause, sizeof cause, format, args);
	va_end(args);
	if (!is_in_codelet())
		fatal("%s", cause);
	note_failure(cause, true);
	_longjmp(*way_out, 1);
}

void escape_note_access(void)
{
	had_access = true;
}

void escape_decline(const char *cause)
{
	if (is_in_codelet())
		note_failure(cause, had_access);
}
