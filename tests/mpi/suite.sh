#!/bin/bash
# The suite on 1 to 4 ranks, over shared memory and TCP.
set -eu
# shellcheck source=tests/mpi/launch.sh
source "${top_srcdir:?}/tests/mpi/launch.sh"
suite=${top_builddir:?}/tests/mpi/suite
export STARPU_NCPU=2

ranks 1 "$suite"
ranks 2 "$suite"
ranks 3 OMPI_MCA_btl=self,tcp ORRERY_MPI_RECEIVES=1 CK_EXCLUDE_TAGS=window "$suite" serialized
ranks 4 STARPU_LIMIT_MAX_SUBMITTED_TASKS=200 CK_EXCLUDE_TAGS=window "$suite"
ranks 2 STARPU_NOPENCL=1 STARPU_OPENCL_ON_CPUS=1 CK_RUN_CASE=random "$suite"
if [[ $(STARPU_NCUDA='' "$top_builddir/orrery" machine --json) == *'"kind": "cuda"'* ]]; then
	ranks 3 STARPU_NCUDA=1 CK_RUN_CASE=random "$suite"
else
	echo 'skipped: the run with CUDA needs a device'
fi
