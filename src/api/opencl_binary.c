/* OpenCL programs kept between runs, in the form that each device's driver compiled them to. */
#include "api/check.h"
#include "base/file.h"
#include "base/hash.h"
#include "drivers/opencl/opencl.h"
#include <limits.h>
#include <starpu_opencl.h>
#include <string.h>

/* A driver may crash on a binary that is cut short or damaged, so that is found here. */
struct header {
	char format[16];
	uint64_t size, hash;
};
static const char format[16] = "orrery-opencl 1";

struct binary {
	struct header header;
	unsigned char *bytes;
};

static uint64_t hash_of(const struct binary *binary)
{
	uint64_t hash = 0;
	for (uint64_t i = 0; i < binary->header.size; i++)
		hash = hash_mix(hash, binary->bytes[i]);
	return hash;
}

/* One file for each name, device model and driver version. */
static bool path_of(const char *name, const struct device *device, char path[static PATH_MAX])
{
	char version[NAME_SIZE] = "";
	char suffix[32];
	clGetDeviceInfo(opencl_of(device)->id, CL_DRIVER_VERSION, sizeof version - 1, version, NULL);
	snprintf(suffix, sizeof suffix, ".%016llx",
		 (unsigned long long)hash_mix(hash_text(device->name), hash_text(version)));
	return file_in_home(path, PATH_MAX, "opencl") && file_append_name(path, PATH_MAX, name, suffix);
}

static void write_binary(FILE *stream, void *arg)
{
	const struct binary *binary = arg;
	fwrite(&binary->header, sizeof binary->header, 1, stream);
	fwrite(binary->bytes, 1, binary->header.size, stream);
}

/* Returns 0 or a negative errno value. */
static int store(cl_program program, const char *path)
{
	size_t size = 0;
	if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) || !size)
		return -ENOTSUP;
	struct binary binary = {.header.size = size, .bytes = or_die(malloc(size))};
	int status = -ENOTSUP;
	if (!clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary.bytes, &binary.bytes, NULL)) {
		memcpy(binary.header.format, format, sizeof format);
		binary.header.hash = hash_of(&binary);
		status = file_replace(path, write_binary, &binary);
	}
	free(binary.bytes);
	return status;
}

static int store_all(struct starpu_opencl_program *program, const char *name, int outcome)
{
	for (unsigned node = 1; node < node_count && !outcome; node++) {
		const struct device *device = nodes[node].device;
		char path[PATH_MAX];
		if (device->driver != &opencl_driver)
			continue;
		int status =
			path_of(name, device, path) ? store(program->programs[device->devid], path) : -ENOENT;
		if (status)
			report("cannot store OpenCL program \"%.200s\" in .orrery/opencl: %s", name,
			       strerror(-status));
		outcome = status ? EXIT_FAILURE : 0;
	}
	starpu_opencl_unload_opencl(program);
	return outcome;
}

int starpu_opencl_compile_opencl_from_string(const char *source, const char *name, const char *options)
{
	struct starpu_opencl_program program;
	return store_all(&program, name, starpu_opencl_load_opencl_from_string(source, &program, options));
}

int starpu_opencl_compile_opencl_from_file(const char *file, const char *options)
{
	struct starpu_opencl_program program;
	return store_all(&program, file, starpu_opencl_load_opencl_from_file(file, &program, options));
}

/* The caller frees the bytes, whatever this returns. */
static bool read_binary(const char *path, struct binary *binary)
{
	enum { MOST_BYTES = 1 << 30 };
	struct header *header = &binary->header;
	FILE *stream = fopen(path, "re");
	if (!stream)
		return false;
	bool sound = fread(header, sizeof *header, 1, stream) == 1 &&
		     !memcmp(header->format, format, sizeof format) && header->size <= MOST_BYTES &&
		     (binary->bytes = malloc(header->size)) &&
		     fread(binary->bytes, header->size, 1, stream) == 1 && hash_of(binary) == header->hash;
	fclose(stream);
	return sound;
}

static cl_program restore(const struct device *device, const char *name)
{
	const struct opencl_device *opencl = opencl_of(device);
	char path[PATH_MAX];
	struct binary binary = {0};
	cl_program program = NULL;
	if (path_of(name, device, path) && read_binary(path, &binary))
		program = clCreateProgramWithBinary(opencl->context, 1, &opencl->id,
						    &(size_t){binary.header.size},
						    &(const unsigned char *){binary.bytes}, NULL, NULL);
	free(binary.bytes);
	if (program && clBuildProgram(program, 1, &opencl->id, NULL, NULL, NULL) == CL_SUCCESS)
		return program;
	if (program)
		clReleaseProgram(program);
	report("OpenCL program \"%.200s\" is absent or damaged for device %d (%s); compile it again", name,
	       device->devid, device->name);
	return NULL;
}

int starpu_opencl_load_binary_opencl(const char *name, struct starpu_opencl_program *program)
{
	*program = (struct starpu_opencl_program){0};
	int status = check_running(__func__) ? EXIT_FAILURE : 0;
	for (unsigned node = 1; node < node_count; node++) {
		const struct device *device = nodes[node].device;
		if (device->driver == &opencl_driver && !program->programs[device->devid] &&
		    !(program->programs[device->devid] = restore(device, name)))
			status = EXIT_FAILURE;
	}
	return status;
}
