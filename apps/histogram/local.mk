bin_PROGRAMS += orrery-histogram
orrery_histogram_SOURCES = apps/histogram/main.c
orrery_histogram_LDADD = codelets/histogram/libhistogram.la apps/common/libapp.la $(ENGINE_LIBS)
dist_man_MANS += apps/histogram/orrery-histogram.1
