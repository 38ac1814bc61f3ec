/* The sender's half of the protocol. */
#include "mpi/exchange.h"

struct account {
	size_t credit;
	_Atomic size_t bytes; /* sent so far */
	size_t values;
};

static struct account *accounts;
static struct list offers; /* not yet granted */

void sending_open(void)
{
	accounts = or_fail(calloc((size_t)session.size, sizeof *accounts));
	for (int peer = 0; peer < session.size; peer++)
		accounts[peer].credit = credit_allowance();
}

void sending_close(void)
{
	for (int peer = 0; peer < session.size && core.setting_integer(SETTING_MPI_STATS); peer++)
		if (accounts[peer].values)
			core.report("rank %d sent rank %d %zu values, of %zu bytes in all", session.me, peer,
				    accounts[peer].values, load_relaxed(&accounts[peer].bytes));
	free(accounts);
}

void starpu_mpi_comm_stats_retrieve(size_t *bytes)
{
	session_require(check_session(__func__));
	for (int peer = 0; peer < session.size; peer++)
		bytes[peer] = load_relaxed(&accounts[peer].bytes);
}

bool send_copy_early(struct transfer *send)
{
	size_t bytes = 0;
	const void *value =
		send->order.direction == SEND ? payload_at_hand(send->order.handle, &bytes) : NULL;
	if (!value || bytes > WIRE_MOST_INLINE)
		return false;
	send->payload = payload_of_copy(value, bytes);
	return true;
}

void send_posted(struct transfer *send)
{
	send->queued.kind = CHANNEL_SENDS;
	send->first = channel_push(&send->queued);
}

/* Returns whether the data is at hand. */
static bool open_payload(struct transfer *send)
{
	if (!send->turn)
		return true;
	if (!transfer_fetch(send))
		return false;
	payload_open_to_send(&send->payload, send->order.handle, send->turn->place.node);
	return true;
}

/* Returns whether the send can be announced, and its size if so. A value on a device is not fetched yet:
 * pinned there for an unknown time, it could leave no room for the tasks that its receiver is waiting for. */
static bool prepare(struct transfer *send, size_t *bytes)
{
	if (send->turn && send->state == TURN_COME && session.cuda_aware) {
		*bytes = starpu_data_get_size(send->order.handle);
		send->node = transfer_choose_node(send, *bytes);
	}
	if (send->node != STARPU_MAIN_RAM)
		return true;
	if (!open_payload(send))
		return false;
	*bytes = send->payload.bytes;
	return true;
}

static void send_inline(struct transfer *send, const struct record *record)
{
	payload_read(&send->payload, wire_put(send->queued.address.peer, record));
	payload_close(&send->payload);
	if (!send->completed)
		transfer_complete(send, record->bytes);
}

/* Sends the value or offers it. */
static void announce(struct transfer *send, size_t bytes)
{
	struct address address = send->queued.address;
	struct account *account = &accounts[address.peer];
	store_relaxed(&account->bytes, load_relaxed(&account->bytes) + bytes);
	account->values++;
	send->offered = send->order.direction == SEND_SYNCHRONOUSLY || bytes > WIRE_MOST_INLINE ||
			credit_cost(bytes) > account->credit;
	struct record record = {send->offered ? RECORD_OFFER : RECORD_DATA,
				(uint8_t)send->payload.form,
				address.context,
				address.tag,
				bytes,
				(uintptr_t)send,
				send->order.priority};
	if (send->offered) {
		wire_put(address.peer, &record);
		list_append(&offers, &send->offer);
	} else {
		account->credit -= credit_cost(bytes);
		send_inline(send, &record);
	}
}

static void launch(struct transfer *send)
{
	if (send->node == STARPU_MAIN_RAM || open_payload(send))
		transfer_launch(send);
}

void send_advance(struct transfer *send)
{
	if (send->offered) {
		if (send->bulk_tag)
			launch(send);
		return;
	}
	size_t bytes = 0;
	while (send && send->first && send->state != TURN_AWAITED && prepare(send, &bytes)) {
		announce(send, bytes);
		struct queued *next = channel_pop(CHANNEL_SENDS, send->queued.address)->next;
		if (!send->offered)
			transfer_free(send);
		send = next ? container_of(next, struct transfer, queued) : NULL;
		if (send)
			send->first = true;
	}
}

void send_take_record(int peer, const struct record *record)
{
	if (record->kind == RECORD_CREDIT) {
		accounts[peer].credit += record->bytes;
		return;
	}
	struct transfer *send = (struct transfer *)(uintptr_t)record->token;
	list_remove(&offers, &send->offer);
	if (record->kind == RECORD_GRANT) {
		send->bulk_tag = (int)record->tag;
		launch(send);
	} else {
		send_inline(send,
			    &(struct record){RECORD_ANSWER, (uint8_t)send->payload.form,
					     .bytes = send->payload.bytes, .token = (uint64_t)record->tag});
		transfer_free(send);
	}
}

static struct transfer *offer_of(struct link *link)
{
	return container_of(link, struct transfer, offer);
}

static bool can_detach(const struct transfer *send)
{
	return !send->completed && send->order.direction == SEND;
}

bool sends_can_detach(void)
{
	for (struct link *link = offers.first; link; link = link->next)
		if (can_detach(offer_of(link)))
			return true;
	return false;
}

/* A value that must first leave its device is copied aside by a later call. */
void sends_detach(void)
{
	for (struct link *link = offers.first; link; link = link->next) {
		struct transfer *send = offer_of(link);
		if (!can_detach(send) || (send->node != STARPU_MAIN_RAM && !open_payload(send)))
			continue;
		payload_detach(&send->payload);
		transfer_complete(send, send->payload.bytes);
	}
}

bool sends_are_offered(void)
{
	return offers.first;
}

void sends_report(unsigned most)
{
	for (struct link *link = offers.first; link && most; link = link->next, most--) {
		struct address address = offer_of(link)->queued.address;
		core.report("  rank %d waits for rank %d to receive tag %lld", session.me, address.peer,
			    (long long)address.tag);
	}
}
