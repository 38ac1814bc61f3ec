noinst_LTLIBRARIES += apps/common/libapp.la
apps_common_libapp_la_SOURCES = apps/common/memory.c apps/common/opencl.c apps/common/options.c \
	apps/common/progress.c apps/common/ranks.c apps/common/shares.c
