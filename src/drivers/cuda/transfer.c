/* Choosing how a copy is made: by a copy engine, by a kernel, through staging buffers, or by the data's own
 * method. */
#include "drivers/cuda/cuda.h"
#include "drivers/cuda/rows.h"

#include <starpu_data_interfaces.h>

/* Whether the device's kernels will have run out within a few such copies, and be waiting for this lane. */
static bool is_bottleneck(struct lane *lane, size_t size)
{
	enum { COPIES_AHEAD = 4, BYTES_PER_MICROSECOND = 40000 };
	struct device *device = lane->device;
	double horizon = lane_backlog(lane) + COPIES_AHEAD * (double)size / BYTES_PER_MICROSECOND;
	for (unsigned i = FIRST_KERNEL_LANE; i < device->lane_count; i++)
		if (lane_backlog(&device->lanes[i]) > horizon)
			return false;
	return true;
}

/* A copy engine stalls on translating the address of each row that lies far from the last, which can halve
 * its rate. A kernel has many rows in flight. It takes multiprocessors from the codelets, so it is used only
 * when those would otherwise wait. Returns whether it has been launched. */
static bool copy_by_kernel(struct lane *lane, const struct copy *copy)
{
	enum { LEAST_BYTES = 512 << 10, MULTIPROCESSORS_PER_BLOCK = 3 };
	const struct cudaDeviceProp *properties = &cuda_of(lane->device)->properties;
	const struct copy_end *host = copy->from.device ? &copy->to : &copy->from;
	uintptr_t to = copy->to.base + copy->to.offset;
	uintptr_t from = copy->from.base + copy->from.offset;
	size_t size = copy->width * copy->rows;
	bool suitable = !host->device && copy->rows > 1 && host->pitch >= 4 * copy->width &&
			size >= LEAST_BYTES && size <= ROWS_MOST_BYTES &&
			(to | from | copy->to.pitch | copy->from.pitch | copy->width) % ROWS_ALIGNMENT == 0 &&
			properties->canUseHostPointerForRegisteredMem;
	unsigned blocks = 1 + (unsigned)properties->multiProcessorCount / MULTIPROCESSORS_PER_BLOCK;
	return suitable && is_bottleneck(lane, size) &&
	       cuda_succeeded(rows_launch((void *)to, copy->to.pitch, (const void *)from, copy->from.pitch,
					  copy->width, copy->rows, blocks, lane->stream));
}

void cuda_copy_directly(struct lane *lane, const struct copy *copy)
{
	char *to = (char *)copy->to.base + copy->to.offset;
	const char *from = (const char *)copy->from.base + copy->from.offset;
	size_t widest = cuda_of(lane->device)->properties.memPitch;
	if (copy->rows > 1 && copy->from.pitch <= widest && copy->to.pitch <= widest) {
		CUDA_TRY(lane->device, cudaMemcpy2DAsync, to, copy->to.pitch, from, copy->from.pitch,
			 copy->width, copy->rows, cudaMemcpyDefault, lane->stream);
		return;
	}
	for (size_t row = 0; row < copy->rows; row++)
		CUDA_TRY(lane->device, cudaMemcpyAsync, to + row * copy->to.pitch,
			 from + row * copy->from.pitch, copy->width, cudaMemcpyDefault, lane->stream);
}

static bool is_pinned(uintptr_t address)
{
	struct cudaPointerAttributes attributes;
	return cuda_succeeded(cudaPointerGetAttributes(&attributes, (const void *)address)) &&
	       attributes.type != cudaMemoryTypeUnregistered;
}

void cuda_copy(struct lane *lane, const struct copy *copy)
{
	const struct copy_end *host = !copy->from.device ? &copy->from : !copy->to.device ? &copy->to : NULL;
	CUcontext previous = cuda_enter(lane->device);
	uintptr_t first = host ? host->base + host->offset : 0;
	if (host &&
	    !(is_pinned(first) && is_pinned(first + (copy->rows - 1) * host->pitch + copy->width - 1)))
		staging_copy(lane, copy);
	else if (!copy_by_kernel(lane, copy))
		cuda_copy_directly(lane, copy);
	cuda_leave(previous);
}

bool cuda_copy_custom(struct lane *lane, const struct custom_copy *copy)
{
	const struct starpu_data_copy_methods *methods = copy->methods;
	bool up = copy->from_node == STARPU_MAIN_RAM;
	int (*enqueue)(void *, unsigned, void *, unsigned, cudaStream_t) =
		up ? methods->ram_to_cuda_async : methods->cuda_to_ram_async;
	int (*perform)(void *, unsigned, void *, unsigned) = up ? methods->ram_to_cuda : methods->cuda_to_ram;
	CUcontext previous = cuda_enter(lane->device);
	if (enqueue) {
		enqueue(copy->from, copy->from_node, copy->to, copy->to_node, lane->stream);
	} else if (perform) {
		/* cudaMemcpy from pageable memory may return before the data has reached the device. */
		perform(copy->from, copy->from_node, copy->to, copy->to_node);
		CUDA_TRY(lane->device, cudaStreamSynchronize, cudaStreamLegacy);
	}
	cuda_leave(previous);
	return enqueue || perform;
}
