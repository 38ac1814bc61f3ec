noinst_LTLIBRARIES += apps/dense/libdense.la
apps_dense_libdense_la_SOURCES = apps/dense/host.c apps/dense/matrix.c apps/dense/problem.c apps/dense/program.c
DENSE_LIBS = apps/dense/libdense.la codelets/blas/libtiles.la apps/common/libapp.la $(ENGINE_MPI_LIBS) $(ENGINE_LIBS)
