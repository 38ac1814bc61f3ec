#!/bin/bash
# The kernel cache and `orrery compile`, on an OpenCL device that is the CPU.
set -eu
# shellcheck source=tests/apps/expect.sh
source "${top_srcdir:?}/tests/apps/expect.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export ORRERY_DEVICES=opencl:cpu STARPU_NOPENCL=1 STARPU_NCPU=0 ORRERY_KERNEL_CACHE="$scratch/my cache"
orrery=${top_builddir:?}/orrery
axpy=$top_builddir/doc/examples/axpy
if ! "$orrery" machine | grep -q OpenCL; then
	echo 'skipped: it needs an OpenCL device that is the CPU'
	exit 77
fi

# What `orrery compile` stores is what the program then uses, and leaves alone.
expect 0 'axpy .* compiled' "$top_builddir/libtool" execute "$orrery" compile "$axpy"
entries=("$ORRERY_KERNEL_CACHE"/*)
before=$(stat -c %i "$ORRERY_KERNEL_CACHE"/*)
expect 0 '^12 24 36$' "$axpy"
[[ $(stat -c %i "$ORRERY_KERNEL_CACHE"/*) == "$before" ]]

# embed FILE OPTIONS SOURCE
embed() {
	printf 'junk\0//orrery program, version 1\n//tiny\n//%s\n%s\n\0junk' "$2" "$3" >"$scratch/$1"
}
embed tiny -DN=1 '__kernel void set(__global int *x) { *x = N; }'
compile=("$orrery" compile "$scratch/tiny")
export ORRERY_KERNEL_CACHE=$scratch/tiny-cache
expect 0 'tiny \[-DN=1\] .* compiled' "${compile[@]}"
expect 0 'loaded' "${compile[@]}" --constants N=1

# An entry that is empty, cut short, changed in one byte, or another program's is rebuilt.
entry=$(echo "$ORRERY_KERNEL_CACHE"/*)
flip_byte() {
	local -i at=$(($(stat -c %s "$entry") - 99))
	local -i byte
	byte=$(od -An -tu1 -j "$at" -N1 "$entry")
	printf '%b' "\\x$(printf %x $((byte ^ 1)))" | dd of="$entry" bs=1 seek="$at" conv=notrunc status=none
}
for damage in empty short flipped foreign; do
	case $damage in
	empty) truncate -s 0 "$entry" ;;
	short) truncate -s -1 "$entry" ;;
	flipped) flip_byte ;;
	foreign) cp "${entries[0]}" "$entry" ;;
	esac
	expect 0 'compiled' "${compile[@]}"
done
expect 0 'loaded' "${compile[@]}"
expect 0 '\[-DN=-7\] .* compiled' "${compile[@]}" --constants N=-7
embed tiny -DN=1 '__kernel void set(__global int *x) { *x = N + 1; }'
expect 0 'compiled' "${compile[@]}"

expect 0 'cannot be kept.*12 24 36' env ORRERY_KERNEL_CACHE="$scratch/tiny/below" "$axpy"
touch "$scratch/empty.h"
embed including "-I$scratch" '#include "empty.h"'$'\n''__kernel void nothing(void) {}'
expect 1 'cannot be cached' "$orrery" compile "$scratch/including"
embed broken '' 'nonsense'
expect 1 'does not build.*nonsense' "$orrery" compile "$scratch/broken"
expect 1 'declares the constant M' "${compile[@]}" --constants M=1
expect 2 'NAME=INTEGER' "${compile[@]}" --constants N=1x
expect 1 'holds no program' "$orrery" compile "$scratch/empty.h"
