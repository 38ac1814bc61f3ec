/* A program's control over its trace. ORRERY_TRACE or STARPU_FXT_TRACE asks for one; without them these calls
 * record nothing. `orrery trace` reads the file. */
#ifndef ORRERY_STARPU_FXT_H
#define ORRERY_STARPU_FXT_H

#include <starpu_config.h>

ORRERY_BEGIN_DECLS

/* Before starpu_init: with 0, recording waits for starpu_fxt_start_profiling. */
void starpu_fxt_autostart_profiling(int autostart);
/* Resume and suspend recording. Any thread may call them. */
void starpu_fxt_start_profiling(void);
void starpu_fxt_stop_profiling(void);
/* Whether the running runtime has a trace, suspended or not. */
int starpu_fxt_is_enabled(void);

/* Put a mark on the timeline, named by a number or by up to 255 bytes of text. */
void starpu_fxt_trace_user_event(unsigned long code);
void starpu_fxt_trace_user_event_string(const char *text);
/* Mark where the calling thread starts to submit an iteration, and end it. They nest: the mark of iteration 2
 * inside iteration 7 reads "iteration 7.2". */
void starpu_iteration_push(unsigned long iteration);
void starpu_iteration_pop(void);

ORRERY_END_DECLS

#endif
