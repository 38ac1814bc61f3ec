/* Compiler attributes, assertions and atomic operations, with the standard headers that programs expect. */
#ifndef ORRERY_STARPU_UTIL_H
#define ORRERY_STARPU_UTIL_H

#include <assert.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/types.h>
#include <time.h>
#include <unistd.h>

#include <starpu_config.h>

/* Tell the compiler which way a test usually goes. */
#define STARPU_LIKELY(expr) (__builtin_expect(!!(expr), 1))
#define STARPU_UNLIKELY(expr) (__builtin_expect(!!(expr), 0))

/* The GNU attributes of the same names. */
#define STARPU_ATTRIBUTE_UNUSED __attribute__((unused))
#define STARPU_ATTRIBUTE_NORETURN __attribute__((noreturn))
#define STARPU_ATTRIBUTE_MALLOC __attribute__((malloc))
#define STARPU_ATTRIBUTE_PURE __attribute__((pure))
#define STARPU_ATTRIBUTE_ALIGNED(size) __attribute__((aligned(size)))
#define STARPU_ATTRIBUTE_FORMAT(type, string, first) __attribute__((format(type, string, first)))
#define STARPU_ATTRIBUTE_WARN_UNUSED_RESULT __attribute__((warn_unused_result))
#define STARPU_WARN_UNUSED_RESULT STARPU_ATTRIBUTE_WARN_UNUSED_RESULT
#define STARPU_DEPRECATED __attribute__((deprecated))
#define STARPU_INLINE __inline__

/* Data this far apart never shares a cache line. */
#ifdef __x86_64__
#define STARPU_CACHELINE_SIZE 64
#else
#define STARPU_CACHELINE_SIZE 256
#endif

/* The name of the enclosing function. */
#define __starpu_func__ __func__ /* NOLINT(bugprone-reserved-identifier) */

/* Print the place in the source and a printf-style message, then abort. */
#define STARPU_ABORT_MSG(...)                                                                                \
	do {                                                                                                 \
		fprintf(stderr, "%s:%d: %s: ", __FILE__, __LINE__, __func__);                                \
		fprintf(stderr, __VA_ARGS__);                                                                \
		fputc('\n', stderr);                                                                         \
		abort();                                                                                     \
	} while (0)
#define STARPU_ABORT() STARPU_ABORT_MSG("aborted")

/* Abort unless `condition` holds. NDEBUG does not turn these off. */
#define STARPU_ASSERT_MSG(condition, ...)                                                                    \
	do {                                                                                                 \
		if (STARPU_UNLIKELY(!(condition))) {                                                         \
			fprintf(stderr, "assertion failed: %s\n", #condition);                               \
			STARPU_ABORT_MSG(__VA_ARGS__);                                                       \
		}                                                                                            \
	} while (0)
#define STARPU_ASSERT_MSG_ALWAYS STARPU_ASSERT_MSG
#define STARPU_ASSERT(condition) STARPU_ASSERT_MSG(condition, "aborted")
#define STARPU_STATIC_ASSERT(condition) static_assert(condition, #condition)

/* Abort unless `result` is `expected`, naming the error number that it stands for. A bare block, since
 * existing programs leave out the semicolon after it. */
#define STARPU_CHECK_RETURN_VALUE_IS(result, expected, ...)                                                  \
	{                                                                                                    \
		long orrery_result = (long)(result);                                                         \
		if (STARPU_UNLIKELY(orrery_result != (long)(expected))) {                                    \
			fprintf(stderr, "unexpected result %ld: %s\n", orrery_result,                        \
				strerror((int)labs(orrery_result)));                                         \
			STARPU_ABORT_MSG(__VA_ARGS__);                                                       \
		}                                                                                            \
	}
#define STARPU_CHECK_RETURN_VALUE(result, ...) STARPU_CHECK_RETURN_VALUE_IS(result, 0, __VA_ARGS__)

/* Sequentially consistent operations on plain integers. ADD gives the new value, OR the old one. */
#define STARPU_ATOMIC_ADD(ptr, value) (__atomic_add_fetch((ptr), (value), __ATOMIC_SEQ_CST))
#define STARPU_ATOMIC_ADDL STARPU_ATOMIC_ADD
#define STARPU_ATOMIC_ADD64 STARPU_ATOMIC_ADD
#define STARPU_ATOMIC_OR(ptr, value) (__atomic_fetch_or((ptr), (value), __ATOMIC_SEQ_CST))
#define STARPU_ATOMIC_ORL STARPU_ATOMIC_OR
#define STARPU_ATOMIC_OR64 STARPU_ATOMIC_OR

/* Store `value` if `*ptr` is `old`. BOOL says whether it did; VAL gives what `*ptr` was. */
#define STARPU_BOOL_COMPARE_AND_SWAP(ptr, old, value) (__sync_bool_compare_and_swap((ptr), (old), (value)))
#define STARPU_VAL_COMPARE_AND_SWAP(ptr, old, value) (__sync_val_compare_and_swap((ptr), (old), (value)))

/* Store `value` and give what `*ptr` was. */
#define STARPU_VAL_EXCHANGE(ptr, value) (__atomic_exchange_n((ptr), (value), __ATOMIC_SEQ_CST))
#define STARPU_TEST_AND_SET STARPU_VAL_EXCHANGE
/* Store zero, after all earlier accesses. */
#define STARPU_RELEASE(ptr) (__atomic_store_n((ptr), 0, __ATOMIC_RELEASE))

/* Memory barriers: full, between reads, between writes. */
#define STARPU_SYNCHRONIZE() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define STARPU_RMB() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#define STARPU_WMB() __atomic_thread_fence(__ATOMIC_RELEASE)

#endif
