#!/bin/bash
# orrery-gemm and orrery-cholesky as a user runs them.
set -eu
export STARPU_SILENT=1 STARPU_NCPU=2 STARPU_NCUDA=0 STARPU_NOPENCL=0
gemm=${top_builddir:?}/orrery-gemm
cholesky=$top_builddir/orrery-cholesky

# shellcheck source=tests/apps/expect.sh
source "${top_srcdir:?}/tests/apps/expect.sh"

for program in "$gemm" "$cholesky"; do
	expect 0 'Usage: orrery-.*--size N .*default 4096' "$program" --help
	expect 0 '\(Orrery\) [0-9]' "$program" --version
	expect 0 'tile [0-9]+, double.*run 2: .*Flop/s.*CPU \(2 workers\) .* 100.0%' "$program" --size 301 --runs 2
	expect 0 'tile 7, single.*plain call' "$program" --size 50 --tile 7 --precision single --pageable --compare
	expect 1 'not enough memory.*GiB needed' "$program" --size 16000000
done
expect 0 'size 3, tile 3' "$gemm" --size 3 --tile 100

for size in 0 -1 12x 1.5 '' 99999999999999999999; do
	expect 2 "--size takes a whole number from 1 to [0-9]+, not '$size'" "$gemm" --size "$size"
done
expect 2 '--size needs a value' "$gemm" --size
expect 2 'takes no value' "$gemm" --pageable=yes
expect 2 "unknown or ambiguous option '--diagonal'" "$gemm" --diagonal 1
expect 2 "unknown option '-x'" "$gemm" -x
expect 2 "unexpected argument '100'" "$gemm" 100
expect 2 "one of single, double, not 'half'" "$gemm" --precision half
expect 2 '--tile 1 is too small' "$gemm" --size 5000 --tile 1
expect 2 "--diagonal takes a number.*'nan'" "$cholesky" --diagonal nan

expect 1 'not positive definite: the pivot of row 1 ' "$cholesky" --size 60 --diagonal -1
expect 1 'not positive definite: the pivot of row [1-9][0-9] ' "$cholesky" --size 90 --tile 8 --diagonal 4

to_full_disk() {
	"$@" >/dev/full
}
expect 1 'cannot write to standard output' to_full_disk "$gemm" --size 8

# What follows needs PoCL, and takes its settings.
export STARPU_NOPENCL=1 STARPU_OPENCL_ON_CPUS=1 STARPU_OPENCL_ONLY_ON_CPUS=1
if ! grep -q 'define HAVE_OPENCL' "$top_builddir/config.h" || [[ $("$gemm" --size 1 2>&1) != *OpenCL*pthread* ]]; then
	echo "skipped: the runs on OpenCL need PoCL"
	exit 0
fi
expect 0 'OpenCL .* 100.0%' env STARPU_NCPU=0 POCL_MAX_WORK_GROUP_SIZE=2 "$cholesky" --size 90 --tile 41
broken=POCL_EXTRA_BUILD_FLAGS=-Dreal4=no-type
expect 0 'will not run the dense kernels.*CPU .* 100.0%' env "$broken" "$gemm" --size 90 --tile 20
expect 1 'no worker can run it' env "$broken" STARPU_NCPU=0 "$gemm" --size 90
if grep -q 'define HAVE_CLBLAST' "$top_builddir/config.h"; then
	expect 0 'OpenCL .* 100.0%' env STARPU_NCPU=0 "$gemm" --size 90 --tile 41 --kernel library
else
	expect 2 'needs CLBlast' "$gemm" --kernel library
fi
