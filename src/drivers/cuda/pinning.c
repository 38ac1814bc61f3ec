/* Page-locked host memory. */
#include "base/team.h"
#include "drivers/cuda/cuda.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, PAGES_PER_THREAD = 8 };

static unsigned open_count;
/* Pinned memory belongs to a context, and may be freed after the runtime has stopped. */
static CUcontext context;

void pinning_device_opened(CUcontext its_context)
{
	if (open_count++ == 0)
		context = its_context;
}

void pinning_device_closed(void)
{
	open_count--;
}

static bool can_pin(void)
{
	return open_count > 0;
}

static bool pin(void *address, size_t size)
{
	CUcontext previous = cuda_enter_context(context);
	bool pinned = cuda_succeeded(
		cudaHostRegister(address, size, cudaHostRegisterPortable | cudaHostRegisterMapped));
	cuda_leave(previous);
	return pinned;
}

static bool unpin(void *address)
{
	if (!context)
		return true;
	CUcontext previous = cuda_enter_context(context);
	bool unpinned = cuda_succeeded(cudaHostUnregister(address));
	cuda_leave(previous);
	return unpinned;
}

static void touch_huge_page(void *memory, size_t page)
{
	size_t step = (size_t)getpagesize();
	for (size_t offset = 0; offset < HUGE_PAGE; offset += step)
		((volatile char *)memory)[page * HUGE_PAGE + offset] = 0;
}

/* cudaHostAlloc faults small pages in, one at a time. Huge pages, touched by every core, come many times
 * sooner. */
static void *allocate(size_t size)
{
	size_t pages = (size + HUGE_PAGE - 1) / HUGE_PAGE;
	size_t threads = pages / PAGES_PER_THREAD;
	void *memory = aligned_alloc(HUGE_PAGE, pages * HUGE_PAGE);
	struct team *team =
		memory ? team_create(threads < machine.core_count ? (unsigned)threads : machine.core_count)
		       : NULL;
	if (team) {
		madvise(memory, pages * HUGE_PAGE, MADV_HUGEPAGE);
		team_run(team, touch_huge_page, memory, pages);
		team_destroy(team);
	}
	if (team && pin(memory, pages * HUGE_PAGE))
		return memory;
	free(memory);
	return NULL;
}

static bool release(void *memory)
{
	unpin(memory);
	free(memory);
	return true;
}

const struct pinner cuda_pinner = {allocate, release, pin, unpin, can_pin};
