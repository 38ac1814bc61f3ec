noinst_LTLIBRARIES += codelets/blas/libtiles.la
codelets_blas_libtiles_la_SOURCES = codelets/blas/codelets.c codelets/blas/library.c codelets/blas/plain.c \
	codelets/blas/start.c
codelets_blas_libtiles_la_LIBADD = $(BLAS_LIBS) $(CUSOLVER_LIBS) $(CUBLAS_LIBS) $(CLBLAST_LIBS)
if HAVE_BLAS
codelets_blas_libtiles_la_SOURCES += codelets/blas/cblas.c
endif
if HAVE_CUSOLVER
codelets_blas_libtiles_la_SOURCES += codelets/blas/cuda.c codelets/blas/cuda_plan.c codelets/blas/identity.cu
codelets_blas_libtiles_la_LIBADD += -lcublasLt
endif
if HAVE_OPENCL
codelets_blas_libtiles_la_SOURCES += codelets/blas/opencl.c
endif
