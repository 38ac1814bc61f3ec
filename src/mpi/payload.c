#include "mpi/payload.h"

#include <limits.h>
#include <string.h>

enum { MOST_DATATYPES = 256 };

struct maker {
	enum starpu_data_interface_id id;
	starpu_mpi_datatype_allocate_func_t make;
	starpu_mpi_datatype_node_allocate_func_t make_on_node;
	starpu_mpi_datatype_free_func_t release;
};

static struct maker makers[MOST_DATATYPES];
static size_t maker_count;

static struct maker *maker_of(enum starpu_data_interface_id id)
{
	for (size_t i = 0; i < maker_count; i++)
		if (makers[i].id == id)
			return &makers[i];
	return NULL;
}

static int add_maker(struct maker maker)
{
	const char *call = "starpu_mpi_datatype_register";
	if (maker.id < STARPU_MAX_INTERFACE_ID || !maker.release || (!maker.make && !maker.make_on_node))
		return core.refuse("%s: it needs two functions, and a data type of the program's own", call);
	session_lock();
	struct maker *place = maker_of(maker.id);
	if (!place && maker_count < MOST_DATATYPES)
		place = &makers[maker_count++];
	if (place)
		*place = maker;
	session_unlock();
	return place ? 0 : core.refuse("%s: more than %d types are registered", call, MOST_DATATYPES);
}

int starpu_mpi_interface_datatype_register(enum starpu_data_interface_id id,
					   starpu_mpi_datatype_allocate_func_t make,
					   starpu_mpi_datatype_free_func_t release)
{
	return add_maker((struct maker){.id = id, .make = make, .release = release});
}

int starpu_mpi_interface_datatype_node_register(enum starpu_data_interface_id id,
						starpu_mpi_datatype_node_allocate_func_t make,
						starpu_mpi_datatype_free_func_t release)
{
	return add_maker((struct maker){.id = id, .make_on_node = make, .release = release});
}

int starpu_mpi_interface_datatype_unregister(enum starpu_data_interface_id id)
{
	session_lock();
	struct maker *maker = maker_of(id);
	if (maker)
		*maker = makers[--maker_count];
	session_unlock();
	return 0;
}

int starpu_mpi_datatype_register(starpu_data_handle_t handle, starpu_mpi_datatype_allocate_func_t make,
				 starpu_mpi_datatype_free_func_t release)
{
	return starpu_mpi_interface_datatype_register(starpu_data_get_interface_id(handle), make, release);
}

int starpu_mpi_datatype_node_register(starpu_data_handle_t handle,
				      starpu_mpi_datatype_node_allocate_func_t make,
				      starpu_mpi_datatype_free_func_t release)
{
	return starpu_mpi_interface_datatype_node_register(starpu_data_get_interface_id(handle), make,
							   release);
}

int starpu_mpi_datatype_unregister(starpu_data_handle_t handle)
{
	return starpu_mpi_interface_datatype_unregister(starpu_data_get_interface_id(handle));
}

static void free_datatype(MPI_Datatype *datatype)
{
	MPI_Type_free(datatype);
}

/* MPI counts in ints, so this is whole chunks and a rest. */
static MPI_Datatype repeated(MPI_Datatype item, size_t count, size_t step)
{
	enum { CHUNK = 1 << 30 };
	MPI_Datatype rest;
	MPI_Type_create_hvector((int)(count % CHUNK), 1, (MPI_Aint)step, item, &rest);
	if (count < CHUNK)
		return rest;
	MPI_Datatype parts[] = {MPI_DATATYPE_NULL, rest};
	MPI_Datatype chunk;
	MPI_Datatype whole;
	MPI_Type_create_hvector(CHUNK, 1, (MPI_Aint)step, item, &chunk);
	MPI_Type_create_hvector((int)(count / CHUNK), 1, (MPI_Aint)(CHUNK * step), chunk, &parts[0]);
	MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, (MPI_Aint)((count - count % CHUNK) * step)},
			       parts, &whole);
	MPI_Type_free(&chunk);
	MPI_Type_free(&parts[0]);
	MPI_Type_free(&parts[1]);
	return whole;
}

static void describe_runs(struct payload *payload, const struct runs *runs)
{
	MPI_Datatype datatype = repeated(MPI_BYTE, runs->run, 1);
	for (unsigned d = 0; d < runs->rank; d++) {
		MPI_Datatype inner = datatype;
		datatype = repeated(inner, runs->loop[d].count, runs->loop[d].from_step);
		MPI_Type_free(&inner);
	}
	MPI_Type_commit(&datatype);
	payload->datatype = datatype;
	payload->release = free_datatype;
}

bool payload_is_dense(const handle_t *handle)
{
	return core.layout_is_dense(handle->ops->interfaceid);
}

static void *find_runs(struct runs *runs, const void *interface)
{
	struct layout layout;
	core.layout_read(&layout, interface);
	core.layout_runs(runs, &layout, &layout);
	return (void *)layout.origin.ptr;
}

void *payload_at_hand(const handle_t *handle, size_t *bytes)
{
	const void *interface = load_acquire(&handle->progress.direct);
	if (!interface || !payload_is_dense(handle))
		return NULL;
	struct runs runs;
	void *address = find_runs(&runs, interface);
	*bytes = runs.run;
	return runs.rank || !runs.run ? NULL : address;
}

static void open_dense(struct payload *payload, handle_t *handle, unsigned node)
{
	struct runs runs;
	void *address = find_runs(&runs, replica_on(handle, node)->interface);
	*payload = (struct payload){.address = address, .bytes = runs.run};
	for (unsigned d = 0; d < runs.rank; d++)
		payload->bytes *= runs.loop[d].count;
	if (runs.rank && payload->bytes)
		describe_runs(payload, &runs);
}

static bool open_datatype(struct payload *payload, handle_t *handle, unsigned node)
{
	const struct maker *maker = maker_of(handle->ops->interfaceid);
	MPI_Datatype datatype = MPI_DATATYPE_NULL;
	if (!maker ||
	    (maker->make ? maker->make(handle, &datatype) : maker->make_on_node(handle, node, &datatype)))
		return false;
	MPI_Count bytes = 0;
	MPI_Type_size_x(datatype, &bytes);
	*payload = (struct payload){starpu_data_handle_to_pointer(handle, node),
				    (size_t)bytes,
				    datatype,
				    maker->release,
				    FORM_DATATYPE,
				    BUFFER_OF_HANDLE};
	return true;
}

/* It comes from where unpack_data methods expect it to. */
static struct payload own_buffer(size_t bytes, enum form form)
{
	void *buffer = bytes ? or_fail((void *)starpu_malloc_on_node_flags(STARPU_MAIN_RAM, bytes, 0)) : NULL;
	return (struct payload){.address = buffer, .bytes = bytes, .form = form, .buffer = BUFFER_FROM_NODE};
}

void payload_open_to_send(struct payload *payload, handle_t *handle, unsigned node)
{
	if (likely(payload_is_dense(handle))) {
		open_dense(payload, handle, node);
	} else if (!open_datatype(payload, handle, node)) {
		char name[NAME_SIZE];
		void *buffer = NULL;
		starpu_ssize_t bytes = 0;
		if (!handle->ops->pack_data || handle->ops->pack_data(handle, node, &buffer, &bytes) ||
		    bytes < 0)
			session_fail("%s cannot be sent: its type has no MPI datatype, and no pack_data "
				     "method that succeeds",
				     core.handle_describe(handle, name));
		*payload = (struct payload){.address = buffer,
					    .bytes = (size_t)bytes,
					    .form = FORM_PACKED,
					    .buffer = BUFFER_FROM_NODE};
	}
}

void payload_open_to_receive(struct payload *payload, handle_t *handle, unsigned node, enum form form,
			     size_t bytes, int sender)
{
	static const char *const sent_as[] = {"dense data", "a registered MPI datatype", "packed data"};
	char name[NAME_SIZE];
	bool dense = payload_is_dense(handle);
	if (likely(form == FORM_DENSE && dense))
		open_dense(payload, handle, node);
	else if (form == FORM_PACKED && !dense && (handle->ops->peek_data || handle->ops->unpack_data))
		*payload = own_buffer(bytes, form);
	else if (form != FORM_DATATYPE || !open_datatype(payload, handle, node))
		session_fail("rank %d sends %s, which the type of %s cannot read", sender, sent_as[form],
			     core.handle_describe(handle, name));
	if (unlikely(payload->bytes != bytes))
		session_fail("rank %d sends %zu bytes for %s, which holds %zu", sender, bytes,
			     core.handle_describe(handle, name), payload->bytes);
}

/* Ranks share one representation of data, in which packing only drops the gaps. */
void payload_read(const struct payload *payload, void *to)
{
	if (payload->release)
		MPI_Pack(payload->address, 1, payload->datatype, to, (int)payload->bytes, &(int){0},
			 session.comm);
	else if (payload->bytes)
		memcpy(to, payload->address, payload->bytes);
}

void payload_write(const struct payload *payload, const void *from)
{
	if (payload->release)
		MPI_Unpack(from, (int)payload->bytes, &(int){0}, payload->address, 1, payload->datatype,
			   session.comm);
	else if (payload->bytes)
		memcpy(payload->address, from, payload->bytes);
}

struct parcel payload_parcel(struct payload *payload)
{
	if (!payload->release && payload->bytes > INT_MAX)
		describe_runs(payload, &(struct runs){.run = payload->bytes});
	if (payload->release)
		return (struct parcel){payload->address, 1, payload->datatype};
	return (struct parcel){payload->address, (int)payload->bytes,
			       payload->form == FORM_DATATYPE ? MPI_PACKED : MPI_BYTE};
}

struct payload payload_of_copy(const void *from, size_t bytes)
{
	return (struct payload){.address = memcpy(or_fail(pool_allocate(bytes)), from, bytes),
				.bytes = bytes,
				.buffer = BUFFER_FROM_POOL};
}

/* A message to oneself packs any amount, where MPI_Pack stops at 2 GiB. */
void payload_detach(struct payload *payload)
{
	if (payload->buffer != BUFFER_OF_HANDLE)
		return;
	struct payload copy = own_buffer(payload->bytes, payload->form);
	struct parcel from = payload_parcel(payload);
	struct parcel to = payload_parcel(&copy);
	MPI_Sendrecv(from.address, from.count, from.datatype, 0, 0, to.address, to.count, to.datatype, 0, 0,
		     MPI_COMM_SELF, MPI_STATUS_IGNORE);
	payload_close(payload);
	*payload = copy;
}

void payload_deliver(struct payload *payload, handle_t *handle)
{
	if (likely(payload->form != FORM_PACKED))
		return;
	char name[NAME_SIZE];
	const struct starpu_data_interface_ops *ops = handle->ops;
	payload->buffer = ops->peek_data ? BUFFER_FROM_NODE : BUFFER_OF_HANDLE;
	if ((ops->peek_data ? ops->peek_data : ops->unpack_data)(handle, STARPU_MAIN_RAM, payload->address,
								 payload->bytes))
		session_fail("%s has failed to unpack what was received", core.handle_describe(handle, name));
}

void payload_close(struct payload *payload)
{
	if (payload->release)
		payload->release(&payload->datatype);
	if (payload->buffer == BUFFER_FROM_POOL)
		pool_free(payload->address, payload->bytes);
	if (payload->buffer == BUFFER_FROM_NODE && payload->address)
		starpu_free_on_node_flags(STARPU_MAIN_RAM, (uintptr_t)payload->address, payload->bytes, 0);
}
