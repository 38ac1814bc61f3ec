# The library. Unit tests link libinternal.la, where the hidden symbols can still be reached.
noinst_LTLIBRARIES += src/libinternal.la
src_libinternal_la_LIBADD = $(SYSTEM_LIBS)
src_libinternal_la_SOURCES =

src_libinternal_la_SOURCES += \
	src/base/error.c \
	src/base/estimate.c \
	src/base/file.c \
	src/base/heap.c \
	src/base/machine.c \
	src/base/pool.c \
	src/base/reserve.c \
	src/base/settings.c \
	src/base/settings_table.c \
	src/base/sync.c \
	src/base/team.c

src_libinternal_la_SOURCES += \
	src/drivers/choice.c \
	src/drivers/device.c \
	src/drivers/pinning.c \
	src/drivers/disk/disk.c \
	src/drivers/disk/files.c \
	src/drivers/lane.c

src_libinternal_la_SOURCES += \
	src/data/arena.c \
	src/data/coherence.c \
	src/data/copy.c \
	src/data/forecast.c \
	src/data/handle.c \
	src/data/homeward.c \
	src/data/layout.c \
	src/data/layout_copy.c \
	src/data/layout_dense.c \
	src/data/layout_sparse.c \
	src/data/node.c \
	src/data/partition.c \
	src/data/replica.c \
	src/data/window.c

src_libinternal_la_SOURCES += \
	src/graph/arrange.c \
	src/graph/exclusion.c \
	src/graph/failure.c \
	src/graph/gate.c \
	src/graph/guard.c \
	src/graph/host.c \
	src/graph/job.c \
	src/graph/progress.c \
	src/graph/reduce.c \
	src/graph/race.c \
	src/graph/record.c \
	src/graph/ring.c \
	src/graph/stall.c \
	src/graph/step.c \
	src/graph/submit.c \
	src/graph/switch.c \
	src/graph/task.c \
	src/graph/ticket.c

src_libinternal_la_SOURCES += \
	src/sched/collection.c \
	src/sched/context.c \
	src/sched/custom.c \
	src/sched/earliest.c \
	src/sched/greedy.c \
	src/sched/heteroprio.c \
	src/sched/lineup.c \
	src/sched/model.c \
	src/sched/model_file.c \
	src/sched/placement.c \
	src/sched/policies.c \
	src/sched/predict.c \
	src/sched/regression.c \
	src/sched/sched.c \
	src/sched/side.c \
	src/sched/trial.c

src_libinternal_la_SOURCES += \
	src/worker/cgroup.c \
	src/worker/chain.c \
	src/worker/cpu.c \
	src/worker/device.c \
	src/worker/escape.c \
	src/worker/execute.c \
	src/worker/gang.c \
	src/worker/idle.c \
	src/worker/runtime.c \
	src/worker/share.c \
	src/worker/stretch.c \
	src/worker/survey.c \
	src/worker/topology.c \
	src/worker/watch.c

src_libinternal_la_SOURCES += \
	src/api/bitmap.c \
	src/api/bridge.c \
	src/api/build.c \
	src/api/check.c \
	src/api/context.c \
	src/api/cuda_libraries.c \
	src/api/data_access.c \
	src/api/data_handle.c \
	src/api/data_methods.c \
	src/api/data_types.c \
	src/api/data_types_get.c \
	src/api/dependencies.c \
	src/api/device.c \
	src/api/disk.c \
	src/api/filters_dense.c \
	src/api/filters_sparse.c \
	src/api/graph.c \
	src/api/hash.c \
	src/api/helper.c \
	src/api/insert.c \
	src/api/memory.c \
	src/api/partition.c \
	src/api/parallel.c \
	src/api/perfmodel.c \
	src/api/rand.c \
	src/api/runtime.c \
	src/api/scheduler.c \
	src/api/shared.c \
	src/api/task.c \
	src/api/task_list.c \
	src/api/values.c \
	src/api/worker.c

if HAVE_CUDA
src_libinternal_la_SOURCES += \
	src/api/cuda.c \
	src/drivers/cuda/capture.c \
	src/drivers/cuda/cuda.c \
	src/drivers/cuda/libraries.c \
	src/drivers/cuda/pinning.c \
	src/drivers/cuda/rows.cu \
	src/drivers/cuda/staging.c \
	src/drivers/cuda/strided.c \
	src/drivers/cuda/transfer.c
endif

if HAVE_OPENCL
src_libinternal_la_SOURCES += \
	src/api/opencl.c \
	src/api/opencl_binary.c \
	src/api/opencl_launch.c \
	src/api/opencl_program.c \
	src/drivers/opencl/cache.c \
	src/drivers/opencl/host_memory.c \
	src/drivers/opencl/opencl.c \
	src/drivers/opencl/program.c \
	src/drivers/opencl/status.c
endif

lib_LTLIBRARIES += liborrery.la
# libtool records where a library will be installed, so a new prefix must link it again.
EXTRA_liborrery_la_DEPENDENCIES = Makefile
liborrery_la_SOURCES =
liborrery_la_LIBADD = src/libinternal.la
liborrery_la_LDFLAGS = -version-info 0:0:0 -no-undefined

public_headers = $(filter-out %/starpu_config.h,$(wildcard $(srcdir)/src/include/*.h))
pkginclude_HEADERS = $(public_headers)
nodist_pkginclude_HEADERS = src/include/starpu_config.h
schedulersdir = $(pkgincludedir)/schedulers
schedulers_HEADERS = src/include/schedulers/starpu_heteroprio.h
