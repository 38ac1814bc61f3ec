/* What only CUDA workers have: streams, pinned memory, library handles, and CUDA's own error state. */
#include "tests/support/suite.h"

#include <starpu_cusolver.h>
#ifdef HAVE_CUBLAS
#include <starpu_cublas_v2.h>
#endif

static int cuda_worker(int index)
{
	return starpu_worker_get_by_type(STARPU_CUDA_WORKER, index);
}

static enum cudaMemoryType memory_type(const void *address)
{
	struct cudaPointerAttributes attributes;
	require(cudaPointerGetAttributes(&attributes, address) == cudaSuccess,
		"cudaPointerGetAttributes failed");
	return attributes.type;
}

START_TEST(malloc_and_pin_give_pinned_memory)
{
	for (enum home home = HOME_PAGEABLE; home < HOME_NONE; home++) {
		struct datum *datum = datum_create(SHAPE_VECTOR, home, 5000, 1);
		ck_assert_int_eq(memory_type(datum->words),
				 home == HOME_PAGEABLE ? cudaMemoryTypeUnregistered : cudaMemoryTypeHost);
		datum_finish(datum);
	}
}
END_TEST

static void require_device_buffer(void *buffers[], void *unused)
{
	(void)unused;
	int device = -1;
	require(cudaGetDevice(&device) == cudaSuccess, "a CUDA worker has no current device");
	require(memory_type((void *)STARPU_VECTOR_GET_PTR(buffers[0])) == cudaMemoryTypeDevice,
		"a CUDA codelet got host memory");
	require(STARPU_VECTOR_GET_PTR(buffers[0]) % 16 == 0, "a replica is not aligned for vector loads");
}

START_TEST(cuda_codelets_get_aligned_device_memory)
{
	struct starpu_codelet codelet = {
		.cuda_funcs = {require_device_buffer}, .nbuffers = 1, .modes = {STARPU_R}};
	struct datum *data[] = {datum_vector(1), datum_vector(3), datum_vector(1001)};
	for (size_t i = 0; i < COUNT_OF(data); i++)
		ck_assert_int_eq(starpu_task_insert(&codelet, STARPU_R, data[i]->handle, 0), 0);
	wait_for_all();
	for (size_t i = 0; i < COUNT_OF(data); i++)
		datum_finish(data[i]);
	ck_assert_int_gt(starpu_cuda_get_device_properties((unsigned)cuda_worker(0))->multiProcessorCount, 0);
}
END_TEST

enum { STREAM, CUBLAS, CUSOLVER, OWNED_COUNT };

static void note_what_the_worker_owns(void *table)
{
	void **owned = ((void *(*)[OWNED_COUNT])table)[starpu_worker_get_id()];
	owned[STREAM] = owned[CUBLAS] = owned[CUSOLVER] = starpu_cuda_get_local_stream();
#ifdef HAVE_CUBLAS
	owned[CUBLAS] = starpu_cublas_get_local_handle();
#endif
#ifdef STARPU_HAVE_LIBCUSOLVER
	owned[CUSOLVER] = starpu_cusolverDn_get_local_handle();
#endif
}

START_TEST(workers_of_one_gpu_share_its_memory_but_not_streams_or_handles)
{
	runtime_start("STARPU_NWORKER_PER_CUDA=2");
	int pair[] = {cuda_worker(0), cuda_worker(1)};
	ck_assert_uint_eq(starpu_worker_get_memory_node((unsigned)pair[0]),
			  starpu_worker_get_memory_node((unsigned)pair[1]));
	struct datum *datum = datum_vector(100);
	for (int i = 0; i < 20; i++)
		mix_on(pair[i % 2], NULL, datum, STARPU_RW);
	datum_finish(datum);

	void *owned[STARPU_NMAXWORKERS][OWNED_COUNT] = {0};
	starpu_cublas_init();
	starpu_cusolver_init();
	starpu_execute_on_each_worker(note_what_the_worker_owns, owned, STARPU_CUDA);
#ifdef STARPU_HAVE_LIBCUSOLVER
	void *programs_own = starpu_cusolverDn_get_local_handle();
	ck_assert(programs_own && programs_own != owned[pair[0]][CUSOLVER] &&
		  programs_own != owned[pair[1]][CUSOLVER]);
#endif
	starpu_cusolver_shutdown();
	starpu_cublas_shutdown();
	for (int i = 0; i < OWNED_COUNT; i++) {
		ck_assert(owned[pair[0]][i] && owned[pair[1]][i]);
		ck_assert_ptr_ne(owned[pair[0]][i], owned[pair[1]][i]);
	}
}
END_TEST

#ifdef ORRERY
static void leave_an_error(void *unused)
{
	(void)unused;
	void *memory = NULL;
	require(cudaMalloc(&memory, SIZE_MAX / 2) == cudaErrorMemoryAllocation,
		"an absurd allocation succeeded");
}

START_TEST(an_error_that_the_program_handled_is_none_of_ours)
{
	struct datum *datum = datum_vector(100);
	for (int round = 0; round < 3; round++) {
		leave_an_error(NULL);
		mix_submit(&(struct mix){.where = STARPU_CUDA,
					 .async = round % 2,
					 .hook = leave_an_error,
					 .uses = {{datum, STARPU_RW}}});
		datum_visit(datum, STARPU_RW);
	}
	datum_finish(datum);
}
END_TEST
#endif

__attribute__((constructor)) static void add_tests(void)
{
	suite_add("cuda", ON_CUDA, malloc_and_pin_give_pinned_memory, cuda_codelets_get_aligned_device_memory,
		  NULL);
	suite_add("cuda", ON_CUDA | OWN_SETTINGS | SLOW,
		  workers_of_one_gpu_share_its_memory_but_not_streams_or_handles, NULL);
#ifdef ORRERY
	/* Not slow, but compute-sanitizer, which runs the quick tests, reports any failed call. */
	suite_add("cuda", ON_CUDA | SLOW, an_error_that_the_program_handled_is_none_of_ours, NULL);
#endif
}
