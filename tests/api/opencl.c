/* What only OpenCL workers have: the choice of devices, and programs built at run time. */
#include "tests/support/suite.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>
#ifdef ORRERY
#include <orrery.h>
#endif

static const char fill_source[] = "__kernel void fill(__global unsigned *words, unsigned offset)\n"
				  "{ words[offset + get_global_id(0)] = VALUE; }\n";
static struct starpu_opencl_program program;

static void fill(void *buffers[], void *unused)
{
	(void)unused;
	cl_kernel kernel = NULL;
	cl_command_queue queue = NULL;
	cl_int status = starpu_opencl_load_kernel(&kernel, &queue, &program, "fill",
						  starpu_worker_get_devid(starpu_worker_get_id()));
	require(status == CL_SUCCESS, "starpu_opencl_load_kernel failed");
	cl_mem words = (cl_mem)STARPU_VECTOR_GET_DEV_HANDLE(buffers[0]);
	cl_uint offset = (cl_uint)(STARPU_VECTOR_GET_OFFSET(buffers[0]) / sizeof offset);
	int count = starpu_opencl_set_kernel_args(&status, &kernel, sizeof words, &words, sizeof offset,
						  &offset, 0);
	require(count == 2 && status == CL_SUCCESS, "starpu_opencl_set_kernel_args failed");
	size_t size = STARPU_VECTOR_GET_NX(buffers[0]);
	require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, NULL) == CL_SUCCESS,
		"clEnqueueNDRangeKernel failed");
	starpu_opencl_release_kernel(kernel);
}

/* Runs the loaded program, and unloads it. */
static void check_fill(void)
{
	struct starpu_codelet codelet = {.opencl_funcs = {fill},
					 .opencl_flags = {STARPU_OPENCL_ASYNC},
					 .nbuffers = 1,
					 .modes = {STARPU_W}};
	struct datum *datum = datum_vector(8);
	ck_assert_int_eq(starpu_task_insert(&codelet, STARPU_W, datum->handle, 0), 0);
	for (unsigned i = 0; i < datum->nx; i++)
		datum->expected[i] = 42;
	datum_finish(datum);
	ck_assert_int_eq(starpu_opencl_unload_opencl(&program), 0);
}

START_TEST(a_program_loads_from_a_file_with_options)
{
	char *folder = make_scratch_folder();
	char path[PATH_MAX];
	snprintf(path, sizeof path, "%s/fill.cl", folder);
	FILE *file = fopen(path, "w");
	ck_assert(file && fputs(fill_source, file) >= 0 && fclose(file) == 0);
	ck_assert_int_eq(starpu_opencl_load_opencl_from_file(path, &program, "-DVALUE=42"), 0);
	remove_folder(folder);
	check_fill();
}
END_TEST

START_TEST(a_stored_program_loads_unless_it_is_damaged)
{
	char *home = make_scratch_folder();
	char text[PATH_MAX];
	snprintf(text, sizeof text, "STARPU_HOME=%s", home);
	runtime_start(text);
	ck_assert_int_ne(starpu_opencl_load_binary_opencl("../fill", &program), 0);
	ck_assert_int_eq(starpu_opencl_compile_opencl_from_string(fill_source, "../fill", "-DVALUE=42"), 0);
	ck_assert_int_eq(starpu_opencl_load_binary_opencl("../fill", &program), 0);
	check_fill();

	glob_t files;
	snprintf(text, sizeof text, "%s/.orrery/opencl/*", home);
	ck_assert_int_eq(glob(text, 0, NULL, &files), 0);
	ck_assert_int_eq(truncate(files.gl_pathv[0], 100), 0);
	globfree(&files);
	ck_assert_int_ne(starpu_opencl_load_binary_opencl("../fill", &program), 0);
	runtime_stop();
	remove_folder(home);
}
END_TEST

/* Starts with `settings`, and counts the OpenCL workers that are CPUs or that CUDA could drive. */
static void count_workers(const char *settings, unsigned *cpus, unsigned *nvidia)
{
	enum { NVIDIA = 0x10de };
	runtime_stop();
	unset_variables("STARPU_OPENCL_ON_CPUS=;STARPU_OPENCL_ONLY_ON_CPUS=");
	set_variables(settings);
	ck_assert_int_eq(starpu_init(NULL), 0);
	*cpus = *nvidia = 0;
	for (int i = 0; i < (int)starpu_opencl_worker_get_count(); i++) {
		cl_device_id device = NULL;
		cl_device_type type = 0;
		cl_uint vendor = 0;
		starpu_opencl_get_device(
			starpu_worker_get_devid(starpu_worker_get_by_type(STARPU_OPENCL_WORKER, i)), &device);
		clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
		clGetDeviceInfo(device, CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, NULL);
		*cpus += (type & CL_DEVICE_TYPE_CPU) != 0;
		*nvidia += vendor == NVIDIA;
	}
	starpu_shutdown();
	unset_variables(settings);
}

START_TEST(cpu_devices_are_used_only_on_request)
{
	unsigned cpus = 0;
	unsigned nvidia = 0;
	count_workers("", &cpus, &nvidia);
	ck_assert_uint_eq(cpus, 0);
	count_workers("STARPU_OPENCL_ON_CPUS=1;STARPU_OPENCL_ONLY_ON_CPUS=1;STARPU_NOPENCL=1", &cpus,
		      &nvidia);
	ck_assert_uint_eq(cpus, 1);
}
END_TEST

START_TEST(a_gpu_that_cuda_drives_has_no_opencl_worker)
{
	unsigned cpus = 0;
	unsigned nvidia = 0;
	count_workers("STARPU_NOPENCL=8", &cpus, &nvidia);
	ck_assert_uint_eq(nvidia, 0);
}
END_TEST

#ifdef ORRERY
static struct starpu_opencl_program broken;
static atomic_int attempts, failures;

/* As codelets for StarPU are written. */
static void use_broken_program(void *buffers[], void *after_a_kernel)
{
	if (after_a_kernel)
		fill(buffers, NULL);
	cl_kernel kernel = NULL;
	cl_command_queue queue = NULL;
	attempts++;
	cl_int status = starpu_opencl_load_kernel(&kernel, &queue, &broken, "fill",
						  starpu_worker_get_devid(starpu_worker_get_id()));
	if (status != CL_SUCCESS)
		STARPU_OPENCL_REPORT_ERROR(status);
	require(false, "the codelet went on after its error");
}

static void increment_first(void *buffers[], void *unused)
{
	(void)unused;
	++*(unsigned *)STARPU_VECTOR_GET_PTR(buffers[0]);
}

static void count_failure(const struct orrery_error *error, void *unused)
{
	(void)unused;
	failures += strstr(error->cause, "not built") != NULL;
}

static void build_with_a_mistake(void)
{
	char log[8192] = "";
	FILE *file = tmpfile();
	int saved = dup(STDERR_FILENO);
	ck_assert(file && saved >= 0 && dup2(fileno(file), STDERR_FILENO) >= 0);
	int status = starpu_opencl_load_opencl_from_string(fill_source, &broken, "-DVALUE=no_such_name");
	ck_assert(dup2(saved, STDERR_FILENO) >= 0 && pread(fileno(file), log, sizeof log - 1, 0) > 0);
	close(saved);
	fclose(file);
	ck_assert_int_ne(status, 0);
	ck_assert_uint_eq(count_occurrences(log, "does not build"), starpu_opencl_worker_get_count());
	ck_assert_ptr_nonnull(strstr(log, "no_such_name"));
}

/* Once a kernel of another program has run, the data may have changed, and the task must not start again. */
START_TEST(work_leaves_a_program_that_does_not_build)
{
	struct starpu_codelet codelet = {.cpu_funcs = {increment_first},
					 .opencl_funcs = {use_broken_program},
					 .nbuffers = 1,
					 .modes = {STARPU_RW}};
	runtime_start("STARPU_SCHED=random");
	build_with_a_mistake();
	struct datum *datum = datum_vector(8);
	for (attempts = 0; attempts < 3; datum->expected[0]++) {
		ck_assert_int_eq(starpu_task_insert(&codelet, STARPU_RW, datum->handle, 0), 0);
		wait_for_all();
	}
	datum_visit(datum, STARPU_R);

	ck_assert_int_eq(starpu_opencl_load_opencl_from_string(fill_source, &program, "-DVALUE=42"), 0);
	orrery_set_error_handler(count_failure, NULL);
	for (attempts = 0; attempts == 0;) {
		starpu_task_insert(&codelet, STARPU_RW, datum->handle, STARPU_CL_ARGS_NFREE, datum,
				   sizeof *datum, 0);
		int status = starpu_task_wait_for_all();
		ck_assert_int_eq(status, attempts ? -EIO : 0);
	}
	orrery_set_error_handler(NULL, NULL);
	ck_assert_int_eq(failures, 1);
	datum_visit(datum, STARPU_W);
	datum_finish(datum);
	check_fill();
}
END_TEST
#endif

__attribute__((constructor)) static void add_tests(void)
{
#ifdef ORRERY
	suite_add("opencl", ON_OPENCL | OWN_SETTINGS, work_leaves_a_program_that_does_not_build, NULL);
#endif
	suite_add("opencl", ON_OPENCL | SLOW, a_program_loads_from_a_file_with_options, NULL);
	if (ON_ORRERY) /* StarPU chooses its devices once for the whole process. */
		suite_add("opencl", ON_POCL | OWN_SETTINGS | SLOW, cpu_devices_are_used_only_on_request,
			  NULL);
	if (ON_ORRERY)
		suite_add("opencl", ON_OPENCL | OWN_SETTINGS | SLOW,
			  a_stored_program_loads_unless_it_is_damaged, NULL);
	suite_add("opencl", ON_CUDA | OWN_SETTINGS | SLOW, a_gpu_that_cuda_drives_has_no_opencl_worker, NULL);
}
