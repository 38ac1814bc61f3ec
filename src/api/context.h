/* Checking the number of a context, in the manner of api/check.h. */
#ifndef API_CONTEXT_H
#define API_CONTEXT_H

#include "sched/context.h"

int check_context(unsigned id, const char *call);
/* Ends the process if there is none such. */
struct context *context_numbered(unsigned id, const char *call);

#endif
