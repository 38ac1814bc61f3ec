AC_PREREQ([2.69])
AC_INIT([Orrery], [0.1.0])
AC_CONFIG_SRCDIR([src/include/starpu_config.h.in])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
dnl The makefiles use GNU make's wildcards and pattern rules.
AM_INIT_AUTOMAKE([1.14 foreign no-define nostdinc subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR_CFLAGS], [-Werror])])

AC_ARG_ENABLE([sanitizer],
	[AS_HELP_STRING([--enable-sanitizer=LIST], [build with -fsanitize=LIST: address,undefined or thread])],
	[], [enable_sanitizer=no])
AS_IF([test "$enable_sanitizer" = yes], [enable_sanitizer=address,undefined])
AS_IF([test "$enable_sanitizer" != no],
	[AC_SUBST([SANITIZER_CFLAGS],
		["-fsanitize=$enable_sanitizer -fno-sanitize-recover=all -fno-omit-frame-pointer"])])
AM_CONDITIONAL([SANITIZED], [test "$enable_sanitizer" != no])

ORRERY_HWLOC
ORRERY_ENGINE

ORRERY_OPTIONAL([cuda], [CUDA], [CUDA workers], [nvidia-cuda-toolkit, or --with-cuda=DIR], [ORRERY_CUDA])
ORRERY_OPTIONAL([cublas], [CUBLAS], [cuBLAS], [the CUDA Toolkit's cuBLAS],
	[ORRERY_CUDA_LIBRARY([CUBLAS], [cublas_v2.h], [-lcublas])])
ORRERY_OPTIONAL([cusolver], [CUSOLVER], [cuSOLVER], [the CUDA Toolkit's cuSOLVER],
	[ORRERY_CUDA_LIBRARY([CUSOLVER], [cusolverDn.h], [-lcusolver])])
ORRERY_OPTIONAL([nvtx], [NVTX], [NVTX ranges], [the CUDA Toolkit's NVTX],
	[ORRERY_CUDA_LIBRARY([NVTX], [nvtx3/nvToolsExt.h], [-ldl])])

ORRERY_OPTIONAL([opencl], [OPENCL], [OpenCL workers], [ocl-icd-opencl-dev],
	[ORRERY_IF_ENGINE_HAS([STARPU_USE_OPENCL],
		[ORRERY_LIBRARY([OPENCL], [OpenCL], [-lOpenCL], [CL/cl.h], [clGetPlatformIDs])])])
AC_DEFINE([CL_TARGET_OPENCL_VERSION], [120], [The oldest OpenCL that the code runs on.])
ORRERY_OPTIONAL([clblast], [CLBLAST], [CLBlast], [libclblast-dev],
	[AS_IF([test "$have_opencl" = yes],
		[ORRERY_LIBRARY([CLBLAST], [clblast], [-lclblast], [clblast_c.h], [CLBlastSgemm])])])

ORRERY_OPTIONAL([blas], [BLAS], [CBLAS and LAPACKE], [libopenblas-dev liblapacke-dev], [ORRERY_BLAS])
ORRERY_OPTIONAL([hdf5], [HDF5], [HDF5 snapshots], [libhdf5-dev],
	[ORRERY_LIBRARY([HDF5], [hdf5], [-lhdf5], [hdf5.h], [H5Fcreate])])
ORRERY_OPTIONAL([mpi], [MPI], [MPI], [libopenmpi-dev],
	[ORRERY_IF_ENGINE_HAS([STARPU_USE_MPI], [ORRERY_LIBRARY([MPI], [mpi-c], [-lmpi], [mpi.h], [MPI_Init])])])
AC_PATH_PROGS([MPIEXEC], [mpiexec mpirun])
ORRERY_OPTIONAL([openmp], [OPENMP], [OpenMP], [a compiler with OpenMP],
	[AC_OPENMP
	AS_IF([test -n "$OPENMP_CFLAGS"], [found=yes])])
ORRERY_OPTIONAL([llvm-openmp], [LLVM_OPENMP], [LLVM's OpenMP, to compare], [clang libomp-dev], [ORRERY_LLVM_OPENMP])
ORRERY_OPTIONAL([check], [CHECK], [Check, for the tests], [check],
	[ORRERY_LIBRARY([CHECK], [check], [-lcheck], [check.h], [srunner_create])])

AS_IF([test "$with_engine" = orrery], [
	AC_CONFIG_HEADERS([src/include/starpu_config.h])
	AS_IF([test "$have_cuda" = yes], [
		AC_DEFINE([STARPU_USE_CUDA], [1], [The library has CUDA workers.])
		AC_DEFINE([STARPU_HAVE_CUDA_MEMCPY_PEER], [1], [The library copies between CUDA devices.])])
	AS_IF([test "$have_cusolver" = yes], [AC_DEFINE([STARPU_HAVE_LIBCUSOLVER], [1], [Workers have cuSOLVER handles.])])
	AS_IF([test "$have_opencl" = yes], [AC_DEFINE([STARPU_USE_OPENCL], [1], [The library has OpenCL workers.])])
	AS_IF([test "$have_blas" = yes], [
		AC_DEFINE([STARPU_HAVE_BLAS], [1], [There is a BLAS.])
		AC_DEFINE([STARPU_HAVE_CBLAS_H], [1], [It has a C interface.])
		AS_IF([test "$have_openblas" = yes], [AC_DEFINE([STARPU_OPENBLAS], [1], [It is OpenBLAS.])],
			[AC_DEFINE([STARPU_SYSTEM_BLAS], [1], [It is another.])])])
	AS_IF([test "$have_mpi" = yes], [AC_DEFINE([STARPU_USE_MPI], [1], [liborrery-mpi is built.])])
])

dnl Other projects' headers are system headers here, so that their warnings are not ours.
DEPENDENCY_CPPFLAGS=`echo " $STARPU_CFLAGS $HWLOC_CFLAGS $DEPENDENCY_CPPFLAGS " |
	sed -e 's| -I/usr/include/* | |g' -e 's| -I| -isystem |g' -e 's| -pthread| |g'`
AC_SUBST([DEPENDENCY_CPPFLAGS])

ORRERY_PKGCONFIG
AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AS_ECHO(["
$PACKAGE_STRING, to be installed in $prefix, with programs built on $with_engine
$summary
"])
