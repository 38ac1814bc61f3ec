# The engine is the runtime that a build tree's programs and API tests use: Orrery, or StarPU to compare with.

AC_DEFUN([ORRERY_ENGINE], [
AC_ARG_WITH([starpu],
	[AS_HELP_STRING([--with-starpu@<:@=PREFIX@:>@], [also build programs and API tests on StarPU, in on-starpu/])],
	[], [with_starpu=no])
AC_ARG_WITH([engine],
	[AS_HELP_STRING([--with-engine=starpu], [build on StarPU alone, without the library])],
	[], [with_engine=orrery])
AS_CASE([$with_engine],
	[orrery], [],
	[starpu], [AS_IF([test "$with_starpu" = no], [with_starpu=yes])],
	[AC_MSG_ERROR([--with-engine takes orrery or starpu, not $with_engine])])

AS_IF([test "$with_starpu" != no], [ORRERY_FIND_STARPU])
AS_IF([test "$with_engine" = starpu], [
	STARPU_CFLAGS=`starpu_pkg_config --cflags starpu-$starpu_version`
	starpu_rpath=-Wl,-rpath,`starpu_pkg_config --variable=libdir starpu-$starpu_version`
	AC_SUBST([STARPU_LIBS], ["$starpu_rpath `starpu_pkg_config --libs starpu-$starpu_version`"])
	AC_SUBST([STARPU_MPI_LIBS], [`starpu_pkg_config --silence-errors --libs starpumpi-$starpu_version`])])

AC_SUBST([ENGINE], [$with_engine])
AM_CONDITIONAL([ORRERY_ENGINE], [test "$with_engine" = orrery])
AM_CONDITIONAL([ALSO_ON_STARPU], [test "$with_engine" = orrery && test "$with_starpu" != no])
AS_IF([test "$with_starpu" = no],
	[state="off  (needs libstarpu-dev and --with-starpu)"], [state="on   $starpu_version"])
ORRERY_SUMMARY([StarPU, to compare], [$state])
])

AC_DEFUN([ORRERY_FIND_STARPU], [
starpu_pkg_config () {
	AS_IF([test "$with_starpu" = yes], [$PKG_CONFIG "$[]@"],
		[PKG_CONFIG_PATH=$with_starpu/lib/pkgconfig:$with_starpu/lib64/pkgconfig:$PKG_CONFIG_PATH $PKG_CONFIG "$[]@"])
}
AC_MSG_CHECKING([for StarPU])
for starpu_version in 1.4 1.3 no; do
	starpu_pkg_config --exists starpu-$starpu_version && break
done
AC_MSG_RESULT([$starpu_version])
AS_IF([test $starpu_version = no],
	[AC_MSG_ERROR([pkg-config finds no StarPU: install libstarpu-dev, or give --with-starpu=PREFIX])])
AS_IF([test "$with_starpu" != yes && test ! "`starpu_pkg_config --variable=prefix starpu-$starpu_version`" -ef "$with_starpu"],
	[AC_MSG_ERROR([there is no StarPU in $with_starpu])])
AS_IF([test -n "`starpu_pkg_config --variable=orrery_version starpu-$starpu_version`"],
	[AC_MSG_ERROR([the StarPU that pkg-config finds is Orrery's drop-in tree: give --with-starpu=PREFIX])])
])

# ORRERY_IF_ENGINE_HAS(MACRO, PROBE): runs PROBE unless the engine is a StarPU built without that feature.
AC_DEFUN([ORRERY_IF_ENGINE_HAS], [
AS_IF([test "$with_engine" = orrery || echo '#include <starpu_config.h>' | $CC $STARPU_CFLAGS -E -dM - | grep -w $1 >/dev/null],
	[$2], [detail="this StarPU lacks it"])
])
