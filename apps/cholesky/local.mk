bin_PROGRAMS += orrery-cholesky
orrery_cholesky_SOURCES = apps/cholesky/cholesky.c apps/cholesky/main.c
orrery_cholesky_LDADD = $(DENSE_LIBS)
dist_man_MANS += apps/cholesky/orrery-cholesky.1
