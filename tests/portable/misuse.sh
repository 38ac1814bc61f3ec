#!/bin/bash
# Each misuse of checked submission is a compile error, with no warning option, and for the right reason.
set -eu
# shellcheck source=tests/apps/expect.sh
source "${top_srcdir:?}/tests/apps/expect.sh"
declare -a compile
read -ra compile <<<"${CC:-cc} ${DEPENDENCY_CPPFLAGS-}"
compile+=(-std=gnu11 -fsyntax-only "-I${top_builddir:?}/src/include" "-I$top_srcdir/src/include" -x c)
correct=$(<"$top_srcdir/tests/portable/misuse.c")

# refused PATTERN OLD NEW
refused() {
	expect 1 "$1" env LC_ALL=C "${compile[@]}" - <<<"${correct/"$2"/"$3"}"
}

expect 0 '^$' "${compile[@]}" -Wall -Wextra -Wconversion -Wshadow - <<<"$correct"
refused 'wrong type of handle for buffer 0' '(STARPU_R, x)' '(STARPU_R, wide)'
refused 'wrong type of handle for buffer 1' '(STARPU_RW, y)' '(STARPU_RW, matrix)'
refused 'wrong type of handle for buffer 1' '(STARPU_RW, y)' '(STARPU_RW, y.handle)'
refused 'wrong mode for buffer 0' '(STARPU_R, x)' '(STARPU_RW, x)'
refused 'wrong mode for buffer 1' '(STARPU_RW, y)' '(STARPU_RW | STARPU_COMMUTE, y)'
refused 'wrong number of buffers' ', (STARPU_RW, y)' ''
refused 'wrong number of buffers' '(STARPU_RW, y)' '(STARPU_RW, y), (STARPU_R, x)'
refused 'wrong type of arguments' '(struct scaling){2}' '(struct shift){2}'
refused 'read-only' 'call.y.data[0] =' 'call.x.data[0] ='
refused 'not compatible with any' '&wide, wide_data' '&wide, narrow_data'
refused 'no member named .matrix_' '&matrix, narrow_data' '&x, narrow_data'
