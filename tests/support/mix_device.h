/* Launches of the test kernel on the calling worker's device. */
#ifndef TESTS_MIX_DEVICE_H
#define TESTS_MIX_DEVICE_H

#include "mix_kernel.cl"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `buffers` are device pointers for CUDA and cl_mem for OpenCL; those past `plan->count` are null. */
void mix_launch_cuda(const struct mix_plan *plan, void *const buffers[MIX_OPERANDS], bool wait);
void mix_launch_opencl(const struct mix_plan *plan, void *const buffers[MIX_OPERANDS], bool wait);

void mix_load_opencl(void);
void mix_unload_opencl(void);

#ifdef __cplusplus
}
#endif

#endif
