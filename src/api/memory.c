/* Allocating, pinning and copying memory for the program and its data interfaces. */
#include "api/check.h"
#include "data/copy.h"
#include "data/replica.h"
#include <starpu_stdlib.h>

/* Inside a data interface's own method the core is already making room. */
static uintptr_t allocate(unsigned node, size_t size, int flags)
{
	uintptr_t base = node_allocate(node, size, flags);
	bool may_reclaim = node_count && size <= nodes[node].limit && !(flags & STARPU_MALLOC_NORECLAIM);
	while (!base && may_reclaim && !data_lock_is_held()) {
		struct fence wait = {0};
		data_lock();
		int status = evict_one(node, &wait);
		data_unlock();
		if (status == -ENOMEM)
			break;
		fence_wait(wait);
		base = node_allocate(node, size, flags);
	}
	return base;
}

uintptr_t starpu_malloc_on_node_flags(unsigned node, size_t size, int flags)
{
	return check_node(node, __func__) ? 0 : allocate(node, size, flags);
}

uintptr_t starpu_malloc_on_node(unsigned node, size_t size)
{
	return check_node(node, __func__) ? 0 : allocate(node, size, nodes[node].default_flags);
}

/* A codelet may free a buffer that its own kernel is still using, as it may with cudaFree. */
void starpu_free_on_node_flags(unsigned node, uintptr_t memory, size_t size, int flags)
{
	require(node == STARPU_MAIN_RAM ? 0 : check_node(node, __func__));
	if (this_lane && this_lane->device->node == node && !data_lock_is_held())
		this_lane->device->driver->drain(this_lane);
	node_release(node, memory, size, flags);
}

void starpu_free_on_node(unsigned node, uintptr_t memory, size_t size)
{
	starpu_free_on_node_flags(node, memory, size, node < STARPU_MAXNODES ? nodes[node].default_flags : 0);
}

void starpu_malloc_on_node_set_default_flags(unsigned node, int flags)
{
	require(check_node(node, __func__));
	nodes[node].default_flags = flags;
}

int starpu_malloc_flags(void **pointer, size_t size, int flags)
{
	*pointer = (void *)allocate(STARPU_MAIN_RAM, size, flags);
	return *pointer ? 0 : -ENOMEM;
}

int starpu_malloc(void **pointer, size_t size)
{
	return starpu_malloc_flags(pointer, size, STARPU_MALLOC_PINNED);
}

int starpu_free_flags(void *pointer, size_t size, int flags)
{
	node_release(STARPU_MAIN_RAM, (uintptr_t)pointer, size, flags);
	return 0;
}

int starpu_free_noflag(void *pointer, size_t size)
{
	return starpu_free_flags(pointer, size, STARPU_MALLOC_PINNED);
}

int starpu_free(void *pointer)
{
	return starpu_free_noflag(pointer, 0);
}

void starpu_malloc_set_align(size_t alignment)
{
	if (!alignment || (alignment & (alignment - 1)))
		fatal("starpu_malloc_set_align: %zu is not a power of two", alignment);
	host_allocator.alignment =
		alignment > host_allocator.alignment ? alignment : host_allocator.alignment;
}

void starpu_malloc_set_hooks(starpu_malloc_hook malloc_hook, starpu_free_hook free_hook)
{
	host_allocator.allocate = malloc_hook;
	host_allocator.release = free_hook;
}

int starpu_memory_pin(void *address, size_t size)
{
	return !size || pinner->pin(address, size) ? 0 : -1;
}

int starpu_memory_unpin(void *address, size_t size)
{
	if (!size)
		return 0;
	/* Under the lock, so that no copy starts as a pinned one while the pin goes. */
	data_lock();
	nodes_wait_for_copies();
	bool unpinned = pinner->unpin(address);
	data_unlock();
	return unpinned ? 0 : -1;
}

starpu_ssize_t starpu_memory_get_total(unsigned node)
{
	return check_node(node, __func__) || nodes[node].limit == SIZE_MAX
		       ? -1
		       : (starpu_ssize_t)nodes[node].limit;
}

size_t starpu_memory_get_used(unsigned node)
{
	return check_node(node, __func__) ? 0 : load_relaxed(&nodes[node].used);
}

starpu_ssize_t starpu_memory_get_available(unsigned node)
{
	starpu_ssize_t total = starpu_memory_get_total(node);
	return total < 0 ? -1 : total - (starpu_ssize_t)starpu_memory_get_used(node);
}

int starpu_interface_copy2d(uintptr_t from, size_t from_offset, unsigned from_node, uintptr_t to,
			    size_t to_offset, unsigned to_node, size_t size, size_t count, size_t from_step,
			    size_t to_step, void *async_data)
{
	struct copy copy = {
		{NULL, from, from_offset, from_step}, {NULL, to, to_offset, to_step}, size, count};
	int status = check_node(from_node, __func__);
	status = status ? status : check_node(to_node, __func__);
	return status ? status : copy_bytes(&copy, from_node, to_node, async_data);
}

int starpu_interface_copy(uintptr_t from, size_t from_offset, unsigned from_node, uintptr_t to,
			  size_t to_offset, unsigned to_node, size_t size, void *async_data)
{
	return starpu_interface_copy2d(from, from_offset, from_node, to, to_offset, to_node, size, 1, size,
				       size, async_data);
}

/* The runtime counts each copy that it asks of an interface by the handle's size, so this only checks the
 * nodes. */
void starpu_interface_data_copy(unsigned from_node, unsigned to_node, size_t size)
{
	(void)size;
	require(check_node(from_node, __func__));
	require(check_node(to_node, __func__));
}
