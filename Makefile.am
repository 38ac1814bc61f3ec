# One makefile for the whole tree. Each folder lists its targets in a local.mk, included below.
ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I. -I$(srcdir) -include config.h $(ENGINE_CPPFLAGS) $(DEPENDENCY_CPPFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -fvisibility=hidden -fno-semantic-interposition \
	-Wall -Wextra -Wconversion $(WERROR_CFLAGS) $(SANITIZER_CFLAGS)
AM_CXXFLAGS = -pthread -Wall -Wextra $(WERROR_CFLAGS) $(SANITIZER_CFLAGS)

# What the library links, and so what a program that calls CUDA, OpenCL or hwloc beside it links too.
SYSTEM_LIBS = $(CUDA_LIBS) $(OPENCL_LIBS) $(HWLOC_LIBS) -ldl -lm
if ORRERY_ENGINE
ENGINE_CPPFLAGS = -Isrc/include -I$(srcdir)/src/include -I$(srcdir)/src
ENGINE_LIBS = liborrery.la $(SYSTEM_LIBS)
else
ENGINE_LIBS = $(STARPU_LIBS) $(SYSTEM_LIBS)
endif
LDADD = $(ENGINE_LIBS)
# It goes before ENGINE_LIBS.
if HAVE_MPI
if ORRERY_ENGINE
ENGINE_MPI_LIBS = liborrery-mpi.la $(MPI_LIBS)
else
ENGINE_MPI_LIBS = $(STARPU_MPI_LIBS) $(MPI_LIBS)
endif
endif

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
dist_man_MANS =
BUILT_SOURCES =
TESTS =
CLEANFILES = $(opencl_headers) $(cuda_depfiles)

# $(call sources,PATTERN): the matching files in any folder of code.
sources = $(wildcard $(foreach top,src src/* codelets apps tests,$(srcdir)/$(top)/$(1) $(srcdir)/$(top)/*/$(1)))
EXTRA_DIST = bootstrap .clang-format .clang-tidy $(wildcard $(srcdir)/*.md $(srcdir)/doc/*.*) \
	$(filter-out %.cl.h %/starpu_config.h,$(call sources,*.h)) $(call sources,*.cuh) $(call sources,*.cl)

TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = bash
# Tests keep their performance models in the build tree.
AM_TESTS_ENVIRONMENT = export ENGINE=$(ENGINE) top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)' \
	STARPU_HOME='$(abs_top_builddir)/test-home' MPIEXEC='$(MPIEXEC)'; mkdir -p "$$STARPU_HOME";

# Builds the tests without running them: building may be parallel, while tests share the machine badly.
test-programs: $(check_PROGRAMS)
.PHONY: test-programs

clean-local: clean-on-starpu
	rm -rf test-home

include m4/kernels.mk
include m4/on-starpu.mk

if ORRERY_ENGINE
include src/local.mk
include src/mpi/local.mk
include src/trace/local.mk
include pkgconfig/local.mk
endif

# Codelets
include codelets/blas/local.mk
include codelets/nbody/local.mk
if ORRERY_ENGINE
include codelets/histogram/local.mk
include codelets/sort/local.mk
endif

# Programs
include apps/common/local.mk
include apps/dense/local.mk
include apps/gemm/local.mk
include apps/cholesky/local.mk
include apps/nbody/local.mk
include apps/bench/local.mk
include apps/orrery/local.mk
if ORRERY_ENGINE
include apps/histogram/local.mk
include apps/sort/local.mk
endif

# Tests
include tests/install/local.mk
include tests/support/local.mk
include tests/unit/local.mk
include tests/api/local.mk
include tests/stress/local.mk
include tests/sim/local.mk
include tests/faults/local.mk
include tests/models/local.mk
include tests/fuzz/local.mk
include tests/apps/dense.mk
include tests/apps/nbody.mk
include tests/mpi/local.mk
include tests/trace/local.mk
include tests/stored/local.mk
if ORRERY_ENGINE
include doc/examples/local.mk
endif
include tests/portable/local.mk
