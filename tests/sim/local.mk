# The schedulers on simulated GPUs.
if ORRERY_ENGINE
if HAVE_CHECK
check_PROGRAMS += tests/sim/scheduling
TESTS += tests/sim/scheduling
tests_sim_scheduling_SOURCES = tests/sim/graphs.c tests/sim/scheduling.c tests/sim/simulator.c
tests_sim_scheduling_LDADD = src/libinternal.la $(CHECK_LIBS)

check_PROGRAMS += tests/sim/trials
TESTS += tests/sim/trials
tests_sim_trials_LDADD = $(FAULTS_LIBS)

check_PROGRAMS += tests/sim/sides
TESTS += tests/sim/sides
tests_sim_sides_LDADD = $(FAULTS_LIBS)
endif
endif
