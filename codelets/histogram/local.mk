noinst_LTLIBRARIES += codelets/histogram/libhistogram.la
codelets_histogram_libhistogram_la_SOURCES = codelets/histogram/histogram.c
if HAVE_CUDA
codelets_histogram_libhistogram_la_SOURCES += codelets/histogram/launch.cu
endif
