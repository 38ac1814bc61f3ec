#!/bin/bash
# Compiles every C example of the manual that has an #include, and runs those that are whole programs.
# shellcheck source=tests/trace/common.sh
. "${top_srcdir:?}/tests/trace/common.sh"

declare -a compile
read -ra compile <<<"${CC:?} ${DEPENDENCY_CPPFLAGS-}"
compile+=(-Wall -Werror "-I$top_builddir/src/include" "-I$top_srcdir/src/include")

shopt -s nullglob
awk '/^```/ { file = "" }
	file { print >file }
	/^```c$/ { file = FILENAME; sub(/.*\//, "", file); file = file "-" FNR ".c" }' \
	"$top_srcdir"/*.md "$top_srcdir"/doc/*.md

declare -i examples=0
for example in *.c; do
	grep -q '#include' "$example" || continue
	if grep -q '#include <.*mpi.h>' "$example" && ! grep -q 'define HAVE_MPI' "$top_builddir/config.h"; then
		echo "SKIP: $example needs MPI"
	elif grep -q '^int main' "$example" && ! grep -q '#include <.*mpi.h>' "$example"; then
		"${compile[@]}" "$example" -o program "-L$top_builddir/.libs" -lorrery -lm
		LD_LIBRARY_PATH=$top_builddir/.libs${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} timeout 60 ./program ||
			fail "$example does not run"
	else
		"${compile[@]}" -Wno-unused -fsyntax-only "$example"
	fi
	examples+=1
done
((examples > 0)) || fail 'no example was found'
