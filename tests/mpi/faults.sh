#!/bin/bash
# Ranks that disagree or die end the job with a message; and ranks divide the machine.
set -eu
# shellcheck source=tests/mpi/launch.sh
source "${top_srcdir:?}/tests/mpi/launch.sh"
faults=${top_builddir:?}/tests/mpi/faults
export ORRERY_MPI_DEADLOCK_TIME=50

# The launcher chooses the status of a job that fails. 124 and above would be the timeout's, or a signal's.
fails() {
	local -i status=0
	"$@" || status=$?
	((status != 0 && status != 124))
}

expect 0 '' ranks 2 "$faults" none
expect 0 'rank 0 sends 16384 bytes for handle "numbers", which holds 16380' fails ranks 2 "$faults" size
expect 0 'rank 1 waits for rank 0 to send tag 43, for handle "numbers".*no receive for tag 42' \
	fails ranks 3 "$faults" tag
expect 0 'rank 1 waits for rank 0 to send tag 42' fails ranks 2 "$faults" skips
expect 0 'transfer between ranks has failed.*numbers' fails ranks 2 "$faults" no-value
expect 0 'rank 0|Killed' fails ranks 2 "$faults" killed
expect 0 'rank 0|exit' fails ranks 2 "$faults" leaves

# total WORD: the lines on standard input that start with it, and the sum of their numbers.
total() {
	awk -v word="$1" '$1 == word { lines++; sum += $2 } END { print lines, sum }'
}

unset STARPU_NCPU STARPU_NCPUS
alone=$(ranks 1 "$faults" share)
read -r _ cores < <(total workers <<<"$alone")
if ((cores < 2)); then
	echo 'skipped: dividing the machine needs two cores'
	exit 0
fi
pair=$(ranks 2 "$faults" share)
expect 0 "^2 $cores\$" total workers <<<"$pair"
expect 0 "^$(total cpu <<<"$alone")\$" total cpu <<<"$pair"
