# Finding the libraries that Orrery uses, and the summary of them that ends configure.

# ORRERY_SUMMARY(LABEL, STATE)
AC_DEFUN([ORRERY_SUMMARY], [summary="$summary
`printf '  %-27s %s' "$1" "$2"`"])

# ORRERY_OPTIONAL(option, NAME, LABEL, PACKAGE, PROBE)
# Adds --without-option. PROBE sets found=yes, NAME_CFLAGS and NAME_LIBS, and may set detail. The result is
# in $have_option, and in HAVE_NAME: a C macro and an Automake conditional.
AC_DEFUN([ORRERY_OPTIONAL], [
m4_pushdef([option], m4_translit([$1], [-], [_]))
AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $3])], [], [with_[]option=auto])
found=no
detail=
if test "$with_[]option" != no; then
	$5
fi
have_[]option=$found
AS_CASE([$found,$with_[]option],
	[yes,*], [AC_DEFINE([HAVE_$2], [1], [$3: available.])
		DEPENDENCY_CPPFLAGS="$DEPENDENCY_CPPFLAGS m4_if([$2], [OPENMP], [], [$$2_CFLAGS])"
		state="on   $detail"],
	[no,no], [state="off  (--without-$1)"],
	[no,auto], [state="off  (${detail:-needs $4})"],
	[AC_MSG_ERROR([--with-$1 was given, but $3 cannot be built: ${detail:-needs $4}])])
AS_IF([test $found = no], [$2_CFLAGS= $2_LIBS=])
AC_SUBST([$2_CFLAGS])
AC_SUBST([$2_LIBS])
AM_CONDITIONAL([HAVE_$2], [test $found = yes])
ORRERY_SUMMARY([$3], [$state])
m4_popdef([option])
])

# ORRERY_TRY_LINK(CFLAGS, LIBS, HEADER, FUNCTION)
# Sets found to whether HEADER declares FUNCTION and LIBS define it.
AC_DEFUN([ORRERY_TRY_LINK], [
saved_CPPFLAGS=$CPPFLAGS
saved_LIBS=$LIBS
CPPFLAGS="$CPPFLAGS $1"
LIBS="$2 $LIBS"
AC_MSG_CHECKING([for $4 in $3])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <$3>]], [[void *volatile address = (void *)$4; return !address;]])],
	[found=yes], [found=no])
AC_MSG_RESULT([$found])
CPPFLAGS=$saved_CPPFLAGS
LIBS=$saved_LIBS
])

# ORRERY_LIBRARY(NAME, MODULE, LIBS, HEADER, FUNCTION)
# Takes NAME_CFLAGS and NAME_LIBS from the user, else from pkg-config's MODULE, else uses LIBS; then tries them.
AC_DEFUN([ORRERY_LIBRARY], [
PKG_CHECK_MODULES([$1], [$2], [], [: "${$1_LIBS:=$3}"])
ORRERY_TRY_LINK([$$1_CFLAGS], [$$1_LIBS], [$4], [$5])
])

# hwloc is the one library that Orrery cannot do without.
AC_DEFUN([ORRERY_HWLOC], [
AC_ARG_WITH([hwloc], [AS_HELP_STRING([--with-hwloc=DIR], [use the hwloc installed in DIR])], [], [with_hwloc=yes])
AS_CASE([$with_hwloc],
	[no], [AC_MSG_ERROR([Orrery needs hwloc])],
	[yes], [],
	[AS_IF([test ! -f "$with_hwloc/include/hwloc.h"], [AC_MSG_ERROR([there is no $with_hwloc/include/hwloc.h])])
	hwloc_libdir=$with_hwloc/lib
	AS_IF([test -f "$with_hwloc/lib64/libhwloc.so"], [hwloc_libdir=$with_hwloc/lib64])
	HWLOC_CFLAGS="-I$with_hwloc/include"
	HWLOC_LIBS="-L$hwloc_libdir -Wl,-rpath,$hwloc_libdir -lhwloc"])
ORRERY_LIBRARY([HWLOC], [hwloc >= 2], [-lhwloc], [hwloc.h], [hwloc_obj_type_is_memory])
AS_IF([test $found = no], [AC_MSG_ERROR([Orrery needs hwloc 2: install libhwloc-dev, or give --with-hwloc=DIR])])
])

# OpenBLAS holds LAPACKE on some systems and leaves it to a library of its own on others.
AC_DEFUN([ORRERY_BLAS], [
ORRERY_LIBRARY([BLAS], [openblas], [-lblas], [cblas.h], [cblas_dgemm])
AS_IF([test $found = yes], [
	ORRERY_TRY_LINK([$BLAS_CFLAGS], [$BLAS_LIBS], [lapacke.h], [LAPACKE_dpotrf_work])
	AS_IF([test $found = no], [
		BLAS_LIBS="-llapacke $BLAS_LIBS"
		ORRERY_TRY_LINK([$BLAS_CFLAGS], [$BLAS_LIBS], [lapacke.h], [LAPACKE_dpotrf_work])])])
AS_IF([test $found = yes], [
	ORRERY_TRY_LINK([$BLAS_CFLAGS], [$BLAS_LIBS], [cblas.h], [openblas_set_num_threads])
	have_openblas=$found
	AS_IF([test $found = yes], [AC_DEFINE([HAVE_OPENBLAS], [1], [The BLAS is OpenBLAS.])])
	found=yes])
])

# The benchmark builds its OpenMP program a second time with Clang, for LLVM's runtime.
AC_DEFUN([ORRERY_LLVM_OPENMP], [
AC_CHECK_PROGS([CLANG], [clang])
AS_IF([test -n "$CLANG"], [
	saved_CC=$CC
	CC=$CLANG
	ORRERY_TRY_LINK([-fopenmp=libomp], [], [omp.h], [kmp_get_blocktime])
	CC=$saved_CC])
])
