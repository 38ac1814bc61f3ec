/* The tables of peers and rows. A new way to submit needs a row here and a case in submit.c. */
#include "catalogue.h"

const struct peer_names peer_names[PEERS] = {
	[PEER_ORRERY] = {"orrery", "Orrery", "apps/bench/run-engine"},
	[PEER_STARPU] = {"starpu", "StarPU", "on-starpu/apps/bench/run-engine"},
	[PEER_GCC] = {"gcc", "GCC OpenMP", "apps/bench/run-gcc-openmp"},
	[PEER_LLVM] = {"llvm", "LLVM OpenMP", "apps/bench/run-llvm-openmp"},
	[PEER_BY_HAND] = {"hand", "by hand", "apps/bench/run-by-hand"},
};

enum { CELLS = 4096 };

static const struct row shapes[] = {
	{"independent", .work = {.shape = SHAPE_INDEPENDENT, .size = CELLS}},
	{"chain", .work = {.shape = SHAPE_CHAIN}},
	{"stencil", .work = {.shape = SHAPE_STENCIL}},
	{"cholesky", .work = {.shape = SHAPE_CHOLESKY}},
	{"random", .work = {.shape = SHAPE_RANDOM}},
	{0},
};

static const struct row ways[] = {
	{"create", .work = {.shape = SHAPE_RANDOM, .way = WAY_CREATE}},
	{"values", .work = {.shape = SHAPE_RANDOM, .way = WAY_VALUES}},
	{"typed", .work = {.shape = SHAPE_RANDOM, .way = WAY_TYPED}, .alone = true},
	{"priorities", .work = {.shape = SHAPE_RANDOM, .way = WAY_PRIORITIES}},
	{"callbacks", .work = {.shape = SHAPE_RANDOM, .way = WAY_CALLBACKS}},
	{"8-buffers", .work = {.shape = SHAPE_WIDE, .size = 8}},
	{"32-buffers", .work = {.shape = SHAPE_WIDE, .size = 32}},
	{"commute", .work = {.shape = SHAPE_INDEPENDENT, .size = 64, .way = WAY_COMMUTE}},
	{"4-submitters", .work = {.shape = SHAPE_INDEPENDENT, .size = CELLS, .way = WAY_THREADS}},
	{"short-lived", .work = {.shape = SHAPE_FEEDBACK, .size = CELLS, .way = WAY_SHORT_LIVED}},
	{0},
};

static const struct row replays[] = {
	{"independent",
	 .work = {.shape = SHAPE_INDEPENDENT, .size = CELLS, .way = WAY_RECORDED, .tasks = 10 * CELLS}},
	{"chain", .work = {.shape = SHAPE_CHAIN, .way = WAY_RECORDED, .tasks = 10 * CELLS}},
	{"stencil", .work = {.shape = SHAPE_STENCIL, .way = WAY_RECORDED, .tasks = 10 * CELLS}},
	{0},
};

static const struct row smallest[] = {
	{"stencil", {.measure = MEASURE_SMALLEST_TASK, .shape = SHAPE_STENCIL}, .unit = {"us", 1e6}},
	{"cholesky", {.measure = MEASURE_SMALLEST_TASK, .shape = SHAPE_CHOLESKY}, .unit = {"us", 1e6}},
	{0},
};

/* A backlog is a chain of tasks that take a few microseconds, so submission outruns them. */
static const struct row manners[] = {
	{"start-stop", {.measure = MEASURE_START_STOP}, .unit = {"ms", 1e3}},
	{"idle", {.measure = MEASURE_IDLE}, .unit = {"% of a core", 100}},
	{"round-trip", {.shape = SHAPE_CHAIN, .way = WAY_WAIT_EACH}, .unit = {"us", 1e6}},
	{"backlog-1e5",
	 {.measure = MEASURE_PEAK_MEMORY, .shape = SHAPE_CHAIN, .tasks = 100000, .rounds = 3000},
	 .unit = {"MiB", 0x1p-20}},
	{"backlog-2e6",
	 {.measure = MEASURE_PEAK_MEMORY, .shape = SHAPE_CHAIN, .tasks = 2000000, .rounds = 3000},
	 .unit = {"MiB", 0x1p-20},
	 .slow = true},
	{0},
};

static const struct row task_counts[] = {
	{"1e4", .work = {.shape = SHAPE_RANDOM, .tasks = 10000}},
	{"1e5", .work = {.shape = SHAPE_RANDOM, .tasks = 100000}},
	{"1e6", .work = {.shape = SHAPE_RANDOM, .tasks = 1000000}},
	{"1e7", .work = {.shape = SHAPE_RANDOM, .tasks = 10000000}, .slow = true},
	{0},
};

static const struct row handle_counts[] = {
	{"1e1", .work = {.shape = SHAPE_INDEPENDENT, .size = 10, .tasks = 1000000}},
	{"1e3", .work = {.shape = SHAPE_INDEPENDENT, .size = 1000, .tasks = 1000000}},
	{"1e5", .work = {.shape = SHAPE_INDEPENDENT, .size = 100000, .tasks = 1000000}},
	{"1e6", .work = {.shape = SHAPE_INDEPENDENT, .size = 1000000, .tasks = 2000000}, .slow = true},
	{0},
};

const struct group groups[] = {
	{"shapes", "empty tasks on CPU workers", shapes, .summary = SUMMARY_MEAN,
	 .peers = {[PEER_ORRERY] = true, [PEER_STARPU] = true, [PEER_GCC] = true, [PEER_LLVM] = true}},
	{"submit", "the other ways to submit", ways, .summary = SUMMARY_MEAN,
	 .peers = {[PEER_ORRERY] = true, [PEER_STARPU] = true}},
	{"dmda", "empty tasks under dmda, with a history-based model", shapes, .summary = SUMMARY_MEAN,
	 .peers = {[PEER_ORRERY] = true, [PEER_STARPU] = true}, .under_dmda = true},
	{"smallest", "the smallest task that keeps the workers 50% efficient", smallest,
	 .summary = SUMMARY_MEAN,
	 .peers = {[PEER_ORRERY] = true, [PEER_STARPU] = true, [PEER_GCC] = true, [PEER_LLVM] = true}},
	{"manners", "the runtime as a guest in a process", manners,
	 .peers = {[PEER_ORRERY] = true, [PEER_STARPU] = true}},
	{"cuda", "one-thread kernels on one CUDA device", shapes, .summary = SUMMARY_MEAN,
	 .peers = {[PEER_ORRERY] = true, [PEER_STARPU] = true, [PEER_BY_HAND] = true}, .device = DEVICE_CUDA},
	{"replay", "the same kernels from a recorded graph", replays,
	 .peers = {[PEER_ORRERY] = true, [PEER_BY_HAND] = true}, .device = DEVICE_CUDA},
	{"opencl", "one-thread kernels on one OpenCL device", shapes, .summary = SUMMARY_MEAN,
	 .peers = {[PEER_ORRERY] = true, [PEER_STARPU] = true}, .device = DEVICE_OPENCL},
	{"tasks", "cost against the number of tasks", task_counts, .summary = SUMMARY_FLATNESS,
	 .peers = {[PEER_ORRERY] = true}},
	{"handles", "cost against the number of handles", handle_counts, .summary = SUMMARY_FLATNESS,
	 .peers = {[PEER_ORRERY] = true}},
	{0},
};
