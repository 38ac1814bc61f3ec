# What the tests of the `orrery` command share. Each works in a folder of its own.
# shellcheck shell=bash disable=SC2034
set -euo pipefail
orrery=${top_builddir:?}/orrery
sample=$top_builddir/tests/trace/sample
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
	echo "FAIL: $*" >&2
	exit 1
}

# expect FILE TEXT...: the file holds each text.
expect() {
	local file=$1 text
	for text in "${@:2}"; do
		grep -qF -- "$text" "$file" || fail "$file lacks '$text':"$'\n'"$(head -c 3000 "$file")"
	done
}

# refuses TEXT COMMAND...: the command fails and says why.
refuses() {
	if "${@:2}" >refusal 2>&1; then
		fail "${*:2} succeeded"
	fi
	expect refusal "$1"
}

# have PROGRAM: says so if a check has to be skipped.
have() {
	command -v "$1" >/dev/null || {
		echo "SKIP: the check with $1, which is not installed"
		return 1
	}
}
