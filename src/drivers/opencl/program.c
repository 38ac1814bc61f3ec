/* From a program's text and constants to its kernels: in memory, else from the cache, else by compiling. */
#include "drivers/opencl/program.h"

#include "base/hash.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { OPTIONS_SIZE = 4096, KERNEL_NAME_SIZE = 1024 };

static void report_build(const struct device *device, cl_program program, cl_int status)
{
	size_t size = 0;
	cl_device_id id = opencl_of(device)->id;
	clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
	char *log = or_die(calloc(size + 1, 1));
	clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
	report("an OpenCL program does not build for device %d (%s): %s\n%s", device->devid, device->name,
	       opencl_status_name(status), log);
	free(log);
}

cl_program program_compile(const struct device *device, const char *source, const char *options)
{
	const struct opencl_device *opencl = opencl_of(device);
	cl_int status = CL_SUCCESS;
	cl_program program = clCreateProgramWithSource(opencl->context, 1, &source, NULL, &status);
	if (program && (status = clBuildProgram(program, 1, &opencl->id, options, NULL, NULL)) == CL_SUCCESS)
		return program;
	report_build(device, program, status);
	if (program)
		clReleaseProgram(program);
	return NULL;
}

bool program_heading(const char *source, struct heading *heading)
{
	*heading = (struct heading){"unnamed", "", (int)strlen("unnamed"), 0};
	if (strncmp(source, ORRERY_PROGRAM_MARK, strlen(ORRERY_PROGRAM_MARK)) != 0)
		return false;
	const char *name = source + strlen(ORRERY_PROGRAM_MARK);
	size_t name_length = strcspn(name, "\n");
	if (strncmp(name + name_length, "\n//", strlen("\n//")) != 0)
		return false;
	const char *options = name + name_length + strlen("\n//");
	*heading = (struct heading){name, options, (int)name_length, (int)strcspn(options, "\n")};
	return true;
}

const char *program_find_constant(const char *options, size_t length, const char *name)
{
	size_t name_length = strlen(name);
	for (const char *at = options; at + name_length + strlen("-D=") <= options + length; at++)
		if ((at == options || at[-1] == ' ') && !strncmp(at, "-D", 2) &&
		    !strncmp(at + 2, name, name_length) && at[2 + name_length] == '=')
			return at + name_length + strlen("-D=");
	return NULL;
}

/* Values are replaced where they stand, so equal constants give equal options in whatever order they come. */
static int specialise(char options[static OPTIONS_SIZE], const char *source,
		      const struct orrery_constant *constant)
{
	struct heading heading;
	program_heading(source, &heading);
	int length = snprintf(options, OPTIONS_SIZE, "%.*s", heading.options_length, heading.options);
	for (; constant && constant->name && length < OPTIONS_SIZE; constant++) {
		const char *value = program_find_constant(options, (size_t)length, constant->name);
		if (!value)
			return refuse("the OpenCL program \"%.*s\" declares no constant %s",
				      heading.name_length, heading.name, constant->name);
		char rest[OPTIONS_SIZE];
		size_t at = (size_t)(value - options);
		snprintf(rest, sizeof rest, "%s", value + strcspn(value, " "));
		length = (int)at + snprintf(options + at, OPTIONS_SIZE - at, "%lld%s", constant->value, rest);
	}
	return length < OPTIONS_SIZE ? 0
				     : refuse("the options of the OpenCL program \"%.*s\" exceed %d bytes",
					      heading.name_length, heading.name, OPTIONS_SIZE - 1);
}

/* A text that is too long stays empty, and is not checked. */
static bool describe_parameter(cl_kernel kernel, cl_uint index, struct parameter *parameter)
{
	cl_kernel_arg_type_qualifier qualifiers = 0;
	clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_NAME, PARAMETER_TEXT - 1, parameter->name, NULL);
	clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, PARAMETER_TEXT - 1, parameter->type, NULL);
	clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers, NULL);
	parameter->is_const = (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
	return clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof parameter->space,
				  &parameter->space, NULL) == CL_SUCCESS;
}

static void describe_kernel(cl_kernel kernel, struct compiled *compiled)
{
	char name[KERNEL_NAME_SIZE] = "";
	cl_uint count = 0;
	clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name, NULL);
	clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
	compiled->parameters = or_die(reallocarray(
		compiled->parameters, compiled->parameter_count + count + 1, sizeof(struct parameter)));
	for (cl_uint i = 0; i < count; i++) {
		struct parameter *parameter = &compiled->parameters[compiled->parameter_count + i];
		*parameter = (struct parameter){.kernel = hash_text(name)};
		if (!describe_parameter(kernel, i, parameter))
			return;
	}
	compiled->parameter_count += count;
}

static void describe_kernels(cl_program program, struct compiled *compiled)
{
	cl_uint count = 0;
	clCreateKernelsInProgram(program, 0, NULL, &count);
	cl_kernel *kernels = or_die(calloc(count + 1, sizeof(cl_kernel)));
	if (clCreateKernelsInProgram(program, count, kernels, NULL) == CL_SUCCESS)
		for (cl_uint i = 0; i < count; i++) {
			describe_kernel(kernels[i], compiled);
			clReleaseKernel(kernels[i]);
		}
	free((void *)kernels);
}

/* A run goes on without its cache, at the cost of compiling again next time. */
static bool store(struct program *program, const char *key)
{
	static atomic_bool told;
	struct compiled *compiled = &program->compiled;
	clGetProgramInfo(program->program, CL_PROGRAM_BINARY_SIZES, sizeof(size_t), &compiled->binary_size,
			 NULL);
	compiled->binary = or_die(malloc(compiled->binary_size + 1));
	bool got = compiled->binary_size &&
		   clGetProgramInfo(program->program, CL_PROGRAM_BINARIES, sizeof(char *),
				    (void *)&compiled->binary, NULL) == CL_SUCCESS;
	int status = got ? cache_store(key, compiled) : -ENODATA;
	if (status && !atomic_exchange(&told, true))
		warn("compiled OpenCL programs cannot be kept: %s; see ORRERY_KERNEL_CACHE",
		     strerror(-status));
	return !status;
}

/* A driver may reject a binary that it made itself, after a change that its version does not show. */
static bool load(const struct opencl_device *opencl, struct program *program, const char *key)
{
	struct compiled compiled;
	if (!cache_load(key, &compiled))
		return false;
	cl_program loaded = clCreateProgramWithBinary(opencl->context, 1, &opencl->id, &compiled.binary_size,
						      (const unsigned char **)&compiled.binary, NULL, NULL);
	if (loaded && clBuildProgram(loaded, 1, &opencl->id, program->options, NULL, NULL) == CL_SUCCESS) {
		program->program = loaded;
		program->compiled = compiled;
		return true;
	}
	if (loaded)
		clReleaseProgram(loaded);
	free(compiled.parameters);
	free(compiled.binary);
	return false;
}

/* Compilers take OpenCL C 1.2 unless told otherwise, and that has no standard sub-groups. */
static const char *language_for(cl_device_id id, const char *options)
{
	char *extensions = opencl_device_text(id, CL_DEVICE_EXTENSIONS);
	char *version = opencl_device_text(id, CL_DEVICE_VERSION);
	bool newer = strstr(extensions, "cl_khr_subgroup_shuffle") && !strstr(options, "-cl-std=");
	const char *language = !newer ? "" : strstr(version, "OpenCL 2.") ? "-cl-std=CL2.0" : "-cl-std=CL3.0";
	free(extensions);
	free(version);
	return language;
}

static void build(const struct device *device, struct program *program)
{
	const struct opencl_device *opencl = opencl_of(device);
	char options[OPTIONS_SIZE + 64];
	snprintf(options, sizeof options, "%s -cl-kernel-arg-info %s", program->options,
		 language_for(opencl->id, program->options));
	char *key = cache_key(opencl->id, program->source, options);
	program->from_cache = program->stored = key && load(opencl, program, key);
	if (!program->from_cache && (program->program = program_compile(device, program->source, options))) {
		describe_kernels(program->program, &program->compiled);
		program->stored = key && store(program, key);
	}
	free(program->compiled.binary);
	program->compiled.binary = NULL;
	free(key);
}

/* Programs are told apart by their text, not its address, so a program may generate it. */
struct program *program_get(struct device *device, const char *source,
			    const struct orrery_constant *constants)
{
	struct opencl_device *opencl = opencl_of(device);
	char options[OPTIONS_SIZE];
	if (specialise(options, source, constants))
		return NULL;
	pthread_mutex_lock(&opencl->lock);
	struct program *program = opencl->programs;
	while (program && (strcmp(program->options, options) != 0 || strcmp(program->source, source) != 0))
		program = program->next;
	if (!program) {
		program = or_die(malloc(sizeof *program));
		*program = (struct program){opencl->programs, or_die(strdup(source)),
					    .options = or_die(strdup(options))};
		build(device, program);
		opencl->programs = program;
	}
	pthread_mutex_unlock(&opencl->lock);
	return program;
}

const struct kernel *program_kernel(struct program *program, const char *name, cl_int *status)
{
	for (const struct kernel *kernel = program->kernels; kernel; kernel = kernel->next)
		if (!strcmp(kernel->name, name))
			return kernel;
	cl_kernel made = clCreateKernel(program->program, name, status);
	if (!made)
		return NULL;
	struct kernel *kernel = or_die(malloc(sizeof *kernel + strlen(name) + 1));
	*kernel = (struct kernel){program->kernels, .kernel = made};
	memcpy(kernel->name, name, strlen(name) + 1);
	clGetKernelInfo(made, CL_KERNEL_NUM_ARGS, sizeof(cl_uint), &kernel->parameter_count, NULL);
	const struct compiled *compiled = &program->compiled;
	for (size_t i = 0; i + kernel->parameter_count <= compiled->parameter_count &&
			   kernel->parameter_count && !kernel->parameters;
	     i++)
		if (compiled->parameters[i].kernel == hash_text(name))
			kernel->parameters = &compiled->parameters[i];
	return program->kernels = kernel;
}

void programs_release(struct device *device)
{
	struct opencl_device *opencl = opencl_of(device);
	for (struct program *program = NULL; (program = opencl->programs);) {
		for (struct kernel *kernel = NULL; (kernel = program->kernels);) {
			program->kernels = kernel->next;
			clReleaseKernel(kernel->kernel);
			free(kernel);
		}
		if (program->program)
			clReleaseProgram(program->program);
		opencl->programs = program->next;
		free(program->compiled.parameters);
		free(program->source);
		free(program->options);
		free(program);
	}
}
