/* The inner macros of <orrery_typed.h>. Programs do not use them.
 *
 * A signature lives wholly in a type: the one that a codelet's `types_` points to, of which no object exists.
 * A type can hold a number only as the length of an array, so the modes are the digits of one, in base 32. */
#ifndef ORRERY_TYPED_MACROS_H
#define ORRERY_TYPED_MACROS_H

/* The macros take types, names and members, which parentheses would break. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */

/* ORRERY_EACH_(f, x, a, b) is f(x, 0, a) f(x, 1, b). */
#define ORRERY_EACH_(f, x, ...) ORRERY_JOIN_(ORRERY_EACH_, ORRERY_COUNT_(__VA_ARGS__))(f, x, __VA_ARGS__)
#define ORRERY_EACH_1(f, x, a) f(x, 0, a)
#define ORRERY_EACH_2(f, x, a, b) ORRERY_EACH_1(f, x, a) f(x, 1, b)
#define ORRERY_EACH_3(f, x, a, b, c) ORRERY_EACH_2(f, x, a, b) f(x, 2, c)
#define ORRERY_EACH_4(f, x, a, b, c, d) ORRERY_EACH_3(f, x, a, b, c) f(x, 3, d)
#define ORRERY_EACH_5(f, x, a, b, c, d, e) ORRERY_EACH_4(f, x, a, b, c, d) f(x, 4, e)
#define ORRERY_EACH_6(f, x, a, b, c, d, e, g) ORRERY_EACH_5(f, x, a, b, c, d, e) f(x, 5, g)
#define ORRERY_EACH_7(f, x, a, b, c, d, e, g, h) ORRERY_EACH_6(f, x, a, b, c, d, e, g) f(x, 6, h)
#define ORRERY_EACH_8(f, x, a, b, c, d, e, g, h, i) ORRERY_EACH_7(f, x, a, b, c, d, e, g, h) f(x, 7, i)
#define ORRERY_COUNT_(...) ORRERY_NINTH_(__VA_ARGS__, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define ORRERY_NINTH_(a, b, c, d, e, f, g, h, ninth, ...) ninth
#define ORRERY_JOIN_(left, right) ORRERY_PASTE_(left, right)
#define ORRERY_PASTE_(left, right) left##right

/* The parts of (mode, type, name), and of (mode, handle). */
#define ORRERY_MODE_(mode, ...) (mode)
#define ORRERY_TYPE_(mode, type, name) type
#define ORRERY_NAME_(mode, type, name) name
#define ORRERY_OPERAND_(mode, ...) (__VA_ARGS__)

#define ORRERY_HANDLE_(type, shape)                                                                          \
	union {                                                                                              \
		starpu_data_handle_t handle;                                                                 \
		type *element_, *shape;                                                                      \
	}
#define ORRERY_ADDRESS_(model, data) _Generic((data), __typeof__(model) : (data), void * : (data))
#define ORRERY_REGISTER_(kind, typed, shape, data, ...)                                                      \
	orrery_register_(&(typed)->handle, STARPU_##kind##_INTERFACE_ID,                                     \
			 ORRERY_ADDRESS_((typed)->shape, data), sizeof *(typed)->shape, __VA_ARGS__)

#define ORRERY_PARAMETER_(unused, i, parameter) ORRERY_TYPE_ parameter handle##i;
#define ORRERY_MODE_BITS_(unused, i, parameter) ((size_t)(ORRERY_MODE_ parameter & 31) << 5 * i) +
#define ORRERY_MODE_AT_(cl, i) (sizeof *(cl)->types_->modes >> 5 * i & 31)
#define ORRERY_LIST_MODE_(cl, i, unused) (enum starpu_data_access_mode) ORRERY_MODE_AT_(cl, i),
#define ORRERY_ARITY_(cl) (int)(sizeof((cl)->types_->call.views_) / sizeof(struct orrery_view))

#define ORRERY_ELEMENT_(parameter) __typeof__(*((ORRERY_TYPE_ parameter *)0)->element_)
#define ORRERY_TYPED_VIEW_(unused, i, parameter)                                                             \
	struct {                                                                                             \
		__typeof__(__builtin_choose_expr((ORRERY_MODE_ parameter & 31) == STARPU_R,                  \
						 (const ORRERY_ELEMENT_(parameter) *)0,                      \
						 (ORRERY_ELEMENT_(parameter) *)0)) data;                     \
		size_t nx, ny, ld;                                                                           \
		uintptr_t dev_handle;                                                                        \
		size_t offset;                                                                               \
	} ORRERY_NAME_ parameter;

#define ORRERY_ALIKE_(left, right) __builtin_types_compatible_p(__typeof__(left), __typeof__(right))
#define ORRERY_CHECK_ARGS_(cl, given)                                                                        \
	_Static_assert(ORRERY_ALIKE_(*(given), *(cl)->types_->call.args), "wrong type of arguments");        \
	_Static_assert(sizeof *(given) <= ORRERY_MAX_ARGS_SIZE && __alignof__(*(given)) <= 16,               \
		       "arguments may have 64 KiB, aligned to 16 bytes, at most");
#define ORRERY_CHECK_BUFFER_(cl, i, buffer)                                                                  \
	_Static_assert((ORRERY_MODE_ buffer & 31) == ORRERY_MODE_AT_(cl, i), "wrong mode for buffer " #i);   \
	_Static_assert(ORRERY_ALIKE_(ORRERY_OPERAND_ buffer, (cl)->types_->handle##i),                       \
		       "wrong type of handle for buffer " #i);
#define ORRERY_DESCR_(unused, i, buffer) {ORRERY_OPERAND_ buffer.handle, ORRERY_MODE_ buffer},

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
