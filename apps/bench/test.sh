#!/usr/bin/env bash
# orrery-bench gives a checked figure for every way to submit, and tells of a runner that fails.
set -euo pipefail
# shellcheck source=tests/apps/expect.sh
source "${top_srcdir:?}/tests/apps/expect.sh"
declare -r bench="${top_builddir:?}/orrery-bench"

output=$(STARPU_OPENCL_ON_CPUS=1 "$bench" --quick --runs 2 --tasks 1000 --seconds 0.001 --workers 2 --peers orrery \
	shapes submit dmda smallest/stencil manners cuda opencl/stencil opencl/random tasks/1e4)
for row in independent cholesky create values callbacks 32-buffers commute 4-submitters short-lived idle 1e4; do
	expect 0 ' [0-9.]+ +~[0-9]+%' grep "^  $row " <<<"$output"
done

# ThreadSanitizer cannot see the ordering inside an OpenMP runtime.
if [[ -x $top_builddir/apps/bench/run-gcc-openmp ]]; then
	TSAN_OPTIONS=report_bugs=0 expect 0 'geometric mean .*[0-9]x' \
		"$bench" --quick --seconds 0.002 --peers orrery,gcc shapes/chain shapes/stencil
fi

expect 2 "no group or row is named 'shapes/ring'" "$bench" shapes/ring
expect 2 "no peer is named 'tbb'" "$bench" --peers orrery,tbb
STARPU_SCHED=none-such expect 1 FAILED "$bench" --peers orrery shapes/chain
