/* Page-locked host memory comes from CUDA while it has a device open, and else from OpenCL. */
#include "drivers/driver.h"

#ifdef HAVE_CUDA
#include "drivers/cuda/cuda.h"
#endif
#ifdef HAVE_OPENCL
#include "drivers/opencl/opencl.h"
#endif

static const struct pinner *const pinners[] = {
#ifdef HAVE_CUDA
	&cuda_pinner,
#endif
#ifdef HAVE_OPENCL
	&opencl_pinner,
#endif
	NULL};

static const struct pinner *first_usable(void)
{
	const struct pinner *const *each = pinners;
	while (*each && !(*each)->usable())
		each++;
	return *each;
}

static bool usable(void)
{
	return first_usable();
}

static void *allocate(size_t size)
{
	return usable() ? first_usable()->allocate(size) : NULL;
}

/* The memory may be from an earlier run, with other devices. The first driver gets what no other claims. */
static bool release(void *address)
{
	for (size_t i = COUNT_OF(pinners); i-- > 0;)
		if (pinners[i] && pinners[i]->release(address))
			return true;
	return false;
}

static bool pin(void *address, size_t size)
{
	const struct pinner *chosen = first_usable();
	return !chosen || !chosen->pin || chosen->pin(address, size);
}

static bool unpin(void *address)
{
	const struct pinner *first = pinners[0];
	return !first || !first->unpin || first->unpin(address) || !first->usable();
}

const struct pinner *const pinner = &(const struct pinner){allocate, release, pin, unpin, usable};
