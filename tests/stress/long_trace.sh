#!/bin/bash
# A trace of ten million events is summed up and converted in 32 MiB. Each task is two events.
# shellcheck source=tests/trace/common.sh
. "${top_srcdir:?}/tests/trace/common.sh"

"$sample" long 5000000
ulimit -d 32768
"$orrery" trace long >summary
expect summary '5,000,000 tasks'
for format in json paje csv; do
	"$orrery" trace long -o "out.$format"
	(($(wc -l <"out.$format") > 5000000)) || fail "out.$format is cut short"
	rm "out.$format"
done
