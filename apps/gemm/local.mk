bin_PROGRAMS += orrery-gemm
orrery_gemm_SOURCES = apps/gemm/gemm.c apps/gemm/main.c
orrery_gemm_LDADD = $(DENSE_LIBS)
dist_man_MANS += apps/gemm/orrery-gemm.1
