# shellcheck shell=bash
# Sourced by the programs' tests.

# expect STATUS PATTERN COMMAND...
expect() {
	local -i wanted=$1 status=0
	local pattern=$2 output
	shift 2
	output=$("$@" 2>&1) || status=$?
	if ((status != wanted)) || [[ ! $output =~ $pattern ]]; then
		printf '%s\nexited with %d; wanted %d and /%s/ in:\n%s\n' "$*" "$status" "$wanted" "$pattern" "$output"
		exit 1
	fi
}
