#!/usr/bin/env bash
# Uses the installed tree as a new user would, from a scratch folder and with no library path set.
set -euo pipefail
: "${bindir:?}" "${libdir:?}" "${includedir:?}" "${pkgconfigdir:?}" "${drop_in:?}" "${CC:?}"
unset LD_LIBRARY_PATH MAKEFLAGS MAKELEVEL MFLAGS
export PKG_CONFIG_PATH=$pkgconfigdir${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
export STARPU_NCPU=2 STARPU_NCUDA=0 STARPU_NOPENCL=0
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
declare -ri skip=77

scales() {
	[[ $("$1") == '8 16 24' ]]
}

builds_with_make() {
	make "MODULE=$1" scale
	scales ./scale
}

builds_as_cxx() {
	make "CC=${CXX:?} -x c++" scale
	scales ./scale
}

builds_with_nvcc() {
	[[ -n ${NVCC-} && $CC != *-fsanitize* ]] || return $skip
	make scale-nvcc
	scales ./scale-nvcc
}

builds_with_cmake() {
	command -v cmake || return $skip
	STARPU_DIR=$drop_in cmake -S . -B out
	cmake --build out
	scales out/scale
	scales out/scale-by-search
}

builds_after_orrery_env() {
	eval "$("$bindir/orrery" env)"
	[[ $STARPU_DIR == "$drop_in" ]]
	builds_with_make "$1"
}

builds_with_mpi() {
	[[ -e $libdir/liborrery-mpi.so ]] || return $skip
	PKG_CONFIG_PATH=$drop_in/lib/pkgconfig:$PKG_CONFIG_PATH make "MODULE=$1" ranks
	[[ $(./ranks) == '1 rank' ]]
}

# Nothing of ours lies where a search for StarPU would look.
shadows_no_starpu() {
	[[ -z $(find "$libdir" "$pkgconfigdir" "$includedir" -maxdepth 1 -name '*starpu*' -lname '*orrery*') ]]
	[[ -z $(pkg-config --silence-errors --variable=orrery_version starpu-1.4 || true) ]]
}

exports_only_the_api() {
	nm -D --defined-only "$libdir/liborrery.so" >symbols
	grep -q ' starpu_init$' symbols
	if grep -Ev ' (__odr_asan\.)?(_?starpu|orrery)_' symbols; then return 1; fi
}

# The driver and the large CUDA libraries are loaded only on demand.
needs_no_driver() {
	readelf -d "$libdir/liborrery.so" >dynamic
	if grep -E 'NEEDED.*lib(cuda\.|cublas|cusolver|stdc\+\+|mpi|openblas)' dynamic; then return 1; fi
}

runs() {
	"$bindir/$1" "${@:2}"
}

declare -i passed=0 failed=0 skipped=0
check() {
	local -i status
	rm -rf "$scratch/client"
	cp -RL "${top_srcdir:?}/tests/install/client" "$scratch/client"
	chmod -R u+w "$scratch/client"
	set +e
	(
		set -e
		cd "$scratch/client"
		"$@"
	) >"$scratch/log" 2>&1
	status=$?
	set -e
	case $status in
	0) echo "PASS: $*" && passed+=1 ;;
	"$skip") echo "SKIP: $*" && skipped+=1 ;;
	*) echo "FAIL: $*" && cat "$scratch/log" && failed+=1 ;;
	esac
}

check builds_with_make orrery
check builds_as_cxx
check builds_with_nvcc
check builds_with_cmake
for module in starpu-1.4 starpu-1.3 libstarpu; do
	check builds_after_orrery_env $module
done
check builds_with_mpi orrery-mpi
check builds_with_mpi starpumpi-1.4
check shadows_no_starpu
check exports_only_the_api
check needs_no_driver
check runs orrery machine
check runs orrery-gemm --size 200 --tile 64
check runs orrery-nbody --num 256 --finish 0.1 --no-snapshots
check runs orrery-bench --quick --seconds 0.001 shapes/chain
echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
