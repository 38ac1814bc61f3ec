# orrery-bench, and the runners that it starts: one program for each peer.
benchdir = $(pkglibexecdir)
nobase_bench_PROGRAMS = apps/bench/run-engine

noinst_LTLIBRARIES += apps/bench/libwork.la
apps_bench_libwork_la_SOURCES = apps/bench/graph.c apps/bench/work.c
if HAVE_CUDA
apps_bench_libwork_la_SOURCES += apps/bench/launch.cu
endif
bench_libs = apps/bench/libwork.la apps/common/libapp.la

apps_bench_run_engine_SOURCES = apps/bench/run-engine.c apps/bench/codelets.c apps/bench/submit.c
apps_bench_run_engine_LDADD = $(bench_libs) $(ENGINE_LIBS)

if HAVE_MPI
noinst_PROGRAMS += apps/bench/ranks
apps_bench_ranks_LDADD = $(bench_libs) $(ENGINE_MPI_LIBS) $(ENGINE_LIBS)
endif

if ORRERY_ENGINE
apps_bench_run_engine_SOURCES += apps/bench/typed.c
bin_PROGRAMS += orrery-bench
dist_man_MANS += apps/bench/orrery-bench.1
orrery_bench_SOURCES = apps/bench/main.c apps/bench/catalogue.c apps/bench/runner.c apps/bench/sample.c \
	apps/bench/table.c
AM_CPPFLAGS += -DBENCH_RUNNER_DIR='"$(benchdir)"'
$(orrery_bench_OBJECTS): Makefile
orrery_bench_LDADD = $(bench_libs) -lm

if HAVE_OPENMP
nobase_bench_PROGRAMS += apps/bench/run-gcc-openmp
apps_bench_run_gcc_openmp_SOURCES = apps/bench/run-openmp.c
apps_bench_run_gcc_openmp_CFLAGS = $(AM_CFLAGS) $(OPENMP_CFLAGS)
apps_bench_run_gcc_openmp_LDADD = $(bench_libs) -lm
endif

# Clang compiles this one whole, since the other objects may call GCC's sanitizers.
if HAVE_LLVM_OPENMP
nobase_bench_PROGRAMS += apps/bench/run-llvm-openmp
apps_bench_run_llvm_openmp_SOURCES =
apps_bench_run_llvm_openmp_DEPENDENCIES = $(bench_libs) apps/bench/run-openmp.c
apps_bench_run_llvm_openmp_LDADD = $(addprefix $(srcdir)/apps/, \
	bench/run-openmp.c bench/graph.c bench/work.c common/memory.c common/options.c) -lm
apps_bench_run_llvm_openmp_LINK = $(CLANG) -O2 -fopenmp=libomp $(AM_CPPFLAGS) -o $@
endif

if HAVE_CUDA
nobase_bench_PROGRAMS += apps/bench/run-by-hand
apps_bench_run_by_hand_SOURCES = apps/bench/run-by-hand.c
apps_bench_run_by_hand_LDADD = $(bench_libs) $(ENGINE_LIBS)
endif

if ALSO_ON_STARPU
nobase_nodist_bench_SCRIPTS = on-starpu/apps/bench/run-engine
on-starpu/apps/bench/run-engine: on-starpu-all ;
endif

# make bench BENCH_FLAGS='--quick shapes'
bench: all
	STARPU_HOME="$${STARPU_HOME:-$(abs_top_builddir)/test-home}" ./orrery-bench $(BENCH_FLAGS)

bench-ranks: all
	STARPU_HOME="$${STARPU_HOME:-$(abs_top_builddir)/test-home}" MPIEXEC='$(MPIEXEC)' bash $(srcdir)/apps/bench/ranks.sh

TESTS += apps/bench/test.sh
endif
EXTRA_DIST += apps/bench/ranks.sh apps/bench/test.sh
.PHONY: bench bench-ranks
