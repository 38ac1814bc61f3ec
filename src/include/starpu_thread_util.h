/* POSIX thread calls that abort with a message when they fail. */
#ifndef ORRERY_STARPU_THREAD_UTIL_H
#define ORRERY_STARPU_THREAD_UTIL_H

#include <starpu_thread.h>
#include <starpu_util.h>

/* Returns `result` if it is 0 or `tolerated`, and aborts otherwise. */
static inline int orrery_pthread_result(int result, int tolerated, const char *call, const char *file,
					int line)
{
	if (STARPU_UNLIKELY(result != 0 && result != tolerated)) {
		fprintf(stderr, "%s:%d: %s: %s\n", file, line, call, strerror(result));
		abort();
	}
	return result;
}

#define ORRERY_PTHREAD_TRY(call, tolerated) orrery_pthread_result(call, tolerated, #call, __FILE__, __LINE__)
#define ORRERY_PTHREAD(call) ((void)ORRERY_PTHREAD_TRY(call, 0))

#define STARPU_PTHREAD_CREATE(thread, attr, routine, arg)                                                    \
	ORRERY_PTHREAD(pthread_create(thread, attr, routine, arg))
#define STARPU_PTHREAD_JOIN(thread, result) ORRERY_PTHREAD(pthread_join(thread, result))

#define STARPU_PTHREAD_KEY_CREATE(key, destructor) ORRERY_PTHREAD(pthread_key_create(key, destructor))
#define STARPU_PTHREAD_KEY_DELETE(key) ORRERY_PTHREAD(pthread_key_delete(key))
#define STARPU_PTHREAD_SETSPECIFIC(key, value) ORRERY_PTHREAD(pthread_setspecific(key, value))

#define STARPU_PTHREAD_MUTEX_INIT(mutex, attr) ORRERY_PTHREAD(pthread_mutex_init(mutex, attr))
#define STARPU_PTHREAD_MUTEX_DESTROY(mutex) ORRERY_PTHREAD(pthread_mutex_destroy(mutex))
#define STARPU_PTHREAD_MUTEX_LOCK(mutex) ORRERY_PTHREAD(pthread_mutex_lock(mutex))
#define STARPU_PTHREAD_MUTEX_UNLOCK(mutex) ORRERY_PTHREAD(pthread_mutex_unlock(mutex))

#define STARPU_PTHREAD_COND_INIT(cond, attr) ORRERY_PTHREAD(pthread_cond_init(cond, attr))
#define STARPU_PTHREAD_COND_DESTROY(cond) ORRERY_PTHREAD(pthread_cond_destroy(cond))
#define STARPU_PTHREAD_COND_SIGNAL(cond) ORRERY_PTHREAD(pthread_cond_signal(cond))
#define STARPU_PTHREAD_COND_BROADCAST(cond) ORRERY_PTHREAD(pthread_cond_broadcast(cond))
#define STARPU_PTHREAD_COND_WAIT(cond, mutex) ORRERY_PTHREAD(pthread_cond_wait(cond, mutex))

#define STARPU_PTHREAD_RWLOCK_INIT(lock, attr) ORRERY_PTHREAD(pthread_rwlock_init(lock, attr))
#define STARPU_PTHREAD_RWLOCK_DESTROY(lock) ORRERY_PTHREAD(pthread_rwlock_destroy(lock))
#define STARPU_PTHREAD_RWLOCK_RDLOCK(lock) ORRERY_PTHREAD(pthread_rwlock_rdlock(lock))
#define STARPU_PTHREAD_RWLOCK_WRLOCK(lock) ORRERY_PTHREAD(pthread_rwlock_wrlock(lock))
#define STARPU_PTHREAD_RWLOCK_UNLOCK(lock) ORRERY_PTHREAD(pthread_rwlock_unlock(lock))

#define STARPU_PTHREAD_BARRIER_INIT(barrier, attr, count)                                                    \
	ORRERY_PTHREAD(pthread_barrier_init(barrier, attr, count))
#define STARPU_PTHREAD_BARRIER_DESTROY(barrier) ORRERY_PTHREAD(pthread_barrier_destroy(barrier))
#define STARPU_PTHREAD_BARRIER_WAIT(barrier)                                                                 \
	((void)ORRERY_PTHREAD_TRY(pthread_barrier_wait(barrier), PTHREAD_BARRIER_SERIAL_THREAD))

/* These have the value of the POSIX call. */
#define STARPU_PTHREAD_GETSPECIFIC(key) pthread_getspecific(key)
#define STARPU_PTHREAD_MUTEX_TRYLOCK(mutex) ORRERY_PTHREAD_TRY(pthread_mutex_trylock(mutex), EBUSY)
#define STARPU_PTHREAD_RWLOCK_TRYRDLOCK(lock) ORRERY_PTHREAD_TRY(pthread_rwlock_tryrdlock(lock), EBUSY)
#define STARPU_PTHREAD_RWLOCK_TRYWRLOCK(lock) ORRERY_PTHREAD_TRY(pthread_rwlock_trywrlock(lock), EBUSY)
#define STARPU_PTHREAD_COND_TIMEDWAIT(cond, mutex, deadline)                                                 \
	ORRERY_PTHREAD_TRY(pthread_cond_timedwait(cond, mutex, deadline), ETIMEDOUT)

#endif
