#!/bin/bash
# orrery-histogram, orrery-sort and the examples, as a user runs them.
set -eu
export STARPU_SILENT=1 STARPU_NCPU=2 STARPU_NCUDA=0 STARPU_NOPENCL=0
histogram=${top_builddir:?}/orrery-histogram
sort=$top_builddir/orrery-sort
examples=$top_builddir/doc/examples
# shellcheck source=tests/apps/expect.sh
source "${top_srcdir:?}/tests/apps/expect.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for program in "$histogram" "$sort"; do
	expect 0 'Usage: orrery-.*--size N' "$program" --help
	expect 0 'run 2: .*CPU \(2 workers\) .* 100.0%' "$program" --size 100001 --runs 2 --compare
	expect 0 'run 1: ' "$program" --size 0
	expect 2 '--size takes a whole number' "$program" --size -1
done
printf 'aab\0\377' >"$scratch/five bytes"
expect 0 '5 bytes in 2 bins.* 0 to 127 +4 +80.00%.*128 to 255 +1 ' "$histogram" --bins 2 "$scratch/five bytes"
expect 0 '3 bytes.* 97 to  97 +2 ' "$histogram" --bins 256 --size 3 --chunk 1 - <"$scratch/five bytes"
expect 0 '0 bytes in 16 bins' "$histogram" /dev/null
expect 1 'absent: No such file' "$histogram" "$scratch/absent"
expect 1 'Is a directory' "$histogram" "$scratch"
expect 1 'not enough memory' "$histogram" --size 1000000000000000
expect 2 'too small' "$histogram" --chunk 1
expect 0 'size 999, 7 parts' "$sort" --size 999 --parts 7 --keys few --check sums
expect 2 'too few' "$sort" --size 4000000000 --parts 2

expect 0 '^12 24 36$' "$examples/axpy"
expect 0 '65536 lists: shared' "$examples/lists"
if [[ -x $examples/openmp ]]; then
	expect 0 'pi is 3.141592654, on [12] threads' "$examples/openmp"
	expect 0 'on the CPU: 1 4 9 16' "$examples/offload"
fi
