#!/bin/bash
# Compares Orrery with StarPU across ranks on this machine, from a build tree configured --with-starpu.
# usage: ranks.sh [SIZE [TILE...]], for the Cholesky factorisation on four ranks.
set -eu -o pipefail
mpiexec=${MPIEXEC:-mpiexec}
size=${1:-8192}
tiles=("${@:2}")
((${#tiles[@]})) || tiles=(64 128 256 512 1024)
cores=$(nproc)
export STARPU_SILENT=1 STARPU_NCUDA=0 STARPU_NOPENCL=0

# Orrery divides the machine by itself. StarPU needs its ranks bound, and keeps one core of each for MPI.
on_orrery() {
	"$mpiexec" -n "$1" "./$2" "${@:3}"
}

on_starpu() {
	STARPU_WORKERS_GETBIND=1 "$mpiexec" -n "$1" --map-by "slot:PE=$((cores / $1))" "on-starpu/$2" "${@:3}"
}

# Prints the highest rate of a program's runs, in GFlop/s.
best_rate() {
	awk '/^run / { rate = $5 * ($6 ~ /^T/ ? 1000 : 1); if (rate > best) best = rate } END { print best }'
}

ours=$(on_orrery 2 apps/bench/ranks)
theirs=$(on_starpu 2 apps/bench/ranks --tasks 19600)
printf '%-26s %10s %10s %7s\n' '2 ranks, ns' Orrery StarPU ratio
paste <(echo "$ours") <(echo "$theirs") | awk -F '\t' '{ printf "%-26s %10.0f %10.0f %7.1f\n", $1, $2, $4, $4 / $2 }'

((cores >= 8)) || exit 0
printf '\n%-26s %10s %10s\n' '4 ranks, GFlop/s' Orrery StarPU
for tile in "${tiles[@]}"; do
	problem=(4 orrery-cholesky --size "$size" --tile "$tile" --runs 3)
	printf '%-26s %10.0f %10.0f\n' "cholesky $size / $tile" \
		"$(on_orrery "${problem[@]}" | best_rate)" "$(on_starpu "${problem[@]}" | best_rate)"
done
