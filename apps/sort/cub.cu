#include "apps/sort/cub.h"

#define CCCL_DISABLE_NVTX
#include <cub/device/device_radix_sort.cuh>

enum { START, UPLOADED, SORTED, END, MOMENTS };

static cudaError_t time_sort(uint32_t *keys, uint32_t count, uint32_t *in, uint32_t *out, size_t work_size,
			     struct cub_times *times)
{
	size_t size = count * sizeof *keys;
	cudaEvent_t events[MOMENTS];
	for (cudaEvent_t &event : events)
		cudaEventCreate(&event);
	cudaEventRecord(events[START]);
	cudaMemcpyAsync(in, keys, size, cudaMemcpyHostToDevice);
	cudaEventRecord(events[UPLOADED]);
	cudaError_t status = cub::DeviceRadixSort::SortKeys(out + count, work_size, in, out, count);
	cudaEventRecord(events[SORTED]);
	cudaMemcpyAsync(keys, out, size, cudaMemcpyDeviceToHost);
	cudaEventRecord(events[END]);
	cudaEventSynchronize(events[END]);
	float total = 0;
	float sorting = 0;
	cudaEventElapsedTime(&total, events[START], events[END]);
	cudaEventElapsedTime(&sorting, events[UPLOADED], events[SORTED]);
	*times = {1e-3 * total, 1e-3 * sorting};
	for (cudaEvent_t event : events)
		cudaEventDestroy(event);
	return status == cudaSuccess ? cudaGetLastError() : status;
}

const char *cub_sort(int device, uint32_t *keys, uint32_t count, struct cub_times *times)
{
	uint32_t *in = nullptr;
	uint32_t *out = nullptr; /* followed by the workspace */
	size_t work_size = 0;
	cudaError_t status = cudaSetDevice(device);
	status = status ? status : cub::DeviceRadixSort::SortKeys(nullptr, work_size, in, out, count);
	status = status ? status : cudaMalloc(&in, count * sizeof *keys);
	status = status ? status : cudaMalloc(&out, count * sizeof *keys + work_size);
	status = status ? status : time_sort(keys, count, in, out, work_size, times);
	cudaFree(in);
	cudaFree(out);
	return status ? cudaGetErrorString(status) : nullptr;
}
