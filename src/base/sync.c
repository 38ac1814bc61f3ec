#include "base/sync.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static struct timespec to_timespec(int64_t nanoseconds)
{
	return (struct timespec){.tv_sec = nanoseconds / SECOND, .tv_nsec = nanoseconds % SECOND};
}

int64_t clock_now(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * SECOND + now.tv_nsec;
}

void clock_sleep(int64_t nanoseconds)
{
	struct timespec length = to_timespec(nanoseconds);
	nanosleep(&length, NULL);
}

void clock_spin(int64_t nanoseconds)
{
	for (int64_t end = clock_now() + nanoseconds; clock_now() < end;)
		spin_pause();
}

/* Backing off lets the holder run a burst with the line in its cache. Yielding helps one that was preempted.
 */
void spin_lock_contended(struct spinlock *lock)
{
	enum { LONGEST_BACKOFF = 64 };
	unsigned backoff = 1;
	do {
		for (unsigned i = 0; i < backoff; i++)
			spin_pause();
		if (backoff < LONGEST_BACKOFF)
			backoff *= 2;
		else
			sched_yield();
	} while (load_relaxed(&lock->held) ||
		 atomic_exchange_explicit(&lock->held, true, memory_order_acquire));
}

void word_wait(atomic_uint *word, unsigned expected, int64_t timeout)
{
	struct timespec length = to_timespec(timeout);
	syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, timeout == FOREVER ? NULL : &length);
}

void word_wake(atomic_uint *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

enum { LATCH_SHUT, LATCH_SLEPT_ON, LATCH_OPEN };

/* The wake may name a word that is gone, which futexes allow: every wait tolerates a stray wake. */
void latch_open(struct latch *latch)
{
	if (atomic_exchange(&latch->state, LATCH_OPEN) == LATCH_SLEPT_ON)
		word_wake(&latch->state);
}

bool latch_is_open(struct latch *latch)
{
	return load_acquire(&latch->state) == LATCH_OPEN;
}

void latch_wait(struct latch *latch, atomic_uint *sleepers)
{
	if (latch_is_open(latch))
		return;
	for (int64_t end = clock_now() + SPIN_TIME;
	     load_relaxed(&latch->state) != LATCH_OPEN && clock_now() < end;)
		spin_pause();
	unsigned shut = LATCH_SHUT;
	if (!atomic_compare_exchange_strong(&latch->state, &shut, LATCH_SLEPT_ON))
		return;
	atomic_fetch_add(sleepers, 1);
	while (load_acquire(&latch->state) != LATCH_OPEN)
		word_wait(&latch->state, LATCH_SLEPT_ON, FOREVER);
	atomic_fetch_sub(sleepers, 1);
}
