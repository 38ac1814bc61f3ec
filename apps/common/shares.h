/* Counts the tasks that each worker runs. */
#ifndef APP_SHARES_H
#define APP_SHARES_H

#include <stdint.h>
#include <stdio.h>

/* Called by a codelet, once a task. */
void app_count_task(void);

/* Tasks counted so far, on all workers. Any thread may ask at any time. */
uint64_t app_tasks_counted(void);

/* Starts again from zero. No counted task may be running. */
void app_shares_reset(void);

/* Prints a line for the CPU workers together and one for each other worker, before starpu_shutdown:
 *   "  CPU (15 workers)   120 tasks  23.4%"
 * A line starts with the worker's kind: CPU, CUDA or OpenCL. */
void app_shares_print(FILE *out);

#endif
