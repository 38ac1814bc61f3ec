# What <orrery.h> adds for portable codelets, and the programs that use it. The suite runs once for each machine.
portable_scripts = tests/portable/misuse.sh tests/portable/programs.sh tests/portable/cache.sh
EXTRA_DIST += $(portable_scripts) tests/portable/misuse.c

if ORRERY_ENGINE
TESTS += $(portable_scripts)
if HAVE_CHECK
check_PROGRAMS += tests/portable/suite
TESTS += $(portable_runs)
endif
endif

portable_runs = tests/portable/cpu.portable tests/portable/opencl-cpu.portable \
	tests/portable/opencl-gpu.portable tests/portable/cuda.portable tests/portable/mixed.portable
$(portable_runs): tests/portable/suite$(EXEEXT) ;
TEST_EXTENSIONS += .portable
PORTABLE_LOG_COMPILER = tests/portable/suite$(EXEEXT)

tests_portable_suite_LDADD = codelets/histogram/libhistogram.la codelets/sort/libsort.la apps/common/libapp.la \
	tests/support/libsupport.la $(ENGINE_LIBS) $(CHECK_LIBS)
tests_portable_suite_SOURCES = tests/support/suite.c tests/portable/codelets.c tests/portable/devices.c \
	tests/portable/typed.c
if HAVE_OPENCL
tests_portable_suite_SOURCES += tests/portable/launch.c
endif
