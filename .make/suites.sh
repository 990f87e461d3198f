#!/bin/sh
# Runs test suites and adds up their tests. A suite is a cmocka program, a Python unittest file,
# or a shell script that is one test. Its log and its counts are kept in $PTOP_BUILD/results.
#
#   suites.sh run SUITE...    run them in turn, and show the output of those that fail
#   suites.sh again SUITE...  run those once more whose last run failed
#   suites.sh total SUITE...  add up their last results, and fail unless all passed
set -eu

: "${PTOP_BUILD:?must name the build folder}"
seconds=${PTOP_TEST_TIMEOUT:-900}
trap 'exit 130' INT TERM
export CMOCKA_MESSAGE_OUTPUT=STDOUT
# No test reads the config of whoever runs it.
export XDG_CONFIG_HOME=/dev/null

choose() {
    name=${1#"$PTOP_BUILD"/}
    log=$PTOP_BUILD/results/$name.log
    counts=$PTOP_BUILD/results/$name.counts
}

limited() {
    timeout -k 5 "$seconds" "$@" </dev/null >"$log" 2>&1
}

execute() {
    case $1 in
    *.py) limited "$(sh .make/deps.sh python jsonschema)" -B "$1" --verbose ;;
    *.sh) limited sh "$1" && echo "$1 ... ok" >>"$log" ;;
    *) limited "$1" ;;
    esac
}

# cmocka names a test again in its summary.
count() {
    grep -aE "$1" "$log" | sort -u | wc -l
}

report() {
    if [ "$failed" = 0 ]; then
        printf '  ok     %s (%d in %d s)\n' "$name" "$passed" "$took"
        sed -n "s/.* \.\.\. skipped ['\"]\(.*\).$/\1/p; s/^\[  SKIPPED \] \([A-Za-z_0-9]*\)$/\1/p" "$log" |
            sort -u | sed 's/^/         skipped: /'
    else
        grep -avE '^\[ (RUN     |      OK) \] | \.\.\. ok$' "$log" || true
        [ "$status" != 124 ] || echo "Stopped after $seconds seconds."
        printf '  FAILED %s (exit status %d, after %d s)\n' "$name" "$status" "$took"
    fi
}

run() {
    choose "$1"
    mkdir -p "${log%/*}"
    rm -f "$counts"
    started=$(date +%s)
    status=0
    execute "$1" || status=$?
    took=$(($(date +%s) - started))
    passed=$(count '^\[       OK \] | \.\.\. ok$')
    failed=$(count '^\[  (FAILED|ERROR)  +\] [A-Za-z_0-9]+$|^(FAIL|ERROR): ')
    skipped=$(count '^\[  SKIPPED \] [A-Za-z_0-9]+$| \.\.\. skipped ')
    # A crash, a leak, a hang or a suite without tests names no failing test, but is one.
    if [ "$failed" = 0 ] && { [ "$status" != 0 ] || [ $((passed + skipped)) = 0 ]; }; then
        failed=1
    fi
    echo "$passed $failed $skipped" >"$counts"
    # In one piece, since other suites may end at the same time.
    printf '%s\n' "$(report)"
}

again() {
    for suite; do
        choose "$suite"
        read -r passed failed skipped <"$counts"
        [ "$failed" = 0 ] || { echo "  AGAIN  $name, now that the other suites have ended" && run "$suite"; }
    done
}

total() {
    all_passed=0 all_failed=0 all_skipped=0
    for suite; do
        choose "$suite"
        read -r passed failed skipped <"$counts"
        [ "$failed" = 0 ] || echo "  FAILED $name: see $log"
        all_passed=$((all_passed + passed))
        all_failed=$((all_failed + failed))
        all_skipped=$((all_skipped + skipped))
    done
    echo "$all_passed passed, $all_failed failed, $all_skipped skipped"
    [ "$all_failed" = 0 ] && [ "$all_passed" != 0 ]
}

action=$1
shift
case $action in
run) for suite; do run "$suite"; done ;;
again) again "$@" ;;
total) total "$@" ;;
*)
    echo "suites.sh: unknown action $action" >&2
    exit 2
    ;;
esac
