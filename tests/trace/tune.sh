#!/bin/bash
# `orrery tune` on a script whose time depends on the settings, and `orrery env`.
# shellcheck source=tests/trace/common.sh disable=SC2016
. "${top_srcdir:?}/tests/trace/common.sh"

unset STARPU_SCHED STARPU_NCPU
cat >program <<'SCRIPT'
#!/bin/bash
[[ $2 == 'two words' ]] || exit 9
[[ -z ${ORRERY_TRACE:-} ]] || "$1" "$ORRERY_TRACE" 4
case ${STARPU_SCHED:-} in
eager) exit 3 ;;
prio) kill -9 $$ ;;
dmdas) exec sleep 100 ;;
dmda) ;;
*) sleep 0.5 ;;
esac
SCRIPT
chmod +x program
"$orrery" tune --repeat 1 --timeout 2 -- ./program "$sample" 'two words' >ranking
expect ranking 'export STARPU_SCHED=dmda' 'exit status 3' 'killed by signal 9' 'stopped after' \
	'STARPU_NCPU=0' 'STARPU_NWORKER_PER_CUDA=4' '(no change)'
refuses 'exit status 9' "$orrery" tune -- ./program
refuses 'No such file' "$orrery" tune -- ./absent
refuses 'program to run is missing' "$orrery" tune
refuses "unknown command 'tuna'" "$orrery" tuna

"$orrery" env >commands
paths=$(env -u LIBRARY_PATH PKG_CONFIG_PATH='/a b' sh -c '. ./commands; echo "$STARPU_DIR|$LIBRARY_PATH|$PKG_CONFIG_PATH"')
folder=${paths%%|*}
[[ $paths == "$folder|$folder/lib|$folder/lib/pkgconfig:/a b" && $folder == */orrery/starpu ]] || fail "$paths"
