/* Copying a tile whose rows lie far apart in pinned host memory.
 *
 * A copy engine stalls on translating the address of each such row, which halves its rate. A kernel has many
 * rows in flight, but commands to the device then queue behind them, which slows the codelets' short kernels.
 * So the kernel brings data in only while the codelets are about to run out of work or, once that has lasted,
 * until the link has caught up. It takes data out only from an idle device. */
#include "drivers/cuda/cuda.h"
#include "drivers/cuda/rows.h"

#include <math.h>

enum {
	LEAST_BYTES = 512 << 10,
	/* The link would idle between launches this small, so every other one goes on a second stream. */
	MOST_PAIRED_BYTES = 8 << 20,
};

static bool has_kernel(struct cuda_device *cuda)
{
	if (!cuda->strided.able)
		cuda->strided.able =
			cuda->properties.canUseHostPointerForRegisteredMem && cuda_succeeded(rows_check())
				? 1
				: -1;
	return cuda->strided.able > 0;
}

static bool suits_kernel(const struct device *device, const struct copy *copy)
{
	const struct copy_end *host = copy->from.device ? &copy->to : &copy->from;
	size_t size = copy->width * copy->rows;
	uintptr_t bits = (copy->to.base + copy->to.offset) | (copy->from.base + copy->from.offset) |
			 copy->to.pitch | copy->from.pitch | copy->width;
	return !host->device && copy->rows > 1 && host->pitch >= 4 * copy->width && size >= LEAST_BYTES &&
	       size <= ROWS_MOST_BYTES && bits % ROWS_ALIGNMENT == 0 && has_kernel(cuda_of(device));
}

static double kernel_backlog(struct device *device)
{
	double longest = 0;
	for (unsigned i = FIRST_KERNEL_LANE; i < device->lane_count; i++)
		longest = greater(longest, lane_backlog(&device->lanes[i]));
	return longest;
}

static bool is_urgent(struct lane *lane, const struct copy *copy)
{
	enum { COPIES_AHEAD = 2, CHRONIC = 16, BYTES_PER_MICROSECOND = 40000 };
	if (copy->from.device)
		return kernel_backlog(lane->device) == 0;
	struct strided *strided = &cuda_of(lane->device)->strided;
	double margin = COPIES_AHEAD * (double)(copy->width * copy->rows) / BYTES_PER_MICROSECOND;
	bool starving = kernel_backlog(lane->device) <= lane_backlog(lane) + margin;
	bool chronic = strided->starved == CHRONIC && lane_busy(lane);
	strided->starved = chronic                       ? strided->starved
			   : starving && lane_busy(lane) ? strided->starved + 1
							 : 0;
	return starving || chronic;
}

/* The codelets that use larger tiles are longer, so they mind less how much is in flight. */
static unsigned blocks_for(const struct copy *copy)
{
	enum { FEWEST = 3, MOST = 8, UNIT = 256 << 10 };
	return (unsigned)lesser(MOST, greater(FEWEST, log2((double)(copy->width * copy->rows) / UNIT)));
}

static bool launch(const struct copy *copy, unsigned blocks, cudaStream_t stream)
{
	struct rows rows = {(char *)copy->to.base + copy->to.offset,
			    (const char *)copy->from.base + copy->from.offset,
			    copy->to.pitch,
			    copy->from.pitch,
			    (unsigned)copy->width,
			    (unsigned)copy->rows};
	return cuda_succeeded(rows_launch(rows, blocks, stream));
}

static bool copy_aside(struct lane *lane, const struct copy *copy)
{
	struct strided *strided = &cuda_of(lane->device)->strided;
	if ((!strided->stream && !cuda_succeeded(cudaStreamCreateWithPriority(
					 &strided->stream, cudaStreamNonBlocking, COPY_PRIORITY))) ||
	    (!strided->event &&
	     !cuda_succeeded(cudaEventCreateWithFlags(&strided->event, cudaEventDisableTiming))) ||
	    !launch(copy, blocks_for(copy), strided->stream))
		return false;
	if (!CUDA_TRY(lane->device, cudaEventRecord, strided->event, strided->stream) ||
	    !CUDA_TRY(lane->device, cudaStreamWaitEvent, lane->stream, strided->event, 0))
		cuda_succeeded(cudaStreamSynchronize(strided->stream));
	return true;
}

bool strided_copy(struct lane *lane, const struct copy *copy, bool may_overtake)
{
	if (!suits_kernel(lane->device, copy) || !is_urgent(lane, copy))
		return false;
	if (!may_overtake || copy->width * copy->rows > MOST_PAIRED_BYTES)
		return launch(copy, 2 * blocks_for(copy), lane->stream);
	/* Copies are timed at even numbers. One made aside would seem to take no time. */
	return load_relaxed(&lane->issued) % 2 ? copy_aside(lane, copy)
					       : launch(copy, blocks_for(copy), lane->stream);
}

void strided_close(struct strided *strided)
{
	if (strided->event)
		cuda_succeeded(cudaEventDestroy(strided->event));
	if (strided->stream)
		cuda_succeeded(cudaStreamDestroy(strided->stream));
}
