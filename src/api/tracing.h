/* How tracing and profiling start and stop with the runtime. */
#ifndef API_TRACING_H
#define API_TRACING_H

/* Once the workers are known. Returns 0, or a negative errno value after a message. */
int tracing_start(void);
/* Once the workers have ended. */
void tracing_stop(void);
/* A memory node has been added since the start. */
void tracing_add_node(unsigned node);
/* The file that events go to, which is a temporary one if no trace was asked for. Negative after a message.
 */
int tracing_file(void);

void profiling_start(void);
/* Once the tasks have ended, and while the workers are still known. */
void profiling_stop(void);

#endif
