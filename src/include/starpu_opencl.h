/* What an OpenCL codelet needs from its worker, and building programs for all devices. */
#ifndef ORRERY_STARPU_OPENCL_H
#define ORRERY_STARPU_OPENCL_H

#include <starpu_config.h>

#ifdef STARPU_USE_OPENCL
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

ORRERY_BEGIN_DECLS

struct starpu_opencl_program {
	cl_program programs[STARPU_MAXOPENCLDEVS]; /* by device id; null where the build failed */
};

/* Each device has its own context, and one in-order queue for codelets. */
void starpu_opencl_get_context(int devid, cl_context *context);
void starpu_opencl_get_device(int devid, cl_device_id *device);
void starpu_opencl_get_queue(int devid, cl_command_queue *queue);
void starpu_opencl_get_current_context(cl_context *context);
void starpu_opencl_get_current_queue(cl_command_queue *queue);

/* Builds a program for every OpenCL worker. A file is looked for as named, then in
 * STARPU_OPENCL_PROGRAM_DIR. A failed build prints its log and makes the call return EXIT_FAILURE; a codelet
 * that then asks for one of its kernels on that device fails, and its task goes to another kind of worker. */
int starpu_opencl_load_opencl_from_string(const char *source, struct starpu_opencl_program *program,
					  const char *options);
int starpu_opencl_load_opencl_from_file(const char *file, struct starpu_opencl_program *program,
					const char *options);
int starpu_opencl_unload_opencl(struct starpu_opencl_program *program);

/* Builds a program and stores it in .orrery/opencl, under a name or its file's; and loads one so stored. They
 * return 0, or EXIT_FAILURE after a message. */
int starpu_opencl_compile_opencl_from_string(const char *source, const char *name, const char *options);
int starpu_opencl_compile_opencl_from_file(const char *file, const char *options);
int starpu_opencl_load_binary_opencl(const char *name, struct starpu_opencl_program *program);

/* Finds and reads a source file: into buffers that are large enough, or into new ones from malloc. */
void starpu_opencl_load_program_source(const char *file, char *found_file, char *found_folder, char *source);
void starpu_opencl_load_program_source_malloc(const char *file, char **found_file, char **found_folder,
					      char **source);

/* Creates a kernel, which the caller releases, and gives the device's queue. Returns an OpenCL status. */
int starpu_opencl_load_kernel(cl_kernel *kernel, cl_command_queue *queue,
			      struct starpu_opencl_program *program, const char *name, int devid);
int starpu_opencl_release_kernel(cl_kernel kernel);
/* Sets arguments from pairs of a size and a pointer, ending with size 0. Returns how many were set. */
int starpu_opencl_set_kernel_args(cl_int *status, cl_kernel *kernel, ...);
/* Returns the status of a kernel's event: 0 unless it failed. The runtime times kernels by itself. */
int starpu_opencl_collect_stats(cl_event event);

/* For data interfaces. With an event, a copy is only enqueued, and *ret, if given, becomes -EAGAIN. */
cl_int starpu_opencl_allocate_memory(int devid, cl_mem *buffer, size_t size, cl_mem_flags flags);
cl_int starpu_opencl_copy_ram_to_opencl(void *source, unsigned source_node, cl_mem buffer, unsigned node,
					size_t size, size_t offset, cl_event *event, int *ret);
cl_int starpu_opencl_copy_opencl_to_ram(cl_mem buffer, unsigned node, void *destination,
					unsigned destination_node, size_t size, size_t offset,
					cl_event *event, int *ret);

const char *starpu_opencl_error_string(cl_int status);
/* Displaying prints a status. Reporting does not return: in a codelet it ends the codelet and fails its task
 * (see <orrery.h>), and elsewhere it ends the process. */
void starpu_opencl_display_error(const char *function, const char *file, int line, const char *message,
				 cl_int status);
__attribute__((noreturn)) void starpu_opencl_report_error(const char *function, const char *file, int line,
							  const char *message, cl_int status);
#define STARPU_OPENCL_DISPLAY_ERROR(status)                                                                  \
	starpu_opencl_display_error(__func__, __FILE__, __LINE__, NULL, status)
#define STARPU_OPENCL_REPORT_ERROR_WITH_MSG(message, status)                                                 \
	starpu_opencl_report_error(__func__, __FILE__, __LINE__, message, status)
#define STARPU_OPENCL_REPORT_ERROR(status) STARPU_OPENCL_REPORT_ERROR_WITH_MSG(NULL, status)

ORRERY_END_DECLS

#endif
#endif
