#!/bin/bash
# Files as releases have written them, which every later one must open whole. Add to them; never rewrite one.
# shellcheck source=tests/trace/common.sh
. "${top_srcdir:?}/tests/trace/common.sh"

stored=$top_srcdir/tests/stored
export STARPU_HOME=$scratch STARPU_NCPU=2 STARPU_NCUDA=0 STARPU_NOPENCL=0

gzip -dc "$stored/version1.trace.gz" >run.trace
"$orrery" trace run.trace >summary
expect summary '10 tasks in 3.02 ms on 2 workers, policy eager' 'Critical path 1.86 ms, 7 tasks' \
	'5    160 KiB       5.2%       1.05  RAM to OpenCL 0'

install -D "$stored/version2.model" .orrery/models/CPU+any/within.model
"$orrery" models >listing
expect listing '2          210  within'

if [[ ! -x $top_builddir/tests/apps/nbody-distance ]]; then
	echo 'SKIP: the snapshot, since this build has no HDF5'
	exit
fi
gzip -dc "$stored/version1.h5.gz" >stored_snp001.h5
"$top_builddir/orrery-nbody" --restart stored_snp001.h5 --finish 0.25 >result
expect result 'stored: 16 bodies, leapfrog with step 0.0078125, single precision, softening 0.25' \
	'Reached t = 0.25 in 16 steps' 'energy            -0.35095' 'virial ratio      0.261'
