# The dense codelets and programs. The suite runs once for each machine of tests/support/machine.c.
TESTS += tests/apps/dense.sh
EXTRA_DIST += tests/apps/dense.sh

if HAVE_CHECK
check_PROGRAMS += tests/apps/dense-suite
TESTS += $(dense_runs)
endif

dense_runs = tests/apps/cpu.dense tests/apps/opencl-cpu.dense tests/apps/opencl-gpu.dense tests/apps/cuda.dense
$(dense_runs): tests/apps/dense-suite$(EXEEXT) ;
TEST_EXTENSIONS += .dense
DENSE_LOG_COMPILER = tests/apps/dense-suite$(EXEEXT)

tests_apps_dense_suite_LDADD = tests/support/libsupport.la $(DENSE_LIBS) $(CHECK_LIBS)
tests_apps_dense_suite_SOURCES = apps/cholesky/cholesky.c apps/gemm/gemm.c tests/apps/common.c \
	tests/apps/dense_problems.c tests/apps/tiles.c tests/support/suite.c
