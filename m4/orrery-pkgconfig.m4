# The flags that the pkg-config files give to users' programs. nvcc must take them too, and it knows neither
# -pthread nor -Wl. CMake drops repeated options, so the run path comes in a single -Xlinker.

AC_DEFUN([ORRERY_PKGCONFIG], [
AC_SUBST([PC_CFLAGS], [`echo " $CUDA_CFLAGS $OPENCL_CFLAGS $HWLOC_CFLAGS" | sed 's/ -pthread//g'`])
PC_LIBS=
run_path=
AS_IF([test "$prefix" != /usr], [run_path='${libdir}'])
for flag in $CUDA_LIBS $OPENCL_LIBS $HWLOC_LIBS -lpthread; do
	AS_CASE([$flag],
		[-Wl,-rpath,*], [run_path=${run_path:+$run_path:}${flag@%:@-Wl,-rpath,}],
		[-pthread], [],
		[PC_LIBS="$PC_LIBS $flag"])
done
AC_SUBST([PC_LIBS], ["$PC_LIBS${run_path:+ -Xlinker -rpath=$run_path}"])
AC_SUBST([PC_LIBS_PRIVATE], ["${CUBLAS_LIBS%% *} ${CUSOLVER_LIBS%% *} -ldl -lm"])

dnl The drop-in tree is a prefix of its own, so its path cannot be written in terms of ${prefix}.
DROP_IN_DIR=`test "$prefix" = NONE && prefix=$ac_default_prefix
	test "$exec_prefix" = NONE && exec_prefix=$prefix
	eval "folder=\"$libdir\""
	eval "echo \"$folder/orrery/starpu\""`
AC_SUBST([DROP_IN_DIR])
AC_CONFIG_FILES([pkgconfig/orrery.pc pkgconfig/orrery-mpi.pc pkgconfig/starpu-1.4.pc pkgconfig/starpumpi-1.4.pc])
])
