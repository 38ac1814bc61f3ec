/* Starting and stopping cuBLAS and cuSOLVER. Programs call these whether or not CUDA is built in. */
#include "api/check.h"
#include <starpu_cublas.h>
#include <starpu_cusolver.h>

#ifdef HAVE_CUDA
#include "drivers/cuda/cuda.h"

static void set_up(bool solver, bool on)
{
	enum cuda_library library = solver ? CUDA_CUSOLVER : CUDA_CUBLAS;
	for (unsigned node = 1; node < node_count; node++) {
		struct device *device = nodes[node].device;
		if (device->driver != &cuda_driver || device_failed(device))
			continue;
		for (unsigned i = FIRST_KERNEL_LANE; on && i < device->lane_count; i++)
			cuda_library_handle(library, &device->lanes[i]);
		if (!on)
			cuda_library_release(library, device);
	}
}

void starpu_cublas_set_stream(void)
{
	if (this_lane && this_lane->device->driver == &cuda_driver)
		cuda_library_set_legacy_stream(this_lane);
}
#else
static void set_up(bool solver, bool on)
{
	(void)solver;
	(void)on;
}

void starpu_cublas_set_stream(void)
{
}
#endif

void starpu_cublas_init(void)
{
	require(check_running(__func__));
	set_up(false, true);
}

void starpu_cublas_shutdown(void)
{
	set_up(false, false);
}

void starpu_cusolver_init(void)
{
	require(check_running(__func__));
	set_up(true, true);
}

void starpu_cusolver_shutdown(void)
{
	set_up(true, false);
}
