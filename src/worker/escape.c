#include "worker/escape.h"

#include "graph/reduce.h"
#include "graph/task.h"
#include <setjmp.h>
#include <stdarg.h>

static THREAD_LOCAL jmp_buf *way_out;
static THREAD_LOCAL bool had_access;

bool escape_guard(starpu_cpu_func_t function, void **buffers, void *arg)
{
	jmp_buf here;
	jmp_buf *outer = way_out;
	way_out = &here;
	if (!_setjmp(here))
		function(buffers, arg);
	way_out = outer;
	return !worker_self()->failure;
}

static void initialise(void **buffers, void *unused)
{
	(void)unused;
	reduce_initialise(this_job, machine.workers[this_worker].kind, buffers);
}

void escape_call(void **buffers, void *arg)
{
	const struct job *job = this_job;
	had_access = false;
	if ((job->flags & JOB_INDIRECT) && !escape_guard(initialise, buffers, NULL))
		return;
	/* A new contribution is not yet the task's data. */
	had_access = false;
	escape_guard(codelet_function(job->cl, machine.workers[this_worker].kind, job->implementation),
		     buffers, arg);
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
