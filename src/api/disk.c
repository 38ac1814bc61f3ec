/* Registering disks, and opening the program's files on them. */
#include "api/disk.h"

#include "api/check.h"
#include "api/tracing.h"
#include "drivers/disk/disk.h"
#include <limits.h>
#include <string.h>

int starpu_disk_swap_node = -1;

static int add_disk(struct starpu_disk_ops *ops, void *parameter, starpu_ssize_t size, const char *call)
{
	const char *name = ops == &starpu_disk_unistd_ops ? parameter : "the program's store";
	errno = 0;
	struct disk_store store = {ops, ops->plug(parameter, size)};
	if (!store.base) {
		int error = errno ? errno : EIO;
		report("%s: cannot keep data in %s: %s", call, name, strerror(error));
		return -error;
	}
	data_lock();
	struct device *device = disk_open(store, (int)(node_count - machine.node_count), name);
	/* A node with no limit is never evicted from, and a disk may yet fill up. */
	int node = device ? node_add(device, size < 0 ? SSIZE_MAX : (size_t)size) : -EAGAIN;
	data_unlock();
	if (node >= 0)
		tracing_add_node((unsigned)node);
	return node;
}

int starpu_disk_register(struct starpu_disk_ops *ops, void *parameter, starpu_ssize_t size)
{
	int status = check_running(__func__);
	if (status)
		return status;
	if (!ops || !ops->plug || !ops->unplug || !ops->alloc || !ops->free || !ops->read || !ops->write)
		return refuse("%s: a disk needs the methods plug, unplug, alloc, free, read and write",
			      __func__);
	if (ops == &starpu_disk_unistd_ops && !parameter)
		return refuse("%s: the path of the folder is null", __func__);
	if (size >= 0 && size < STARPU_DISK_SIZE_MIN)
		return refuse("%s: a disk has at least %d bytes, not %zd", __func__, STARPU_DISK_SIZE_MIN,
			      size);
	return add_disk(ops, parameter, size, __func__);
}

int disk_start_swap(void)
{
	const char *folder = setting_text(SETTING_DISK_SWAP);
	long mib = setting_integer(SETTING_DISK_SWAP_SIZE);
	starpu_disk_swap_node = -1;
	if (!folder)
		return 0;
	int node = add_disk(&starpu_disk_unistd_ops, (void *)folder, mib < 0 ? -1 : mib << 20,
			    settings[SETTING_DISK_SWAP].name);
	if (node < 0)
		return node;
	starpu_disk_swap_node = node;
	return 0;
}

static struct disk_store store_with_files(unsigned node, const char *call)
{
	require(check_node(node, call));
	if (!node_is_disk(node))
		fatal("%s: memory node %u is not a disk", call, node);
	struct disk_store store = disk_store_of(nodes[node].device);
	if (!store.ops->open || !store.ops->close)
		fatal("%s: the disk of node %u has no open and close methods", call, node);
	return store;
}

void *starpu_disk_open(unsigned node, void *name, size_t size)
{
	struct disk_store store = store_with_files(node, __func__);
	void *object = store.ops->open(store.base, name, size);
	if (!object)
		report("%s: cannot open %zu bytes in %s: %s", __func__, size, nodes[node].device->name,
		       strerror(errno));
	return object;
}

void starpu_disk_close(unsigned node, void *object, size_t size)
{
	struct disk_store store = store_with_files(node, __func__);
	store.ops->close(store.base, object, size);
}
