/* The per-thread buffers of a trace, and the file that they live in and drain to. See format.h.
 *
 * Memory is bounded by the threads that record at one time: a thread that ends hands its buffer on. */
#include "trace/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
	LIVE_BYTES = sizeof(struct trace_chunk) + TRACE_CHUNK_EVENTS * sizeof(struct trace_event),
	KNOWN_TEXTS = 256,
};

struct buffer {
	struct buffer *next;
	struct trace_chunk *live;
	bool taken;
	struct known_text {
		uint64_t hash;
		uint32_t number;
	} texts[KNOWN_TEXTS];
	struct trace_chunk packed;
	unsigned char packed_bytes[TRACE_PACKED_MAX];
};

static struct {
	pthread_mutex_t lock; /* guards the header, `end`, and the list of buffers */
	int fd;
	struct trace_header *header;
	uint64_t end, limit;
	struct buffer *buffers;
	uint32_t buffer_count;
	pthread_key_t owner; /* each thread's buffer */
	_Atomic uint32_t texts;
	atomic_bool open, failed; /* a thread that finds it open sees the rest set up */
	void (*on_failure)(int error);
} recorder = {.lock = PTHREAD_MUTEX_INITIALIZER};

THREAD_LOCAL struct recorder_cursor recorder_cursor;
unsigned recorder_session = 1;
static THREAD_LOCAL struct buffer *own;

/* Called with the lock held. */
static void fail(int error)
{
	if (atomic_exchange(&recorder.failed, true))
		return;
	recorder.header->state = TRACE_OUT_OF_SPACE;
	recorder.on_failure(error);
}

/* Claims the next `bytes` of the file, with the lock held. Returns their offset, or -EFBIG. */
static off_t claim(uint64_t bytes, uint64_t alignment)
{
	uint64_t offset = (recorder.end + alignment - 1) / alignment * alignment;
	if (offset + bytes > recorder.limit)
		return -EFBIG;
	recorder.end = offset + bytes;
	return (off_t)offset;
}

/* Maps new space. It is allocated first, since a store to a hole on a full disk would raise SIGBUS. */
static void *map_new(size_t bytes)
{
	off_t offset = claim(bytes, (uint64_t)sysconf(_SC_PAGESIZE));
	errno = offset < 0 ? (int)-offset : posix_fallocate(recorder.fd, offset, (off_t)bytes);
	if (errno)
		return NULL;
	void *space = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, recorder.fd, offset);
	return space == MAP_FAILED ? NULL : space;
}

/* The narrowest of a few tries, so that being preempted between the two clocks does not skew the trace. */
static void read_both_clocks(uint64_t *ns, uint64_t *ticks)
{
	uint64_t narrowest = UINT64_MAX;
	for (int i = 0; i < 3; i++) {
		uint64_t before = recorder_ticks();
		uint64_t now = (uint64_t)clock_now();
		uint64_t width = recorder_ticks() - before;
		if (width <= narrowest) {
			narrowest = width;
			*ns = now;
			*ticks = before + width / 2;
		}
	}
}

static void calibrate(void)
{
	struct trace_header *header = recorder.header;
	uint64_t ns = 0;
	uint64_t ticks = 0;
	read_both_clocks(&ns, &ticks);
	header->ns_per_tick = (double)(ns - header->origin_ns) / (double)(ticks - header->origin_ticks);
}

void recorder_calibrate(void)
{
	pthread_mutex_lock(&recorder.lock);
	calibrate();
	pthread_mutex_unlock(&recorder.lock);
}

static void hand_on(void *buffer)
{
	pthread_mutex_lock(&recorder.lock);
	if (recorder_cursor.session == recorder_session)
		((struct buffer *)buffer)->taken = false;
	recorder_cursor.session = 0;
	pthread_mutex_unlock(&recorder.lock);
}

int recorder_open(int fd, uint32_t rank, void (*on_failure)(int error))
{
	struct trace_header header = {.magic = TRACE_MAGIC, .version = TRACE_VERSION, .rank = rank};
	read_both_clocks(&header.origin_ns, &header.origin_ticks);
	struct timespec day;
	clock_gettime(CLOCK_REALTIME, &day);
	header.clock_offset = day.tv_sec * INT64_C(1000000000) + day.tv_nsec - clock_now();

	/* Writing past the process's limit on file size would raise SIGXFSZ. */
	struct rlimit size;
	getrlimit(RLIMIT_FSIZE, &size);
	recorder.limit = size.rlim_cur < TRACE_MAX_FILE_BYTES ? size.rlim_cur : TRACE_MAX_FILE_BYTES;
	recorder.fd = fd;
	recorder.end = 0;
	recorder.texts = 0;
	recorder.on_failure = on_failure;
	int error = pthread_key_create(&recorder.owner, hand_on);
	if (error)
		return -error;
	recorder.header = map_new(sizeof header);
	if (!recorder.header) {
		error = errno;
		pthread_key_delete(recorder.owner);
		return -error;
	}
	*recorder.header = header;
	calibrate();
	recorder.failed = false;
	recorder.open = true;
	return 0;
}

bool recorder_is_open(void)
{
	return recorder.open;
}

void recorder_set_rank(uint32_t rank, int64_t clock_offset)
{
	pthread_mutex_lock(&recorder.lock);
	recorder.header->rank = rank;
	recorder.header->clock_offset = clock_offset;
	pthread_mutex_unlock(&recorder.lock);
}

void recorder_close(void)
{
	pthread_mutex_lock(&recorder.lock);
	calibrate();
	if (!recorder.failed) {
		recorder.header->file_bytes = recorder.end;
		recorder.header->state = TRACE_FINISHED;
	}
	munmap(recorder.header, sizeof *recorder.header);
	while (recorder.buffers) {
		struct buffer *buffer = recorder.buffers;
		recorder.buffers = buffer->next;
		munmap(buffer->live, LIVE_BYTES);
		free(buffer);
	}
	recorder.buffer_count = 0;
	pthread_key_delete(recorder.owner);
	recorder.open = false;
	recorder_session++;
	pthread_mutex_unlock(&recorder.lock);
}

static struct buffer *new_buffer(void)
{
	if (recorder.buffer_count == TRACE_MAX_THREADS) {
		errno = EUSERS;
		return NULL;
	}
	struct buffer *buffer = calloc(1, sizeof *buffer);
	if (!buffer)
		return NULL;
	buffer->live = map_new(LIVE_BYTES);
	if (!buffer->live) {
		free(buffer);
		return NULL;
	}
	buffer->live->thread = recorder.buffer_count++;
	buffer->live->magic = TRACE_LIVE_MAGIC;
	buffer->next = recorder.buffers;
	recorder.buffers = buffer;
	return buffer;
}

static bool take_buffer(void)
{
	pthread_mutex_lock(&recorder.lock);
	own = recorder.buffers;
	while (own && own->taken)
		own = own->next;
	if (!own)
		own = new_buffer();
	if (own) {
		own->taken = true;
		pthread_setspecific(recorder.owner, own);
		recorder_cursor = (struct recorder_cursor){own->live, recorder_session};
	} else {
		fail(errno);
	}
	calibrate();
	pthread_mutex_unlock(&recorder.lock);
	return own != NULL;
}

static bool drain(struct buffer *buffer)
{
	struct trace_chunk *live = buffer->live;
	uint64_t fill = live->fill;
	size_t packed = trace_pack((struct trace_event *)(live + 1), (uint32_t)fill, buffer->packed_bytes);
	buffer->packed = (struct trace_chunk){TRACE_PACKED_MAGIC, live->thread, fill, packed, 0};
	size_t bytes = sizeof buffer->packed + packed;

	pthread_mutex_lock(&recorder.lock);
	calibrate();
	off_t offset = claim(bytes, TRACE_ALIGNMENT);
	pthread_mutex_unlock(&recorder.lock);
	ssize_t written = offset < 0 ? 0 : pwrite(recorder.fd, &buffer->packed, bytes, offset);
	if (written == (ssize_t)bytes) {
		live->fill = ((fill >> 32) + 1) << 32;
		return true;
	}
	int error = written < 0 ? errno : ENOSPC;
	pthread_mutex_lock(&recorder.lock);
	fail(offset < 0 ? (int)-offset : error);
	pthread_mutex_unlock(&recorder.lock);
	return false;
}

bool recorder_make_room(uint32_t count)
{
	if (!recorder.open || recorder.failed ||
	    (recorder_cursor.session != recorder_session && !take_buffer()))
		return false;
	return (uint32_t)own->live->fill + count <= TRACE_CHUNK_EVENTS || drain(own);
}

static void put_text(const char *text, size_t length, uint32_t number)
{
	uint32_t count = 1 + trace_text_events(length);
	if (!recorder_make_room(count))
		return;
	struct trace_event *event = (struct trace_event *)(own->live + 1) + (uint32_t)own->live->fill;
	memset(event, 0, count * sizeof *event);
	*event = (struct trace_event){.kind = TRACE_TEXT, .place = (uint16_t)length, .name = number};
	memcpy(event + 1, text, length);
	own->live->fill += count;
}

uint32_t recorder_text(const char *text)
{
	if (!text || (recorder_cursor.session != recorder_session && !recorder_make_room(0)))
		return 0;
	/* Texts are known by content, not by address: programs reuse the storage of names. This is FNV-1a. */
	uint64_t hash = UINT64_C(0xcbf29ce484222325);
	size_t length = 0;
	for (; text[length] && length < TRACE_MAX_TEXT; length++)
		hash = (hash ^ (unsigned char)text[length]) * UINT64_C(0x100000001b3);
	struct known_text *known = &own->texts[hash % KNOWN_TEXTS];
	if (known->hash != hash) {
		*known = (struct known_text){hash, ++recorder.texts};
		put_text(text, length, known->number);
	}
	return known->number;
}

uint32_t recorder_stand_in(const void *codelet)
{
	if (recorder_cursor.session != recorder_session && !recorder_make_room(0))
		return 0;
	uint64_t hash = (uintptr_t)codelet * UINT64_C(0x9e3779b97f4a7c15);
	struct known_text *known = &own->texts[(hash >> 56) % KNOWN_TEXTS];
	if (known->hash != hash) {
		char text[32];
		int length =
			snprintf(text, sizeof text, "codelet@%05x", (unsigned)(uintptr_t)codelet % 0x100000);
		*known = (struct known_text){hash, ++recorder.texts};
		put_text(text, (size_t)length, known->number);
	}
	return known->number;
}
