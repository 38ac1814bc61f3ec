/* Building a task from a list of arguments, and passing values to its codelet. */
#ifndef ORRERY_STARPU_TASK_UTIL_H
#define ORRERY_STARPU_TASK_UTIL_H

#include <starpu_task.h>

ORRERY_BEGIN_DECLS

/* The list holds access modes, each followed by a handle, and these keys, each followed by what its comment
 * says. It ends with 0. */
#define STARPU_MODE_SHIFT 17
#define STARPU_VALUE                                                                                         \
	(1 << STARPU_MODE_SHIFT) /* const void *, size_t: copied, for starpu_codelet_unpack_args */
#define STARPU_PRIORITY (2 << STARPU_MODE_SHIFT) /* int */
#define STARPU_DATA_ARRAY                                                                                    \
	(3 << STARPU_MODE_SHIFT) /* starpu_data_handle_t *, int: with the codelet's modes                    \
				  */
#define STARPU_DATA_MODE_ARRAY (4 << STARPU_MODE_SHIFT)          /* struct starpu_data_descr *, int */
#define STARPU_CL_ARGS (5 << STARPU_MODE_SHIFT)                  /* void *, size_t: freed with the task */
#define STARPU_CL_ARGS_NFREE (6 << STARPU_MODE_SHIFT)            /* void *, size_t */
#define STARPU_CALLBACK (7 << STARPU_MODE_SHIFT)                 /* function */
#define STARPU_CALLBACK_ARG (8 << STARPU_MODE_SHIFT)             /* void *: freed with the task */
#define STARPU_CALLBACK_ARG_NFREE (9 << STARPU_MODE_SHIFT)       /* void * */
#define STARPU_CALLBACK_WITH_ARG (10 << STARPU_MODE_SHIFT)       /* function, void *: freed with the task */
#define STARPU_CALLBACK_WITH_ARG_NFREE (11 << STARPU_MODE_SHIFT) /* function, void * */
#define STARPU_EPILOGUE_CALLBACK (12 << STARPU_MODE_SHIFT)       /* function */
#define STARPU_EPILOGUE_CALLBACK_ARG (13 << STARPU_MODE_SHIFT)   /* void *: freed with the task */
#define STARPU_PROLOGUE_CALLBACK (14 << STARPU_MODE_SHIFT)       /* function */
#define STARPU_PROLOGUE_CALLBACK_ARG (15 << STARPU_MODE_SHIFT)   /* void *: freed with the task */
#define STARPU_PROLOGUE_CALLBACK_ARG_NFREE (16 << STARPU_MODE_SHIFT)     /* void * */
#define STARPU_PROLOGUE_CALLBACK_POP (17 << STARPU_MODE_SHIFT)           /* function */
#define STARPU_PROLOGUE_CALLBACK_POP_ARG (18 << STARPU_MODE_SHIFT)       /* void *: freed with the task */
#define STARPU_PROLOGUE_CALLBACK_POP_ARG_NFREE (19 << STARPU_MODE_SHIFT) /* void * */
#define STARPU_EXECUTE_ON_WORKER (20 << STARPU_MODE_SHIFT)               /* int; -1 for any */
#define STARPU_EXECUTE_WHERE (21 << STARPU_MODE_SHIFT)                   /* unsigned long long */
#define STARPU_EXECUTE_ON_NODE (22 << STARPU_MODE_SHIFT)                 /* int: an MPI rank */
#define STARPU_EXECUTE_ON_DATA (23 << STARPU_MODE_SHIFT)     /* starpu_data_handle_t: its owner's MPI rank */
#define STARPU_TASK_WORKERIDS (24 << STARPU_MODE_SHIFT)      /* unsigned, uint32_t * */
#define STARPU_SCHED_CTX (25 << STARPU_MODE_SHIFT)           /* unsigned */
#define STARPU_POSSIBLY_PARALLEL (26 << STARPU_MODE_SHIFT)   /* unsigned */
#define STARPU_TAG (27 << STARPU_MODE_SHIFT)                 /* starpu_tag_t */
#define STARPU_TAG_ONLY (28 << STARPU_MODE_SHIFT)            /* starpu_tag_t: a label, with no dependency */
#define STARPU_TASK_DEPS_ARRAY (29 << STARPU_MODE_SHIFT)     /* int, struct starpu_task ** */
#define STARPU_TASK_END_DEPS_ARRAY (30 << STARPU_MODE_SHIFT) /* int, struct starpu_task ** */
#define STARPU_TASK_END_DEP (31 << STARPU_MODE_SHIFT)        /* int */
#define STARPU_TASK_SYNCHRONOUS (32 << STARPU_MODE_SHIFT)    /* int */
#define STARPU_SEQUENTIAL_CONSISTENCY (33 << STARPU_MODE_SHIFT)         /* unsigned */
#define STARPU_HANDLES_SEQUENTIAL_CONSISTENCY (34 << STARPU_MODE_SHIFT) /* unsigned char * */
#define STARPU_NAME (35 << STARPU_MODE_SHIFT)                           /* const char * */
#define STARPU_TASK_COLOR (36 << STARPU_MODE_SHIFT)                     /* int */
#define STARPU_FLOPS (37 << STARPU_MODE_SHIFT)                          /* double */
#define STARPU_TASK_FILE (38 << STARPU_MODE_SHIFT)                      /* const char * */
#define STARPU_TASK_LINE (39 << STARPU_MODE_SHIFT)                      /* int */
#define STARPU_TASK_SCHED_DATA (40 << STARPU_MODE_SHIFT)                /* void * */
#define STARPU_TASK_NO_SUBMITORDER (41 << STARPU_MODE_SHIFT)            /* unsigned */
#define STARPU_NODE_SELECTION_POLICY (42 << STARPU_MODE_SHIFT)          /* int: how to choose an MPI rank */

/* Builds and submits a task. Returns what starpu_task_submit does. */
int starpu_task_insert(struct starpu_codelet *cl, ...);
int starpu_insert_task(struct starpu_codelet *cl, ...);
/* Builds a task without submitting it. Returns null after a message if the list is wrong. */
struct starpu_task *starpu_task_build(struct starpu_codelet *cl, ...);
/* Applies a list to an existing task. Returns 0, -EINVAL or -ENOMEM. */
int starpu_task_set(struct starpu_task *task, struct starpu_codelet *cl, ...);

/* Packs a list of STARPU_VALUE arguments, ending with 0, into a buffer from malloc. */
void starpu_codelet_pack_args(void **buffer, size_t *size, ...);
/* Copies the packed values to the pointers that follow, stopping early at a null one. */
void starpu_codelet_unpack_args(void *cl_arg, ...);
/* The macro ends the list, so that more pointers than values can be noticed. That is reported once, and the
 * further targets are left alone. */
void orrery_unpack_ended_list(void *cl_arg, ...);
#define starpu_codelet_unpack_args(...) orrery_unpack_ended_list(__VA_ARGS__, (void *)0)
/* The same; the values after the null pointer are packed again into rest. */
void starpu_codelet_unpack_args_and_copyleft(void *cl_arg, void *rest, size_t rest_size, ...);

/* Packing and unpacking one value at a time. Unpacking more than was packed ends the process with a message.
 */
struct starpu_codelet_pack_arg_data {
	char *arg_buffer;
	size_t arg_buffer_size;
	size_t current_offset;
	int nargs;
};
void starpu_codelet_pack_arg_init(struct starpu_codelet_pack_arg_data *state);
void starpu_codelet_pack_arg(struct starpu_codelet_pack_arg_data *state, const void *value, size_t size);
void starpu_codelet_pack_arg_fini(struct starpu_codelet_pack_arg_data *state, void **cl_arg, size_t *size);
void starpu_codelet_unpack_arg_init(struct starpu_codelet_pack_arg_data *state, void *cl_arg, size_t size);
void starpu_codelet_unpack_arg(struct starpu_codelet_pack_arg_data *state, void *value, size_t size);
/* The next value in place, or as a copy from malloc. */
void starpu_codelet_pick_arg(struct starpu_codelet_pack_arg_data *state, void **value, size_t *size);
void starpu_codelet_dup_arg(struct starpu_codelet_pack_arg_data *state, void **value, size_t *size);
void starpu_codelet_unpack_discard_arg(struct starpu_codelet_pack_arg_data *state);
void starpu_codelet_unpack_arg_fini(struct starpu_codelet_pack_arg_data *state);

ORRERY_END_DECLS

#endif
