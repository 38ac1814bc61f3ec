# Random programs: a few on each machine in `make check`, and ten thousand on each in `make stress`.
check_PROGRAMS += tests/stress/random-programs
tests_stress_random_programs_LDADD = tests/support/libsupport.la apps/common/libapp.la $(ENGINE_LIBS)
tests_stress_random_programs_SOURCES = \
	tests/stress/choices.c \
	tests/stress/context_steps.c \
	tests/stress/data_steps.c \
	tests/stress/family_steps.c \
	tests/stress/features.c \
	tests/stress/main.c \
	tests/stress/partition_steps.c \
	tests/stress/program.c \
	tests/stress/special_steps.c \
	tests/stress/task_steps.c

# StarPU hangs on some of them, and gives wrong results on others.
if ORRERY_ENGINE
TESTS += $(random_runs)
endif
random_runs = tests/stress/cpu.random tests/stress/opencl-cpu.random tests/stress/opencl-gpu.random \
	tests/stress/cuda.random tests/stress/cuda-twice.random tests/stress/mixed.random
$(random_runs): tests/stress/random-programs$(EXEEXT) ;
TEST_EXTENSIONS += .random
RANDOM_LOG_COMPILER = tests/stress/random-programs$(EXEEXT)

EXTRA_PROGRAMS += tests/stress/scale
tests_stress_scale_LDADD = tests/support/libsupport.la $(ENGINE_LIBS)
EXTRA_DIST += tests/stress/leaks.supp tests/stress/long_trace.sh tests/stress/sanitize.sh \
	tests/stress/threads.supp
CLEANFILES += tests/stress/scale$(EXEEXT)

if SANITIZED
AM_TESTS_ENVIRONMENT += export TSAN_OPTIONS=suppressions='$(abs_top_srcdir)/tests/stress/threads.supp' \
	LSAN_OPTIONS=print_suppressions=0:suppressions='$(abs_top_srcdir)/tests/stress/leaks.supp';
endif

stress:
	$(MAKE) $(AM_MAKEFLAGS) stress-tests
	$(MAKE) $(AM_MAKEFLAGS) stress-sanitizers

stress-tests: all tests/stress/scale$(EXEEXT)
	$(AM_TESTS_ENVIRONMENT) tests/stress/scale$(EXEEXT)
	STRESS=1 $(MAKE) $(AM_MAKEFLAGS) check-TESTS RANDOM_LOG_FLAGS='--count 10000' \
		TESTS='$(fault_tests) tests/stress/long_trace.sh $(random_runs)'

stress-sanitizers:
	bash $(srcdir)/tests/stress/sanitize.sh whole address,undefined stress/address
	bash $(srcdir)/tests/stress/sanitize.sh whole thread stress/thread
	bash $(srcdir)/tests/stress/sanitize.sh user thread stress/user

.PHONY: stress stress-tests stress-sanitizers
