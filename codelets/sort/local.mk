noinst_LTLIBRARIES += codelets/sort/libsort.la
codelets_sort_libsort_la_SOURCES = codelets/sort/host.c codelets/sort/sort.c
if HAVE_CUDA
codelets_sort_libsort_la_SOURCES += codelets/sort/launch.cu
endif
