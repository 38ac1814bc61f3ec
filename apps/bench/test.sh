#!/usr/bin/env bash
# orrery-bench gives a checked figure for every quick row, and tells of a runner that fails.
set -euo pipefail
declare -r bench="${top_builddir:?}/orrery-bench"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
	echo "FAIL: $*" >&2
	exit 1
}

# expect_status STATUS MESSAGE COMMAND...
expect_status() {
	local -i status=0
	"${@:3}" >"$scratch/out" 2>&1 || status=$?
	((status == $1)) || fail "${*:3} ended with status $status, not $1"
	grep -q -- "$2" "$scratch/out" || fail "${*:3} did not say '$2'"
}

STARPU_OPENCL_ON_CPUS=1 "$bench" --quick --runs 2 --tasks 1000 --seconds 0.001 --workers 2 --peers orrery \
	shapes submit dmda smallest/stencil manners cuda opencl/stencil opencl/random tasks/1e4 | tee "$scratch/out"
for row in independent cholesky create values callbacks 32-buffers commute 4-submitters short-lived idle 1e4; do
	grep -Eq "^  $row .* [0-9.]+ +~[0-9]+%" "$scratch/out" || fail "no figure for $row"
done

# ThreadSanitizer cannot see the ordering inside an OpenMP runtime.
if [[ -x $top_builddir/apps/bench/run-gcc-openmp ]]; then
	TSAN_OPTIONS=report_bugs=0 expect_status 0 'geometric mean .*[0-9]x' \
		"$bench" --quick --seconds 0.002 --peers orrery,gcc shapes/chain shapes/stencil
fi

expect_status 2 "no group or row is named 'shapes/ring'" "$bench" shapes/ring
expect_status 2 "no peer is named 'tbb'" "$bench" --peers orrery,tbb
STARPU_SCHED=none-such expect_status 1 FAILED "$bench" --peers orrery shapes/chain
