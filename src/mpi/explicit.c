/* The explicit sends and receives. */
#include "mpi/transfer.h"

static struct order order_of(enum direction direction, handle_t *handle, int rank, int64_t tag, int priority,
			     MPI_Comm comm, const char *call)
{
	return (struct order){direction, handle, group_of(comm, call), rank, tag, .priority = priority};
}

static int detach(struct order order, void (*callback)(void *), void *arg, const char *call)
{
	order.callback = callback;
	order.arg = arg;
	return transfer_start(&order, call);
}

static int start_request(struct order order, starpu_mpi_req *request, const char *call)
{
	if (!request)
		return core.refuse("%s: the place for the request is null", call);
	order.receipt = or_fail(calloc(1, sizeof *order.receipt));
	int status = transfer_start(&order, call);
	*request = status ? NULL : order.receipt;
	if (status)
		free(order.receipt);
	return status;
}

static int check_request(const starpu_mpi_req *request, const char *call)
{
	return request && *request ? 0 : core.refuse("%s: the request is null, or has been completed", call);
}

static void end_request(starpu_mpi_req *request, MPI_Status *status)
{
	receipt_wait(*request, status);
	free(*request);
	*request = NULL;
}

int starpu_mpi_wait(starpu_mpi_req *request, MPI_Status *status)
{
	int outcome = check_request(request, __func__);
	if (!outcome && !(outcome = core.check_may_await_transfer(__func__)))
		end_request(request, status);
	return outcome;
}

int starpu_mpi_test(starpu_mpi_req *request, int *done, MPI_Status *status)
{
	int outcome = check_request(request, __func__);
	*done = !outcome && latch_is_open(&((struct receipt *)*request)->done);
	if (*done)
		end_request(request, status);
	return outcome;
}

int starpu_mpi_send_prio(starpu_data_handle_t handle, int dest, starpu_mpi_tag_t tag, int priority,
			 MPI_Comm comm)
{
	const char *call = "starpu_mpi_send";
	return transfer_perform(order_of(SEND, handle, dest, tag, priority, comm, call), MPI_STATUS_IGNORE,
				call);
}

int starpu_mpi_send(starpu_data_handle_t handle, int dest, starpu_mpi_tag_t tag, MPI_Comm comm)
{
	return starpu_mpi_send_prio(handle, dest, tag, 0, comm);
}

int starpu_mpi_recv_prio(starpu_data_handle_t handle, int source, starpu_mpi_tag_t tag, int priority,
			 MPI_Comm comm, MPI_Status *status)
{
	const char *call = "starpu_mpi_recv";
	return transfer_perform(order_of(RECEIVE, handle, source, tag, priority, comm, call), status, call);
}

int starpu_mpi_recv(starpu_data_handle_t handle, int source, starpu_mpi_tag_t tag, MPI_Comm comm,
		    MPI_Status *status)
{
	return starpu_mpi_recv_prio(handle, source, tag, 0, comm, status);
}

int starpu_mpi_isend_prio(starpu_data_handle_t handle, starpu_mpi_req *request, int dest,
			  starpu_mpi_tag_t tag, int priority, MPI_Comm comm)
{
	const char *call = "starpu_mpi_isend";
	return start_request(order_of(SEND, handle, dest, tag, priority, comm, call), request, call);
}

int starpu_mpi_isend(starpu_data_handle_t handle, starpu_mpi_req *request, int dest, starpu_mpi_tag_t tag,
		     MPI_Comm comm)
{
	return starpu_mpi_isend_prio(handle, request, dest, tag, 0, comm);
}

int starpu_mpi_issend_prio(starpu_data_handle_t handle, starpu_mpi_req *request, int dest,
			   starpu_mpi_tag_t tag, int priority, MPI_Comm comm)
{
	const char *call = "starpu_mpi_issend";
	return start_request(order_of(SEND_SYNCHRONOUSLY, handle, dest, tag, priority, comm, call), request,
			     call);
}

int starpu_mpi_issend(starpu_data_handle_t handle, starpu_mpi_req *request, int dest, starpu_mpi_tag_t tag,
		      MPI_Comm comm)
{
	return starpu_mpi_issend_prio(handle, request, dest, tag, 0, comm);
}

int starpu_mpi_irecv(starpu_data_handle_t handle, starpu_mpi_req *request, int source, starpu_mpi_tag_t tag,
		     MPI_Comm comm)
{
	return start_request(order_of(RECEIVE, handle, source, tag, 0, comm, __func__), request, __func__);
}

int starpu_mpi_isend_detached_prio(starpu_data_handle_t handle, int dest, starpu_mpi_tag_t tag, int priority,
				   MPI_Comm comm, void (*callback)(void *), void *arg)
{
	const char *call = "starpu_mpi_isend_detached";
	return detach(order_of(SEND, handle, dest, tag, priority, comm, call), callback, arg, call);
}

int starpu_mpi_isend_detached(starpu_data_handle_t handle, int dest, starpu_mpi_tag_t tag, MPI_Comm comm,
			      void (*callback)(void *), void *arg)
{
	return starpu_mpi_isend_detached_prio(handle, dest, tag, 0, comm, callback, arg);
}

int starpu_mpi_issend_detached_prio(starpu_data_handle_t handle, int dest, starpu_mpi_tag_t tag, int priority,
				    MPI_Comm comm, void (*callback)(void *), void *arg)
{
	const char *call = "starpu_mpi_issend_detached";
	return detach(order_of(SEND_SYNCHRONOUSLY, handle, dest, tag, priority, comm, call), callback, arg,
		      call);
}

int starpu_mpi_issend_detached(starpu_data_handle_t handle, int dest, starpu_mpi_tag_t tag, MPI_Comm comm,
			       void (*callback)(void *), void *arg)
{
	return starpu_mpi_issend_detached_prio(handle, dest, tag, 0, comm, callback, arg);
}

int starpu_mpi_irecv_detached_prio(starpu_data_handle_t handle, int source, starpu_mpi_tag_t tag,
				   int priority, MPI_Comm comm, void (*callback)(void *), void *arg)
{
	const char *call = "starpu_mpi_irecv_detached";
	return detach(order_of(RECEIVE, handle, source, tag, priority, comm, call), callback, arg, call);
}

int starpu_mpi_irecv_detached(starpu_data_handle_t handle, int source, starpu_mpi_tag_t tag, MPI_Comm comm,
			      void (*callback)(void *), void *arg)
{
	return starpu_mpi_irecv_detached_prio(handle, source, tag, 0, comm, callback, arg);
}

int starpu_mpi_irecv_detached_sequential_consistency(starpu_data_handle_t handle, int source,
						     starpu_mpi_tag_t tag, MPI_Comm comm,
						     void (*callback)(void *), void *arg,
						     int sequential_consistency)
{
	struct order order = order_of(RECEIVE, handle, source, tag, 0, comm, __func__);
	order.unordered = !sequential_consistency;
	return detach(order, callback, arg, __func__);
}

static void notify(void *unlock)
{
	starpu_tag_notify_from_apps(*(starpu_tag_t *)unlock);
	free(unlock);
}

static int unlock_after(enum direction direction, unsigned count, starpu_data_handle_t *handles,
			const int *ranks, const starpu_mpi_tag_t *tags, const int *priorities,
			MPI_Comm *comms, starpu_tag_t unlock)
{
	const char *call = direction == SEND ? "starpu_mpi_isend_detached_unlock_tag"
					     : "starpu_mpi_irecv_detached_unlock_tag";
	starpu_tag_t *kept = or_fail(malloc(sizeof *kept));
	*kept = unlock;
	struct countdown *countdown = countdown_create(notify, kept);
	int status = 0;
	for (unsigned i = 0; i < count && !status; i++)
		status = countdown_start(countdown,
					 order_of(direction, handles[i], ranks[i], tags[i],
						  priorities ? priorities[i] : 0, comms[i], call),
					 call);
	countdown_step(countdown);
	return status;
}

int starpu_mpi_isend_array_detached_unlock_tag_prio(unsigned count, starpu_data_handle_t *handles, int *dests,
						    starpu_mpi_tag_t *tags, int *priorities, MPI_Comm *comms,
						    starpu_tag_t unlock)
{
	return unlock_after(SEND, count, handles, dests, tags, priorities, comms, unlock);
}

int starpu_mpi_isend_array_detached_unlock_tag(unsigned count, starpu_data_handle_t *handles, int *dests,
					       starpu_mpi_tag_t *tags, MPI_Comm *comms, starpu_tag_t unlock)
{
	return unlock_after(SEND, count, handles, dests, tags, NULL, comms, unlock);
}

int starpu_mpi_irecv_array_detached_unlock_tag(unsigned count, starpu_data_handle_t *handles, int *sources,
					       starpu_mpi_tag_t *tags, MPI_Comm *comms, starpu_tag_t unlock)
{
	return unlock_after(RECEIVE, count, handles, sources, tags, NULL, comms, unlock);
}

int starpu_mpi_isend_detached_unlock_tag_prio(starpu_data_handle_t handle, int dest, starpu_mpi_tag_t tag,
					      int priority, MPI_Comm comm, starpu_tag_t unlock)
{
	return unlock_after(SEND, 1, &handle, &dest, &tag, &priority, &comm, unlock);
}

int starpu_mpi_isend_detached_unlock_tag(starpu_data_handle_t handle, int dest, starpu_mpi_tag_t tag,
					 MPI_Comm comm, starpu_tag_t unlock)
{
	return unlock_after(SEND, 1, &handle, &dest, &tag, NULL, &comm, unlock);
}

int starpu_mpi_irecv_detached_unlock_tag(starpu_data_handle_t handle, int source, starpu_mpi_tag_t tag,
					 MPI_Comm comm, starpu_tag_t unlock)
{
	return unlock_after(RECEIVE, 1, &handle, &source, &tag, NULL, &comm, unlock);
}
