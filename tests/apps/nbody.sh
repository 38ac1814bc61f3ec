#!/bin/bash
# orrery-nbody as a user runs it. NBODY_REFERENCE may name a folder with the reference code's snapshots.
set -eu
# shellcheck source=tests/apps/expect.sh
source "${top_srcdir:?}/tests/apps/expect.sh"
export STARPU_SILENT=1 STARPU_NCPU=2 STARPU_NCUDA=0 STARPU_NOPENCL=0
nbody=${top_builddir:?}/orrery-nbody
distance=$top_builddir/tests/apps/nbody-distance
reference=${NBODY_REFERENCE:-}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
small=("$nbody" --num 100 --finish 0.25)

expect 0 'Usage: orrery-nbody.*--integrator.*--num N .*default 1031' "$nbody" --help
expect 2 '--num takes a whole number' "$nbody" --num 0
expect 2 '--threads must be a multiple of 32' "$nbody" --threads 100
expect 2 "without '/'" "$nbody" --file ../elsewhere
expect 2 'times --interval' "$nbody" --interval 1e-12
expect 1 'cannot read missing' "$nbody" --initial missing
expect 1 'not enough memory' "$nbody" --num 1000000000

# The default run is good, and its log has the reference's columns.
expect 0 'Reached t = 10 in 1280 steps' "$nbody" --no-snapshots
expect 0 '^exec,N,time\[s\],step,time_per_step\[s\],interactions_per_sec,Flop/s,FP_L,FP_M,dt,energy_error_final,energy_error_worst.[^,]*,1031,[^,]*,1280,' cat log/collapse_run.csv
awk -F, 'NR == 2 { exit !($12 != 0 && $12 * $12 < 0.005 * 0.005) }' log/collapse_run.csv
[[ ! -e dat ]]
expect 0 'energy error reached .* smaller --time_step' "${small[@]}" --finish 4 --time_step 0.125 --no-snapshots
expect 0 'effective GFlop/s.* 64 .* 128 .* 256 ' "$nbody" --num_min 64 --num_max 256 --num_bin 3 --elapse_min 0.001 --integrator hermite

expect 0 '.' "${small[@]}" --file '<a&b>' --no-snapshots
expect 0 '&#60;a&#38;b&#62;.*Energy error.*Virial ratio.*<circle' cat 'log/<a&b>_run.svg'

# One checked run on every kind of worker that there is.
expect 0 'forces +within' env -u STARPU_NCUDA -u STARPU_NOPENCL STARPU_OPENCL_ON_CPUS=1 STARPU_SCHED=eager \
	"$nbody" --finish 0.125 --kernel plain --threads 64 --blocks 6 --no-snapshots

printf 'm,x,y,z,vx,vy,vz\r\n1,0,0,0,0,0,0\r\n1e-3,1,0,0,0,1,0\r\n' >orbit.csv
expect 0 '2 bodies, hermite' "$nbody" --initial orbit.csv --integrator hermite --softening 0 --finish 1 --no-snapshots
printf '1,0,0,0,0,0,0\n' >>orbit.csv
expect 1 'bodies 1 and 3 are at the same place' "$nbody" --initial orbit.csv --softening 0
printf '1,2,3\n' >>orbit.csv
expect 1 'orbit.csv: line 5: the row is short' "$nbody" --initial orbit.csv

if [[ ! -x $distance ]]; then
	echo "snapshots: skipped: this build has no HDF5"
	exit 77
fi

# No run replaces another's snapshots unasked.
expect 0 'Wrote 3 snapshots, up to dat/collapse_snp002.h5' "${small[@]}"
expect 0 'collapse_snp002.h5:/particle/pos' cat dat/collapse_snp002.xdmf
expect 0 "this run is 'collapse2'" "${small[@]}" --seed 2
expect 1 'distance' "$distance" dat/collapse_snp000.h5 dat/collapse2_snp000.h5 0.1
expect 1 'add --overwrite' "${small[@]}" --file collapse2
expect 0 'Wrote 2 snapshots' "${small[@]}" --file collapse2 --overwrite --finish 0.125
expect 0 'distance' "$distance" dat/collapse_snp001.h5 dat/collapse2_snp001.h5 1e-30
[[ ! -e dat/collapse2_snp002.h5 ]]
head -c 9000 dat/collapse_snp001.h5 >cut.h5
expect 1 'cut short or damaged' "$nbody" --restart cut.h5
expect 2 'give a later --finish' "$nbody" --restart dat/collapse_snp002.h5

# A failed write leaves no part of a snapshot.
expect 1 'cannot write dat/full_snp000.h5: File too large' bash -c "ulimit -f 400; exec '$nbody' --num 10000 --file full"
expect 1 '^$' compgen -G 'dat/*full*'
expect 1 '^$' compgen -G 'dat/.*full*'

# A run that is stopped and restarted ends where an unbroken one does.
for integrator in leapfrog hermite; do
	run=("$nbody" --num 64 --integrator "$integrator" --precision double --softening 0.2 --model plummer --interval 1)
	"${run[@]}" --file "$integrator" --finish 1e6 2>stopped.log >/dev/null &
	until [[ -e dat/${integrator}_snp001.h5 ]] || ! kill -0 $!; do sleep 0.01; done
	kill -TERM $!
	status=0
	wait $! || status=$?
	((status == 143))
	last=$(sed -n 's/.*--restart with //p' stopped.log)
	finish=$(awk '/interrupted at/ { print int($NF) + 2 }' stopped.log)
	expect 0 "^$integrator: 64 bodies, $integrator .* double precision, softening 0.2" "$nbody" --restart "$last" --finish "$finish"
	printf -v end '_snp%03d.h5' "$finish"
	printf -v earlier '_snp%03d.h5' $((finish - 2))
	expect 0 'Wrote 2 snapshots' "$nbody" --restart "dat/$integrator$earlier" --finish "$finish" --file "again-$integrator"
	expect 0 'distance' "$distance" "dat/$integrator$end" "dat/again-$integrator$end" 1e-5
done

for integrator in leapfrog hermite; do
	if [[ ! -d $reference ]]; then
		echo "$integrator against the reference: skipped: NBODY_REFERENCE names no folder"
		continue
	fi
	expect 0 '4096 bodies' "$nbody" --initial "$reference/${integrator}4096_snp000.h5" --integrator "$integrator" --finish 0.625 --file "ref-$integrator"
	expect 0 'distance' "$distance" "dat/ref-${integrator}_snp005.h5" "$reference/${integrator}4096_snp005.h5" 1e-5
done
