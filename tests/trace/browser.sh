#!/bin/bash
# The HTML report, in headless Chromium.
# shellcheck source=tests/trace/common.sh
. "${top_srcdir:?}/tests/trace/common.sh"

have chromium || exit 77
"$sample" trace 100000
"$orrery" trace trace -o report.html
if grep -qE 'https?:' report.html; then
	fail 'the report refers to the network'
fi
echo "<script>$(cat "$top_srcdir/tests/trace/browser.js")</script>" >>report.html
# Chromium's sandbox cannot start for root, or in most containers. The page is the test's own.
timeout 120 chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
	--disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$scratch/profile" \
	--window-size=1400,1000 --dump-dom "file://$scratch/report.html" >page 2>log
grep -o '<body[^>]*>' page | head -1 >verdict
expect verdict 'passed with 100000 tasks'
