bin_PROGRAMS += orrery-sort
orrery_sort_SOURCES = apps/sort/main.c
orrery_sort_LDADD = codelets/sort/libsort.la apps/common/libapp.la $(ENGINE_LIBS)
dist_man_MANS += apps/sort/orrery-sort.1
if HAVE_CUDA
orrery_sort_SOURCES += apps/sort/cub.cu
orrery_sort_LDADD += -lstdc++
endif
