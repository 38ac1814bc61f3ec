/* Checked submission, for C11: handles that know their element type, and codelets that know their signature.
 *
 *	typedef ORRERY_VECTOR(float) floats;
 *	typedef ORRERY_SIGNATURE(struct scaling, (STARPU_R, floats, x), (STARPU_RW, floats, y)) axpy_codelet;
 *
 *	static void axpy_on_cpu(void *buffers[], void *arg)
 *	{
 *		ORRERY_OPEN(axpy_codelet, call, buffers, arg);
 *		for (size_t i = 0; i < call.y.nx; i++)
 *			call.y.data[i] += call.args->factor * call.x.data[i];
 *	}
 *	static axpy_codelet axpy = ORRERY_CODELET(axpy_codelet, .cpu_funcs = {axpy_on_cpu});
 *
 *	orrery_submit(&axpy, &scaling, (STARPU_R, x), (STARPU_RW, y));
 *
 * Names that end in an underscore are this header's own. */
#ifndef ORRERY_TYPED_H
#define ORRERY_TYPED_H

#include <orrery_device.h>
#include <starpu.h>

ORRERY_BEGIN_DECLS

/* Types of handle. Each use makes a new type, so name it with a typedef. The member `handle` serves every
 * starpu_data_* call, and `(floats){handle}` gives a type to a handle that has none. */
#define ORRERY_VARIABLE(type) ORRERY_HANDLE_(type, variable_)
#define ORRERY_VECTOR(type) ORRERY_HANDLE_(type, vector_)
#define ORRERY_MATRIX(type) ORRERY_HANDLE_(type, matrix_)
#define ORRERY_SHARED(type) ORRERY_HANDLE_(type, shared_)

/* These register data in main RAM or, with a null pointer, a handle that has no value yet. */
#define orrery_register_variable(typed, data) ORRERY_REGISTER_(VARIABLE, typed, variable_, data, 1, 1, 1)
#define orrery_register_vector(typed, data, nx) ORRERY_REGISTER_(VECTOR, typed, vector_, data, 1, nx, 1)
#define orrery_register_matrix(typed, data, ld, nx, ny)                                                      \
	ORRERY_REGISTER_(MATRIX, typed, matrix_, data, ld, nx, ny)
/* For memory from orrery_shared_malloc. */
#define orrery_register_shared(typed, data)                                                                  \
	orrery_shared_data_register(&(typed)->handle, ORRERY_ADDRESS_((typed)->shared_, data))
/* A child, with its parent's type, of a handle that starpu_data_partition has cut. */
#define orrery_child(typed, index) ((__typeof__(typed)){starpu_data_get_child((typed).handle, index)})

/* The type of a codelet: that of its arguments, then (mode, type of handle, name) for 1 to 8 buffers. Its
 * member `codelet` is an ordinary struct starpu_codelet. */
#define ORRERY_SIGNATURE(args_type, ...)                                                                     \
	struct {                                                                                             \
		struct starpu_codelet codelet;                                                               \
		struct {                                                                                     \
			ORRERY_EACH_(ORRERY_PARAMETER_, ~, __VA_ARGS__)                                      \
			char (*modes)[ORRERY_EACH_(ORRERY_MODE_BITS_, ~, __VA_ARGS__) 0];                    \
			union {                                                                              \
				struct orrery_view views_[ORRERY_COUNT_(__VA_ARGS__)];                       \
				struct {                                                                     \
					ORRERY_EACH_(ORRERY_TYPED_VIEW_, ~, __VA_ARGS__)                     \
					const args_type *args;                                               \
				};                                                                           \
			} call;                                                                              \
		} * types_;                                                                                  \
	}

/* The type of the arguments of a codelet that has none, and what to submit for them. */
struct orrery_no_args {
	char unused;
};
#define ORRERY_NO_ARGS (&(const struct orrery_no_args){0})

/* Initialises a codelet of such a type from fields of struct starpu_codelet. It sets nbuffers and modes. */
#define ORRERY_CODELET(signature, ...)                                                                       \
	{                                                                                                    \
		.codelet = {                                                                                 \
			.nbuffers = ORRERY_ARITY_((signature *)0),                                           \
			.modes = {ORRERY_EACH_(ORRERY_LIST_MODE_, (signature *)0, ~, ~, ~, ~, ~, ~, ~, ~)},  \
			__VA_ARGS__                                                                          \
		}                                                                                            \
	}

/* In a codelet's function: declares `name`, which has `args` and a view for each buffer of the signature. A
 * view has the members of struct orrery_view, with `data` of the element's type: const under STARPU_R. */
#define ORRERY_OPEN(signature, name, buffers, arg)                                                           \
	__typeof__(((signature *)0)->types_->call)(name);                                                    \
	(name).args = (arg);                                                                                 \
	orrery_open_((name).views_, buffers, ORRERY_ARITY_((signature *)0))

/* Submits a task, with a copy of `*args` and (mode, handle) for each buffer. Whatever differs from the
 * codelet's signature is a compile error. Returns as starpu_task_insert does. */
#define orrery_submit(cl, args, ...) orrery_submit_with_priority(STARPU_DEFAULT_PRIO, cl, args, __VA_ARGS__)
#define orrery_submit_with_priority(priority, cl, args, ...)                                                 \
	__extension__({                                                                                      \
		_Static_assert(ORRERY_COUNT_(__VA_ARGS__) == ORRERY_ARITY_(cl), "wrong number of buffers");  \
		ORRERY_CHECK_ARGS_(cl, args)                                                                 \
		ORRERY_EACH_(ORRERY_CHECK_BUFFER_, cl, __VA_ARGS__)                                          \
		orrery_submit_unchecked(                                                                     \
			&(cl)->codelet, priority, args, sizeof *(args),                                      \
			(struct starpu_data_descr[]){ORRERY_EACH_(ORRERY_DESCR_, ~, __VA_ARGS__)},           \
			ORRERY_COUNT_(__VA_ARGS__));                                                         \
	})

/* What a codelet sees of a variable, a vector, a matrix or shared memory. Element (x, y) is data[x + y * ld].
 * On OpenCL workers only shared memory has `data`; the rest starts `offset` bytes into `dev_handle`. */
struct orrery_view {
	void *data;
	size_t nx, ny, ld;
	uintptr_t dev_handle;
	size_t offset;
};

static inline void orrery_open_(struct orrery_view *views, void *const *buffers, int count)
{
	for (int i = 0; i < count; i++) {
		struct orrery_view *view = &views[i];
		/* All the dense interfaces begin alike. */
		struct starpu_variable_interface any;
		__builtin_memcpy(&any, buffers[i], sizeof any);
		view->data = (void *)any.ptr;
		view->dev_handle = any.dev_handle;
		view->offset = any.offset;
		view->nx = view->ny = view->ld = 1;
		if (any.id == STARPU_VECTOR_INTERFACE_ID) {
			view->nx = view->ld = STARPU_VECTOR_GET_NX(buffers[i]);
		} else if (any.id == STARPU_MATRIX_INTERFACE_ID) {
			view->nx = STARPU_MATRIX_GET_NX(buffers[i]);
			view->ny = STARPU_MATRIX_GET_NY(buffers[i]);
			view->ld = STARPU_MATRIX_GET_LD(buffers[i]);
		}
	}
}

static inline void orrery_register_(starpu_data_handle_t *handle, enum starpu_data_interface_id id,
				    const void *data, size_t size, uint32_t ld, uint32_t nx, uint32_t ny)
{
	int home = data ? STARPU_MAIN_RAM : -1;
	if (id == STARPU_MATRIX_INTERFACE_ID)
		starpu_matrix_data_register(handle, home, (uintptr_t)data, ld, nx, ny, size);
	else if (id == STARPU_VECTOR_INTERFACE_ID)
		starpu_vector_data_register(handle, home, (uintptr_t)data, nx, size);
	else
		starpu_variable_data_register(handle, home, (uintptr_t)data, size);
}

/* What orrery_submit calls. The codelet's `arg` is a copy of the `size` bytes at `args`. */
enum { ORRERY_MAX_ARGS_SIZE = 1 << 16 };
int orrery_submit_unchecked(struct starpu_codelet *cl, int priority, const void *args, size_t size,
			    const struct starpu_data_descr *buffers, unsigned count);

ORRERY_END_DECLS

#include <orrery_typed_macros.h>

#endif
