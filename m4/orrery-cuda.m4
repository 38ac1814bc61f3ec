# Finding the CUDA Toolkit, and choosing the architectures that kernels are compiled for.

AC_DEFUN([ORRERY_CUDA], [
AC_ARG_VAR([NVCC], [CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [CUDA compiler flags])
: "${NVCCFLAGS=-O3 -lineinfo}"
AS_CASE([$with_cuda],
	[yes|auto], [cuda_path=${CUDA_HOME:+$CUDA_HOME/bin:}$PATH:/usr/local/cuda/bin],
	[cuda_path=$with_cuda/bin])
AC_PATH_PROG([NVCC], [nvcc], [], [$cuda_path])
AS_IF([test -n "$NVCC"], [
	AS_CASE([$with_cuda],
		[yes|auto], [cuda_root=`readlink -f "$NVCC" | sed 's|/bin/nvcc$||'`],
		[cuda_root=$with_cuda])
	CUDA_LIBS=-lcudart
	AS_IF([test "$cuda_root" != /usr], [
		CUDA_LIBDIR=$cuda_root/lib64
		AS_IF([test ! -d "$CUDA_LIBDIR"], [CUDA_LIBDIR=$cuda_root/lib])
		CUDA_CFLAGS="-I$cuda_root/include"
		CUDA_LIBS="-L$CUDA_LIBDIR -Wl,-rpath,$CUDA_LIBDIR -lcudart"])
	ORRERY_IF_ENGINE_HAS([STARPU_USE_CUDA],
		[ORRERY_TRY_LINK([$CUDA_CFLAGS], [$CUDA_LIBS], [cuda_runtime_api.h], [cudaGetDeviceCount])])])
AS_IF([test $found = yes], [ORRERY_CUDA_ARCHITECTURES])
])

# Machine code for each architecture, and the newest one's PTX for later GPUs.
AC_DEFUN([ORRERY_CUDA_ARCHITECTURES], [
AC_ARG_WITH([cuda-arch],
	[AS_HELP_STRING([--with-cuda-arch=LIST], [compile kernels for these only, in rising order, as in 80,90])])
cuda_archs=`echo "$with_cuda_arch" | tr , ' '`
AS_IF([test -z "$cuda_archs"], [
	for arch in 60 70 75 80 86 90 100 120; do
		AS_IF(["$NVCC" --list-gpu-arch | grep -qx "compute_$arch"], [cuda_archs="${cuda_archs:+$cuda_archs }$arch"])
	done])
for arch in $cuda_archs; do
	NVCC_ARCH_FLAGS="$NVCC_ARCH_FLAGS -gencode=arch=compute_$arch,code=sm_$arch"
done
AC_SUBST([NVCC_ARCH_FLAGS], ["$NVCC_ARCH_FLAGS -gencode=arch=compute_$arch,code=compute_$arch"])

AC_MSG_CHECKING([whether nvcc compiles a kernel for $cuda_archs])
echo '__global__ void kernel(void) {}' >conftest.cu
AS_IF(["$NVCC" $NVCC_ARCH_FLAGS $NVCCFLAGS -c conftest.cu -o conftest.o >&AS_MESSAGE_LOG_FD 2>&1],
	[detail="$cuda_root, for $cuda_archs"],
	[found=no detail="$NVCC cannot compile a kernel: see config.log"])
rm -f conftest.cu conftest.o
AC_MSG_RESULT([$found])
])

# ORRERY_CUDA_LIBRARY(NAME, HEADER, LIBS): an optional part of the toolkit.
AC_DEFUN([ORRERY_CUDA_LIBRARY], [
AS_IF([test "$have_cuda" = yes], [
	$1_LIBS="$3 $CUDA_LIBS"
	ORRERY_TRY_LINK([$CUDA_CFLAGS], [$$1_LIBS], [$2], [main])])
])
