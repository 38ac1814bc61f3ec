/* Choosing devices, asking about them, and sharing memory with them. */
#include "tests/support/suite.h"

#include <orrery.h>
#include <stdio.h>

/* Returns the number of device workers, or the error. */
static int devices_under(const char *choice)
{
	struct starpu_conf conf;
	starpu_conf_init(&conf);
	conf.orrery_devices = choice;
	int status = starpu_init(&conf);
	int count = status ? status : (int)(starpu_worker_get_count() - starpu_cpu_worker_get_count());
	if (!status)
		starpu_shutdown();
	return count;
}

START_TEST(a_malformed_choice_is_refused)
{
	static const char *const choices[] = {
		"gpus", "gpu,", "gpu::cuda", "vendor=", "colour=red", "!", "cpu,!!gpu"};
	for (size_t i = 0; i < COUNT_OF(choices); i++)
		ck_assert_msg(devices_under(choices[i]) == -EINVAL, "\"%s\" was accepted", choices[i]);
	ck_assert_int_eq(devices_under(" "), 0);
	ck_assert_int_eq(devices_under("gpu"), -ENODEV);
}
END_TEST

START_TEST(devices_are_chosen_by_their_properties)
{
	struct orrery_device device;
	char choice[256];
	runtime_start("");
	ck_assert_int_eq(orrery_worker_get_device(device_worker(), &device), 0);
	bool cuda = starpu_worker_get_type(device_worker()) == STARPU_CUDA_WORKER;
	runtime_stop();
	snprintf(choice, sizeof choice, "accelerator:name=no such, %s : %s:!accelerator:Vendor = %.4s",
		 cuda ? "CUDA" : "opencl", device.kind == ORRERY_DEVICE_CPU ? "cpu" : "gpu",
		 device.vendor + 1);
	ck_assert_int_gt(devices_under(choice), 0);
	ck_assert_int_eq(devices_under("cpu:gpu,!cuda:!opencl"), -ENODEV);
	set_variables("ORRERY_DEVICES=name=no such");
	int overridden = devices_under(choice);
	unsetenv("ORRERY_DEVICES");
	ck_assert_int_eq(overridden, -ENODEV);
}
END_TEST

START_TEST(every_worker_has_properties)
{
	struct orrery_device device;
	for (int worker = 0; worker < worker_count(); worker++) {
		ck_assert_int_eq(orrery_worker_get_device(worker, &device), 0);
		ck_assert(*device.name && device.compute_units && device.memory && device.largest_group);
		ck_assert((device.local_memory == 0) == (kind_of(worker) == STARPU_CPU));
	}
	ck_assert_int_eq(orrery_worker_get_device(worker_count(), &device), -EINVAL);
}
END_TEST

typedef ORRERY_SHARED(uint32_t) shared_word;
typedef ORRERY_SIGNATURE(uint32_t, (STARPU_RW, shared_word, words)) advance_codelet;

/* Each step copies word 0 to a word of its own, and the host then changes word 0. */
static void advance(void *buffers[], void *arg)
{
	ORRERY_OPEN(advance_codelet, call, buffers, arg);
	int worker = starpu_worker_get_id();
	require(worker == device_worker() || kind_of(worker) == STARPU_CPU, "worker %d cannot see the memory",
		worker);
#ifdef HAVE_CUDA
	if (kind_of(worker) == STARPU_CUDA)
		cudaMemcpyAsync(call.words.data + *call.args, call.words.data, sizeof(uint32_t),
				cudaMemcpyDefault, starpu_cuda_get_local_stream());
#endif
#ifdef HAVE_OPENCL
	if (kind_of(worker) == STARPU_OPENCL)
		orrery_launch(&(struct orrery_kernel){
			"__kernel void copy(__global uint *w, uint i) { w[i] = *w; }", "copy",
			ORRERY_RANGE(1), .args = {ORRERY_BUFFER(call.words), ORRERY_VALUE(*call.args)}});
#endif
	if (kind_of(worker) == STARPU_CPU)
		call.words.data[0] = 2 * call.words.data[*call.args] + 1;
}

START_TEST(shared_memory_orders_the_host_and_its_device)
{
	enum { STEPS = 30 };
	advance_codelet on_device =
		ORRERY_CODELET(advance_codelet, .cuda_funcs = {advance}, .opencl_funcs = {advance},
			       .cuda_flags = {STARPU_CUDA_ASYNC}, .opencl_flags = {STARPU_OPENCL_ASYNC});
	advance_codelet on_host = ORRERY_CODELET(advance_codelet, .cpu_funcs = {advance});
	struct orrery_device device;
	orrery_worker_get_device(device_worker(), &device);
	void *memory = NULL;
	int status = orrery_shared_malloc(&memory, 1000, 1U << device_node());
	ck_assert_int_eq(status, device.shared_memory ? 0 : -ENOTSUP);
	if (status)
		return;
	uint32_t *words = (uint32_t *)memset(memory, 0, 1000) + 3;
	shared_word handle;
	orrery_register_shared(&handle, words);
	for (uint32_t step = 1; step <= STEPS; step++) {
		ck_assert_int_eq(orrery_submit(&on_device, &step, (STARPU_RW, handle)), 0);
		ck_assert_int_eq(orrery_submit(&on_host, &step, (STARPU_RW, handle)), 0);
	}
	starpu_data_unregister(handle.handle);
	wait_for_all();
	for (uint32_t step = 1; step <= STEPS; step++)
		ck_assert_uint_eq(words[step], (1U << (step - 1)) - 1);
	runtime_stop();
	orrery_shared_free(memory);
}
END_TEST

START_TEST(devices_that_cannot_see_shared_memory_are_refused)
{
	advance_codelet on_device =
		ORRERY_CODELET(advance_codelet, .cuda_funcs = {advance}, .opencl_funcs = {advance});
	void *memory = NULL;
	ck_assert_int_eq(orrery_shared_malloc(&memory, 8, 1U << 31), -EINVAL);
	ck_assert_int_eq(orrery_shared_malloc(&memory, SIZE_MAX, 0), -ENOMEM);
	if (starpu_opencl_worker_get_count() > 1)
		ck_assert_int_eq(orrery_shared_malloc(&memory, 8, ORRERY_ALL_NODES), -ENOTSUP);
	ck_assert_int_eq(orrery_shared_malloc(&memory, 8, 0), 0);
	shared_word handle;
	orrery_register_shared(&handle, memory);
	ck_assert_int_eq(orrery_submit(&on_device, &(uint32_t){1}, (STARPU_RW, handle)), -ENODEV);
	starpu_data_unregister(handle.handle);
	orrery_shared_free(memory);
}
END_TEST

START_TEST(pinned_memory_outlives_the_runtime)
{
	void *memory = NULL;
	ck_assert_int_eq(starpu_malloc(&memory, 1 << 20), 0);
	runtime_stop();
	ck_assert_int_eq(((char *)memset(memory, 5, 1 << 20))[12345], 5);
	ck_assert_int_eq(starpu_free(memory), 0);
}
END_TEST

__attribute__((constructor)) static void add_tests(void)
{
	suite_add("devices", UNSTARTED, a_malformed_choice_is_refused, NULL);
	suite_add("devices", EVERYWHERE, every_worker_has_properties, NULL);
	suite_add("devices", ON_DEVICES, devices_that_cannot_see_shared_memory_are_refused,
		  shared_memory_orders_the_host_and_its_device, pinned_memory_outlives_the_runtime, NULL);
	suite_add("devices", ON_DEVICES | OWN_SETTINGS, devices_are_chosen_by_their_properties, NULL);
}
