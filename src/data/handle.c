/* Making and freeing handles. */
#include "data/handle.h"

#include "data/replica.h"
#include <string.h>

static struct spinlock lock;
static THREAD_LOCAL unsigned lock_depth;

static struct {
	OWN_LINES struct spinlock lock;
	struct list handles;
} registry;

void data_lock(void)
{
	if (lock_depth++ == 0)
		spin_lock(&lock);
}

void data_unlock(void)
{
	if (--lock_depth == 0)
		spin_unlock(&lock);
}

bool data_lock_is_held(void)
{
	return lock_depth > 0;
}

/* A void interface has no such fields. */
static void clear_pointers(void *interface, size_t size)
{
	const size_t first = offsetof(struct starpu_variable_interface, ptr);
	const size_t end = offsetof(struct starpu_variable_interface, offset) + sizeof(size_t);
	if (size >= end)
		memset((char *)interface + first, 0, end - first);
}

static struct replica *new_replica(handle_t *handle, unsigned node)
{
	size_t size = handle->ops->interface_size;
	struct replica *replica = calloc(1, sizeof *replica + size);
	if (!replica)
		return NULL;
	*replica = (struct replica){.interface = replica + 1, .handle = handle, .node = (uint8_t)node};
	if (handle->cloned) {
		memcpy(replica->interface, handle->host.interface, size);
		clear_pointers(replica->interface, size);
	} else if (handle->ops->init) {
		handle->ops->init(replica->interface);
	}
	return replica;
}

struct replica *replica_make(handle_t *handle, unsigned node)
{
	struct replica *replica = replica_on(handle, node);
	if (replica)
		return replica;
	data_lock();
	if (!load_relaxed(&handle->others))
		store_release(&handle->others, calloc(STARPU_MAXNODES, sizeof(struct replica * _Atomic)));
	struct replica *_Atomic *others = load_relaxed(&handle->others);
	if (others && !(replica = load_relaxed(&others[node])))
		store_release(&others[node], replica = new_replica(handle, node));
	data_unlock();
	return replica;
}

handle_t *handle_begin(int home, struct starpu_data_interface_ops *ops)
{
	handle_t *handle = pool_allocate(sizeof *handle);
	if (!handle)
		return NULL;
	memset(handle, 0, sizeof *handle);
	bool small = ops->interface_size <= sizeof handle->small_interface;
	handle->host.interface = small ? handle->small_interface : calloc(1, ops->interface_size);
	if (!handle->host.interface) {
		pool_free(handle, sizeof *handle);
		return NULL;
	}
	handle->host.handle = handle;
	handle->ops = ops;
	static _Atomic uint32_t made;
	handle->submission.number =
		atomic_fetch_add_explicit(&made, 1, memory_order_relaxed) % TRACE_MAX_HANDLES + 1;
	handle->is_void = ops->interfaceid == STARPU_VOID_INTERFACE_ID;
	handle->home = handle->is_void ? STARPU_MAIN_RAM : home;
	handle->submission.magic = HANDLE_MAGIC;
	if (ops->init)
		ops->init(handle->host.interface);
	return handle;
}

void handle_complete(handle_t *handle)
{
	handle->cloned = !replica_on(handle, STARPU_MAXNODES - 1);
	handle->size = handle->ops->get_size ? handle->ops->get_size(handle) : 0;
	if (handle->home != NO_NODE) {
		struct replica *replica = or_die(replica_make(handle, (unsigned)handle->home));
		replica->allocated = replica->valid = handle->has_value = true;
	}
	if (handle->home == STARPU_MAIN_RAM)
		store_relaxed(&handle->progress.direct, handle->host.interface);
	spin_lock(&registry.lock);
	list_append(&registry.handles, &handle->registered);
	spin_unlock(&registry.lock);
}

handle_t *handle_create(int home, void *interface, struct starpu_data_interface_ops *ops)
{
	handle_t *handle = handle_begin(home, ops);
	if (!handle)
		return NULL;
	if (ops->register_data_handle)
		ops->register_data_handle(handle, home, interface);
	handle_complete(handle);
	return handle;
}

handle_t *handle_create_like(handle_t *handle)
{
	return handle_create(NO_NODE, handle->host.interface, handle->ops);
}

static void free_replicas(handle_t *handle)
{
	data_lock();
	for (unsigned node = 0; node < node_count; node++)
		if (replica_on(handle, node))
			replica_free(replica_on(handle, node));
	data_unlock();
}

void handle_require_unrecorded(const handle_t *handle, const char *call)
{
	char name[NAME_SIZE];
	if (atomic_load(&handle->recorded))
		fatal("%s: a recorded graph uses %s; call orrery_graph_destroy first", call,
		      handle_describe(handle, name));
}

void handle_destroy(handle_t *handle)
{
	handle_require_unrecorded(handle, "freeing a handle");
	if (handle->spread)
		handle->spread->destroy(handle);
	spin_lock(&registry.lock);
	list_remove(&registry.handles, &handle->registered);
	spin_unlock(&registry.lock);
	struct replica *_Atomic *others = load_relaxed(&handle->others);
	if (others || handle->home != STARPU_MAIN_RAM)
		free_replicas(handle);
	for (size_t slot = 0; handle->shadows && slot < shadow_slot_count(); slot++)
		if (handle->shadows[slot])
			handle_destroy(handle->shadows[slot]);
	if (handle->ops->unregister_data_handle)
		handle->ops->unregister_data_handle(handle);
	for (unsigned node = 0; others && node < STARPU_MAXNODES; node++)
		free(load_relaxed(&others[node]));
	if (handle->host.interface != handle->small_interface)
		free(handle->host.interface);
	free((void *)others);
	free((void *)handle->shadows);
	free(handle->uses);
	free(handle->name);
	free(handle->arrangement);
	handle->submission.magic = 0;
	pool_free(handle, sizeof *handle);
}

const char *handle_describe(const handle_t *handle, char text[static NAME_SIZE])
{
	int length = handle->name ? snprintf(text, NAME_SIZE, "handle \"%.60s\"", handle->name)
				  : snprintf(text, NAME_SIZE, "handle %p", (const void *)handle);
	for (unsigned i = 0; i < handle->coordinate_count && length < NAME_SIZE; i++)
		length +=
			snprintf(text + length, (size_t)(NAME_SIZE - length), "[%d]", handle->coordinates[i]);
	return text;
}

void handles_visit(void (*visit)(handle_t *handle, void *arg), void *arg)
{
	spin_lock(&registry.lock);
	for (struct link *link = registry.handles.first; link; link = link->next)
		visit(container_of(link, handle_t, registered), arg);
	spin_unlock(&registry.lock);
}

handle_t *handles_first(void)
{
	spin_lock(&registry.lock);
	struct link *first = registry.handles.first;
	spin_unlock(&registry.lock);
	return first ? container_of(first, handle_t, registered) : NULL;
}
