# The N-body codelets and program. The suite runs once for each machine of tests/support/machine.c.
TESTS += tests/apps/nbody.sh
EXTRA_DIST += tests/apps/nbody.sh tests/apps/expect.sh tests/fuzz/nbody_table.c

if HAVE_HDF5
check_PROGRAMS += tests/apps/nbody-distance
tests_apps_nbody_distance_SOURCES = tests/apps/nbody_distance.c
tests_apps_nbody_distance_LDADD = $(NBODY_LIBS)
endif

if HAVE_CHECK
check_PROGRAMS += tests/apps/nbody-suite
TESTS += $(nbody_runs)
endif

# A test's log is named after its stem, so these have a folder apart from the dense runs.
nbody_runs = tests/apps/nbody-runs/cpu.nbody tests/apps/nbody-runs/opencl-cpu.nbody \
	tests/apps/nbody-runs/opencl-gpu.nbody tests/apps/nbody-runs/cuda.nbody tests/apps/nbody-runs/mixed.nbody
$(nbody_runs): tests/apps/nbody-suite$(EXEEXT) ;
TEST_EXTENSIONS += .nbody
NBODY_LOG_COMPILER = tests/apps/nbody-suite$(EXEEXT)

tests_apps_nbody_suite_LDADD = tests/support/libsupport.la $(NBODY_LIBS) $(CHECK_LIBS)
tests_apps_nbody_suite_SOURCES = tests/apps/nbody_physics.c tests/apps/nbody_table.c tests/support/suite.c
