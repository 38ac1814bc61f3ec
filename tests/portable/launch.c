/* orrery_launch: ranges, constants and arguments, and each way to get them wrong. */
#include "tests/support/suite.h"

#include <orrery.h>

static const char program[] = ORRERY_PROGRAM("tests", "-DSCALE=1 -DSCALED=0") ORRERY_SOURCE(
	struct bias { int amount; };

	/* Each work-item stores the number of its mirror image in its group. */
	__kernel void mirror(__global int *out, ulong offset, __local int *group, struct bias bias,
			     uint count) {
		size_t item = get_global_id(0) +
			      get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2));
		group[get_local_id(0)] = (int)item * SCALE + SCALED + bias.amount;
		barrier(CLK_LOCAL_MEM_FENCE);
		if (item < count)
			out[offset + item] = group[get_local_id(0) ^ 1];
	});

struct bias {
	int amount;
};
struct request {
	struct orrery_range range, group;
	int scale;
};
typedef ORRERY_VECTOR(int) ints;
typedef ORRERY_SIGNATURE(struct request, (STARPU_RW, ints, out)) mirror_codelet;

#define MIRROR_ARGS(view)                                                                                    \
	{                                                                                                    \
		ORRERY_BUFFER(view), ORRERY_OFFSET(view), ORRERY_LOCAL(int, 2),                              \
			ORRERY_VALUE((struct bias){100}), ORRERY_VALUE((uint32_t)(view).nx)                  \
	}

static void mirror(void *buffers[], void *arg)
{
	ORRERY_OPEN(mirror_codelet, call, buffers, arg);
	orrery_launch(&(struct orrery_kernel){program, "mirror", call.args->range, call.args->group,
					      (struct orrery_constant[]){{"SCALE", call.args->scale}, {0}},
					      MIRROR_ARGS(call.out)});
}

/* The first task takes the whole vector to a device, where the second half then starts at an offset. */
START_TEST(a_launch_covers_its_range)
{
	enum { HALF = 24 };
	static const struct request requests[] = {{ORRERY_RANGE(23), ORRERY_RANGE(2), 1},
						  {ORRERY_RANGE(6, 4), ORRERY_RANGE(2, 1), -3},
						  {ORRERY_RANGE(3, 3, 2), ORRERY_RANGE(2, 1, 1), 1}};
	static const struct request nothing = {ORRERY_RANGE(48, 0), ORRERY_RANGE(2, 1), 1};
	mirror_codelet mirroring = ORRERY_CODELET(mirror_codelet, .opencl_funcs = {mirror},
						  .opencl_flags = {STARPU_OPENCL_ASYNC});
	int values[2 * HALF] = {0};
	ints whole;
	orrery_register_vector(&whole, values, 2 * HALF);
	ck_assert_int_eq(orrery_submit(&mirroring, &nothing, (STARPU_RW, whole)), 0);
	starpu_data_partition(whole.handle,
			      &(struct starpu_data_filter){starpu_vector_filter_block, .nchildren = 2});
	ck_assert_int_eq(orrery_submit(&mirroring, &requests[_i], (STARPU_RW, orrery_child(whole, 1))), 0);
	starpu_data_unpartition(whole.handle, STARPU_MAIN_RAM);
	starpu_data_unregister(whole.handle);
	wait_for_all();
	for (int i = 0; i < HALF; i++)
		ck_assert(values[i] == 0 && values[HALF + i] == (i ^ 1) * requests[_i].scale + 100);
}
END_TEST

enum mistake {
	TOO_FEW,
	SCALAR_TYPE,
	ELEMENT_TYPE,
	NOT_LOCAL,
	NOT_A_BUFFER,
	VALUE_SIZE,
	NOT_CONST,
	NO_OFFSET,
	NO_KERNEL,
	NO_CONSTANT,
	GROUP_SHAPE,
	BROKEN_SECOND,
	BROKEN_FIRST,
	MISTAKES
};
static const char *const messages[] = {
	[TOO_FEW] = "has 5 parameters, and is given 4",
	[SCALAR_TYPE] = "parameter 4 of kernel mirror (uint count) is given another type",
	[ELEMENT_TYPE] = "(int* out) is given another type",
	[NOT_LOCAL] = "takes ORRERY_LOCAL",
	[NOT_A_BUFFER] = "takes ORRERY_BUFFER",
	[VALUE_SIZE] = "CL_INVALID_ARG_SIZE",
	[NOT_CONST] = "must be const",
	[NO_OFFSET] = "needs its ORRERY_OFFSET",
	[NO_KERNEL] = "no kernel mirage",
	[NO_CONSTANT] = "declares no constant SCAL",
	[GROUP_SHAPE] = "no group or one of as many",
	[BROKEN_SECOND] = "cannot start: CL_BUILD_PROGRAM_FAILURE",
	[BROKEN_FIRST] = "run elsewhere",
};

static void launch_wrongly(void *buffers[], void *arg)
{
	ORRERY_OPEN(mirror_codelet, call, buffers, arg);
	struct orrery_kernel launch = {program, "mirror", ORRERY_RANGE(2), ORRERY_RANGE(2),
				       .args = MIRROR_ARGS(call.out)};
	const struct orrery_arg real = ORRERY_VALUE(1.0F);
	const struct orrery_constant misspelt[] = {{"SCAL", 1}, {0}};
	enum mistake mistake = (enum mistake)call.args->scale;
	if (mistake == BROKEN_SECOND)
		orrery_launch(&launch);
	launch.args[4] = mistake == TOO_FEW ? launch.args[5] : mistake == SCALAR_TYPE ? real : launch.args[4];
	launch.args[2] = mistake == NOT_LOCAL ? launch.args[0] : launch.args[2];
	launch.args[0] = mistake == NOT_A_BUFFER ? real : launch.args[0];
	launch.args[0].type = mistake == ELEMENT_TYPE ? "uint" : launch.args[0].type;
	launch.args[0].read_only = mistake == NOT_CONST;
	launch.args[0].offset += mistake == NO_OFFSET ? sizeof(int) : 0;
	launch.args[4].size /= mistake == VALUE_SIZE ? 2 : 1;
	launch.kernel = mistake == NO_KERNEL ? "mirage" : launch.kernel;
	launch.constants = mistake == NO_CONSTANT ? misspelt : NULL;
	launch.group.dimensions += mistake == GROUP_SHAPE;
	launch.program = mistake >= BROKEN_SECOND ? "nonsense" : launch.program;
	orrery_launch(&launch);
}

static double prefer_devices(struct starpu_task *task, struct starpu_perfmodel_arch *arch,
			     unsigned implementation)
{
	(void)task;
	(void)implementation;
	return arch->devices[0].type == STARPU_CPU_WORKER ? 1e9 : 1;
}

static void run_second(void *buffers[], void *arg)
{
	ORRERY_OPEN(mirror_codelet, call, buffers, arg);
	call.out.data[0] = 7;
}

static int make_mistake(const void *mistake)
{
	set_variables("STARPU_NOPENCL=1;STARPU_NCPU=1;ORRERY_DEVICES=opencl:cpu;STARPU_SCHED=dmda");
	if (starpu_init(NULL))
		return EXIT_SKIP;
	mirror_codelet wrong =
		ORRERY_CODELET(mirror_codelet, .opencl_funcs = {launch_wrongly}, .cpu_funcs = {run_second},
			       .model = &(struct starpu_perfmodel){.type = STARPU_PER_ARCH,
								   .arch_cost_function = prefer_devices});
	int values[2] = {0};
	ints out;
	orrery_register_vector(&out, values, 2);
	int status =
		orrery_submit(&wrong, &(struct request){.scale = *(const int *)mistake}, (STARPU_RW, out));
	starpu_data_unregister(out.handle);
	starpu_shutdown();
	return status || values[0] != 7 ? 2 : 0;
}

/* All but the first load the program from the cache, which must keep its signatures. */
START_TEST(a_wrong_launch_names_its_cause)
{
	struct outcome outcome = run_apart(make_mistake, &_i);
	if (outcome.status == EXIT_SKIP) {
		puts("skipped: it needs an OpenCL device that is the CPU");
		return;
	}
	assert_said(&outcome, messages[_i]);
	ck_assert_int_eq(outcome.status, _i == BROKEN_FIRST ? 0 : EXIT_FAILURE);
}
END_TEST

__attribute__((constructor)) static void add_tests(void)
{
	suite_add_loop("launch", ON_OPENCL, a_launch_covers_its_range, 3);
	suite_add_loop("launch", UNSTARTED, a_wrong_launch_names_its_cause, MISTAKES);
}
