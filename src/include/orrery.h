/* What Orrery adds to StarPU's API. */
#ifndef ORRERY_H
#define ORRERY_H

#include <orrery_device.h>
#include <orrery_graph.h>
#include <orrery_opencl.h>
#include <orrery_typed.h>
#include <starpu.h>

ORRERY_BEGIN_DECLS

/* In cuda_flags, beside STARPU_CUDA_ASYNC: the codelet keeps no stream, library handle or workspace between
 * calls, so its tasks may overlap on several streams of one worker. starpu_cuda_get_local_stream, the local
 * cuBLAS and cuSOLVER handles and SCRATCH buffers follow the stream. */
#define ORRERY_CUDA_CONCURRENT (1 << 1)

/* A failure that the runtime could not recover from. */
struct orrery_error {
	int code;                       /* what waits and acquires return: a negative errno value */
	const char *cause;              /* valid during the call */
	struct starpu_task *task;       /* valid during the call; null if no task was involved */
	struct starpu_codelet *codelet; /* or null */
	int worker;                     /* or -1 */
};

/* With no handler, such a failure prints all this and ends the process with a non-zero status. With one,
 * the task is skipped, what it would have written is marked lost, and tasks that read lost data fail in turn.
 * The handler runs like a callback, on any thread. Null removes it. */
void orrery_set_error_handler(void (*handler)(const struct orrery_error *error, void *arg), void *arg);

/* In a codelet that has not changed its data: makes the task run on another kind of worker once the codelet
 * returns. If there is none, the task fails with -ECANCELED. */
void orrery_task_fail(const char *cause);

/* For layers that connect processes; both do nothing without a trace. Call the first on every rank as it
 * leaves a barrier: their traces then merge on that moment, and not on the time of day. The second puts a
 * message that this process has received on the timeline, with times from starpu_timing_now. */
void orrery_trace_align(int rank);
void orrery_trace_message(int from_rank, size_t bytes, double start, double end);

ORRERY_END_DECLS

#endif
