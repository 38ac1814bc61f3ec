# Tests of the library's inner parts.
if ORRERY_ENGINE
if HAVE_CHECK
check_PROGRAMS += tests/unit/base
TESTS += tests/unit/base
tests_unit_base_LDADD = tests/support/libsupport.la src/libinternal.la $(CHECK_LIBS)

check_PROGRAMS += tests/unit/layouts
TESTS += tests/unit/layouts
tests_unit_layouts_LDADD = src/libinternal.la $(CHECK_LIBS)
endif
endif
