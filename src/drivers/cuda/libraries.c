/* cuBLAS and cuSOLVER handles, one for each kernel lane. The libraries are large, so they load on first use.
 */
#include "drivers/cuda/cuda.h"

#include <dlfcn.h>
#include <pthread.h>

#ifdef HAVE_CUBLAS
#include <cublas_v2.h>
#endif
#ifdef HAVE_CUSOLVER
#include <cusolver_common.h>
#endif

#define TEXT(number) #number
#define VERSIONED(file, major) file TEXT(major)

/* In both libraries a handle is a pointer and a status is an enumeration whose success is 0. */
static const struct library {
	const char *file, *create, *destroy, *set_stream;
} libraries[CUDA_LIBRARIES] = {
	[CUDA_CUBLAS] = {VERSIONED("libcublas.so.", CUBLAS_VER_MAJOR), "cublasCreate_v2", "cublasDestroy_v2",
			 "cublasSetStream_v2"},
	[CUDA_CUSOLVER] = {VERSIONED("libcusolver.so.", CUSOLVER_VER_MAJOR), "cusolverDnCreate",
			   "cusolverDnDestroy", "cusolverDnSetStream"},
};

static void *find(enum cuda_library library, const char *function)
{
	void *loaded = dlopen(libraries[library].file, RTLD_LAZY);
	void *address = loaded ? dlsym(loaded, function) : NULL;
	if (!address)
		fatal("cannot use %s: %s", libraries[library].file, dlerror());
	return address;
}

static void *create_handle(enum cuda_library library, struct lane *lane)
{
	int (*create)(void **) = NULL;
	int (*set_stream)(void *, cudaStream_t) = NULL;
	*(void **)&create = find(library, libraries[library].create);
	*(void **)&set_stream = find(library, libraries[library].set_stream);
	void *handle = NULL;
	CUcontext previous = cuda_enter(lane->device);
	int status = create(&handle);
	/* A copy lane's place holds the spare handle, which stays on the default stream. */
	if (!status && lane->index >= FIRST_KERNEL_LANE)
		status = set_stream(handle, lane->stream);
	cuda_leave(previous);
	if (status)
		fatal("%s returned status %d on CUDA device %d", libraries[library].create, status,
		      lane->device->devid);
	return handle;
}

void *cuda_library_handle(enum cuda_library library, struct lane *lane)
{
	static pthread_mutex_t creating = PTHREAD_MUTEX_INITIALIZER;
	void *_Atomic *handle = &cuda_of(lane->device)->handles[library][lane->index];
	if (!load_acquire(handle)) {
		pthread_mutex_lock(&creating);
		if (!load_relaxed(handle))
			store_release(handle, create_handle(library, lane));
		pthread_mutex_unlock(&creating);
	}
	return load_relaxed(handle);
}

void cuda_library_release(enum cuda_library library, struct device *device)
{
	CUcontext previous = cuda_enter(device);
	for (unsigned i = 0; i < MOST_LANES; i++) {
		void *handle = atomic_exchange(&cuda_of(device)->handles[library][i], NULL);
		if (!handle)
			continue;
		int (*destroy)(void *) = NULL;
		*(void **)&destroy = find(library, libraries[library].destroy);
		destroy(handle);
	}
	cuda_leave(previous);
}

void cuda_library_set_legacy_stream(struct lane *lane)
{
	int (*set_stream)(cudaStream_t) = NULL;
	*(void **)&set_stream = find(CUDA_CUBLAS, "cublasSetKernelStream");
	int status = set_stream(lane->stream);
	if (status)
		fatal("cublasSetKernelStream returned status %d", status);
}
