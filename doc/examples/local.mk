# The first program, and the examples of doc/codelets.md, which tests/portable/programs.sh runs.
check_PROGRAMS += doc/examples/first
TESTS += doc/examples/first
check_PROGRAMS += doc/examples/axpy doc/examples/lists
doc_examples_lists_SOURCES = doc/examples/lists.c doc/examples/lists.h
if HAVE_CUDA
doc_examples_lists_SOURCES += doc/examples/lists_cuda.cu
endif
if HAVE_OPENMP
check_PROGRAMS += doc/examples/openmp doc/examples/offload
doc_examples_openmp_CFLAGS = $(AM_CFLAGS) $(OPENMP_CFLAGS)
doc_examples_offload_CFLAGS = $(AM_CFLAGS) $(OPENMP_CFLAGS)
endif
