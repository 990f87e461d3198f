#!/bin/sh
# Runs test suites, shows the output of those that fail, and adds up their tests.
# A suite is a cmocka program, a Python unittest file, or a shell script that is one test.
set -eu

: "${PTOP_BUILD:?must name the build folder}"
seconds=${PTOP_TEST_TIMEOUT:-900}
log=$(mktemp)
trap 'rm -f "$log"' EXIT
trap 'exit 130' INT TERM
export CMOCKA_MESSAGE_OUTPUT=STDOUT
# No test reads the config of whoever runs it.
export XDG_CONFIG_HOME=/dev/null

limited() {
    timeout -k 5 "$seconds" "$@" </dev/null >"$log" 2>&1
}

run() {
    case $1 in
    *.py) limited "$(sh .make/deps.sh python jsonschema)" -B "$1" --verbose ;;
    *.sh) limited sh "$1" && echo "$1 ... ok" >>"$log" ;;
    *) limited "$1" ;;
    esac
}

count() {
    grep -aE "$1" "$log" | sort -u | wc -l
}

all_passed=0
all_failed=0
for suite; do
    status=0
    run "$suite" || status=$?
    passed=$(count '^\[       OK \] | \.\.\. ok$')
    failed=$(count '^\[  (FAILED|ERROR)  +\] [A-Za-z_0-9]+$|^(FAIL|ERROR): ')
    skipped=$(sed -n "s/.* \.\.\. skipped ['\"]\(.*\).$/\1/p" "$log" | sort -u)
    # A crash, a leak, a hang or a suite without tests names no failing test, but is one.
    if [ "$failed" = 0 ] && { [ "$status" != 0 ] || [ "$passed$skipped" = 0 ]; }; then
        failed=1
    fi
    name=${suite#"$PTOP_BUILD"/}
    if [ "$failed" = 0 ]; then
        printf '  ok     %s (%d)\n' "$name" "$passed"
        [ -z "$skipped" ] || echo "$skipped" | sed 's/^/         skipped: /'
    else
        grep -avE '^\[ (RUN     |      OK) \] ' "$log" || true
        [ "$status" != 124 ] || echo "Stopped after $seconds seconds."
        printf '  FAILED %s (exit status %d)\n' "$name" "$status"
    fi
    all_passed=$((all_passed + passed))
    all_failed=$((all_failed + failed))
done

echo "$all_passed passed, $all_failed failed"
[ "$all_failed" = 0 ] && [ "$all_passed" != 0 ]
