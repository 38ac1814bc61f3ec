#!/usr/bin/env bash
# Each public header compiles without a warning from C and C++: alone, and beside either cuBLAS header.
set -euo pipefail
declare -a c cxx flags headers
read -ra c <<<"${CC:?} -x c -std=gnu99"
read -ra cxx <<<"${CXX:?} -x c++ -std=c++11"
read -ra flags <<<"${DEPENDENCY_CPPFLAGS-}"
flags+=(-fsyntax-only -Wall -Wextra -Wconversion -Wshadow -Wundef -Wpedantic -Werror -DOMPI_SKIP_MPICXX
	"-I${top_builddir:?}/src/include" "-I${top_srcdir:?}/src/include")
declare -i failures=0

# Compiles a file that includes the given headers in order.
compile() {
	local text
	text=$(printf '#include <%s>\n' "$@" && echo 'int main(void) { return 0; }')
	if ! "${c[@]}" "${flags[@]}" - <<<"$text" || ! "${cxx[@]}" "${flags[@]}" - <<<"$text"; then
		echo "FAIL: $*"
		failures+=1
	fi
}

headers=(starpu_config.h)
declare -a without_v2=()
for path in "$top_srcdir"/src/include/*.h; do
	[[ ${path##*/} == *mpi* ]] && ! grep -q 'define STARPU_USE_MPI' "$top_builddir/config.h" && continue
	headers+=("${path##*/}")
	# cuBLAS itself refuses to have its two headers together, and cuSOLVER's includes the newer.
	grep -Eq 'include <(cublas_v2|cusolverDn).h>' "$path" || without_v2+=("${path##*/}")
done

for header in "${headers[@]}"; do
	compile "$header"
done

if [[ -n ${CUBLAS_LIBS-} ]]; then
	compile cublas_v2.h "${headers[@]}"
	compile "${headers[@]}" cublas_v2.h
	compile cublas.h "${without_v2[@]}"
	compile "${without_v2[@]}" cublas.h
else
	echo 'SKIP: no cuBLAS'
fi
((failures == 0))
