#!/usr/bin/env bash
# Checks each model with Spin, exhaustively, and then that each of its mutations is caught.
set -euo pipefail
command -v spin >/dev/null || { echo "skipped: it needs Spin" && exit 77; }
models=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"

# Leaves the checker's report in the file "report".
search() {
	spin "-DMUTATION=$2" -a "$1"
	cc -w -O1 -DSAFETY -DNOCLAIM -DNOFAIR -DMEMLIM=2048 pan.c -o pan
	./pan -m200000 -w22 -n >report
}

for model in "$models"/*.pml; do
	name=${model##*/}
	cp "$model" .
	search "$name" 0
	if ! grep -q 'errors: 0' report || grep -Eq 'Search not completed|too small' report; then
		cat report
		exit 1
	fi
	echo "$name holds:$(grep 'states, stored' report)"
	while read -r mutation; do
		search "$name" "$mutation"
		grep -E '^pan:1: (assertion violated|invalid end state)' report ||
			{ echo "$name: mutation $mutation was not caught" && exit 1; }
	done < <(sed -n 's/^ \* MUTATION \([0-9]*\):.*/\1/p' "$name")
done
