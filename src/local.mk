# The library. Unit tests link libinternal.la, where the hidden symbols can still be reached.
noinst_LTLIBRARIES += src/libinternal.la
src_libinternal_la_LIBADD = $(SYSTEM_LIBS)
src_libinternal_la_SOURCES =

lib_LTLIBRARIES += liborrery.la
liborrery_la_SOURCES =
liborrery_la_LIBADD = src/libinternal.la
liborrery_la_LDFLAGS = -version-info 0:0:0 -no-undefined

public_headers = $(filter-out %/starpu_config.h,$(wildcard $(srcdir)/src/include/*.h))
pkginclude_HEADERS = $(public_headers)
nodist_pkginclude_HEADERS = src/include/starpu_config.h
