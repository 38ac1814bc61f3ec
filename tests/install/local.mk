# What a user's build sees: the public headers under `make check`, and the installed tree under `make installcheck`.
install_test_environment = CC='$(CC) $(SANITIZER_CFLAGS)' CXX='$(CXX) $(SANITIZER_CFLAGS)' \
	NVCC='$(if $(CUDA_LIBS),$(NVCC))' CUBLAS_LIBS='$(CUBLAS_LIBS)' \
	DEPENDENCY_CPPFLAGS='$(DEPENDENCY_CPPFLAGS)'

if ORRERY_ENGINE
TESTS += tests/install/headers.sh
AM_TESTS_ENVIRONMENT += export $(install_test_environment);

installcheck-local:
	$(AM_TESTS_ENVIRONMENT) bindir='$(bindir)' libdir='$(libdir)' includedir='$(includedir)' \
		pkgconfigdir='$(pkgconfigdir)' drop_in='$(DROP_IN_DIR)' bash $(srcdir)/tests/install/installed.sh
endif

EXTRA_DIST += tests/install/headers.sh tests/install/installed.sh tests/install/client/CMakeLists.txt \
	tests/install/client/GNUmakefile tests/install/client/scale.c tests/install/client/ranks.c
