/* Walks linked lists on the first worker's device, after each change that the host makes to them. It times
 * following their pointers in shared memory against copying them. It exits with 77 if the device cannot share
 * memory. */
#include "lists.h"

#include <errno.h>
#include <orrery.h>
#include <stdio.h>
#include <stdlib.h>

enum { LISTS = 1 << 16, NODES = 16 * LISTS, ROUNDS = 5 };

typedef ORRERY_SHARED(struct node) shared_nodes;
typedef ORRERY_VECTOR(struct node) copied_nodes;
typedef ORRERY_VECTOR(uint32_t) sums_handle;
struct walk {
	int by_pointer;
};
typedef ORRERY_SIGNATURE(struct walk, (STARPU_R, shared_nodes, nodes),
			 (STARPU_W, sums_handle, sums)) shared_codelet;
typedef ORRERY_SIGNATURE(struct walk, (STARPU_R, copied_nodes, nodes),
			 (STARPU_W, sums_handle, sums)) copied_codelet;

#ifdef STARPU_USE_OPENCL
static const char program[] = ORRERY_PROGRAM("lists", "") ORRERY_SOURCE(
	struct node {
		__global const struct node *next;
		uint next_index, value;
	};

	__kernel void sum_lists(__global const struct node *nodes, __global uint *sums, int by_pointer) {
		uint sum = 0;
		for (__global const struct node *node = &nodes[get_global_id(0)]; node;) {
			sum += node->value;
			node = by_pointer ? node->next : node->next_index ? &nodes[node->next_index] : 0;
		}
		sums[get_global_id(0)] = sum;
	});
#endif

/* Both signatures have the same views, so one function serves them. */
static void walk(void *buffers[], void *arg)
{
	ORRERY_OPEN(shared_codelet, call, buffers, arg);
	switch (starpu_worker_get_type(starpu_worker_get_id())) {
#ifdef STARPU_USE_CUDA
	case STARPU_CUDA_WORKER:
		sum_lists_on_cuda(call.nodes.data, call.sums.data, call.sums.nx, call.args->by_pointer);
		break;
#endif
#ifdef STARPU_USE_OPENCL
	case STARPU_OPENCL_WORKER:
		orrery_launch(
			&(struct orrery_kernel){program, "sum_lists", ORRERY_RANGE(call.sums.nx),
						.args = {ORRERY_BUFFER(call.nodes), ORRERY_BUFFER(call.sums),
							 ORRERY_VALUE(call.args->by_pointer)}});
		break;
#endif
	default:
		for (size_t list = 0; list < call.sums.nx; list++)
			call.sums.data[list] = sum_list(call.nodes.data, list, call.args->by_pointer);
	}
}

static int on_first_worker(unsigned worker, struct starpu_task *task, unsigned implementation)
{
	(void)task;
	(void)implementation;
	return worker == 0;
}

#define WALK                                                                                                 \
	.can_execute = on_first_worker, .cpu_funcs = {walk}, .cuda_funcs = {walk}, .opencl_funcs = {walk},   \
	.cuda_flags = {STARPU_CUDA_ASYNC}, .opencl_flags = {STARPU_OPENCL_ASYNC}
static shared_codelet walk_shared = ORRERY_CODELET(shared_codelet, WALK);
static copied_codelet walk_copied = ORRERY_CODELET(copied_codelet, WALK);

/* The first nodes are the heads. Each of the others goes after a head chosen by its hash. */
static void link_nodes(struct node *nodes)
{
	for (uint32_t i = 0; i < NODES; i++) {
		nodes[i] = (struct node){.value = i};
		if (i < LISTS)
			continue;
		struct node *head = &nodes[starpu_hash_crc32c_be(i, 0) % LISTS];
		nodes[i] = (struct node){head->next, head->next_index, i};
		*head = (struct node){&nodes[i], i, head->value};
	}
}

/* Returns the best round's microseconds. */
static double time_walks(struct node *nodes, uint32_t lists, bool share)
{
	static uint32_t results[LISTS];
	shared_nodes shared;
	copied_nodes copied;
	sums_handle sums;
	if (share)
		orrery_register_shared(&shared, nodes);
	else
		orrery_register_vector(&copied, nodes, NODES);
	starpu_data_handle_t handle = share ? shared.handle : copied.handle;
	orrery_register_vector(&sums, results, lists);
	double best = INFINITY;
	for (int round = 0; round < ROUNDS; round++) {
		starpu_data_acquire(handle, STARPU_RW);
		nodes[0].value++;
		starpu_data_release(handle);
		double start = starpu_timing_now();
		if (share ? orrery_submit(&walk_shared, &(struct walk){1}, (STARPU_R, shared),
					  (STARPU_W, sums))
			  : orrery_submit(&walk_copied, &(struct walk){0}, (STARPU_R, copied),
					  (STARPU_W, sums)))
			exit(1);
		starpu_data_acquire(sums.handle, STARPU_R);
		best = fmin(best, starpu_timing_now() - start);
		for (uint32_t list = 0; list < lists; list += 1 + lists / 256)
			if (results[list] != sum_list(nodes, list, 1))
				exit(1);
		starpu_data_release(sums.handle);
	}
	starpu_data_unregister(handle);
	starpu_data_unregister(sums.handle);
	return best;
}

int main(void)
{
	struct orrery_device device;
	if (starpu_init(NULL) != 0 || orrery_worker_get_device(0, &device) != 0)
		return 1;
	void *nodes = NULL;
	int status = orrery_shared_malloc(&nodes, NODES * sizeof(struct node),
					  1U << starpu_worker_get_memory_node(0));
	if (status == 0) {
		link_nodes(nodes);
		printf("%d nodes in %d lists, on %s\n", NODES, LISTS, device.name);
		for (uint32_t lists = 64; lists <= LISTS; lists *= 32) {
			double shared = time_walks(nodes, lists, true);
			printf("%5u lists: shared %.0f us, copied %.0f us\n", lists, shared,
			       time_walks(nodes, lists, false));
		}
	}
	orrery_shared_free(nodes);
	starpu_shutdown();
	return status == -ENOTSUP ? 77 : status != 0;
}
