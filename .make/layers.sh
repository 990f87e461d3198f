#!/bin/sh
# Checks that includes point one way: tui > record > importers > core, record/target > core, and
# within core/. Objects given as arguments must need libc only, and neither print nor exit.
set -eu

# Each folder of core/ may include only those before it.
core_order='base python model zones query calls frames events timeline compare extract'
status=0

forbid() {
    folder=$1 headers=$2 rule=$3
    if [ -d "$folder" ] && grep -rnE "^ *# *include *[\"<]($headers)" "$folder"; then
        echo "$folder/ $rule" >&2
        status=1
    fi
}

curses='(ncursesw/)?n?curses\.h|term\.h'
forbid core 'importers/|record/|tui/|tests/|\.\./' 'may include no other layer'
forbid core "$curses|curl/|zstd|zlib|jansson" 'may use libc only'
forbid importers "record/|tui/|tests/|\.\./|$curses" 'may include only core/, and not curses'
forbid record "tui/|tests/|\.\./|$curses" 'may not include tui/ or curses'
forbid record/target 'importers/|record/(collector|launch)/' 'may include only core/'
forbid tui 'tests/|\.\./' 'may not include tests, or by a relative path'

for path in core/*/; do
    [ -d "$path" ] || continue
    name=$(basename "$path")
    case " $core_order " in
    *" $name "*)
        later=$(echo "$core_order " | sed -E "s/^(.* )?$name //; s/ $//; s/ /|/g")
        [ -z "$later" ] || forbid "core/$name" "core/($later)/" "may not include core/$later"
        ;;
    *)
        echo "$path needs a place in core_order, in $0" >&2
        status=1
        ;;
    esac
done

[ $# != 0 ] || exit "$status"

program=$(mktemp)
trap 'rm -f "$program"' EXIT
if ! echo 'int main(void) { return 0; }' | ${CC:-cc} "$@" -x c - -lm -o "$program"; then
    echo 'core/ and the ProfileCapture reader must link with libc alone' >&2
    status=1
fi

if nm -A -u "$@" | grep -E ' (_?exit|abort|stdout|stderr|(__)?v?printf(_chk)?|puts|putchar|perror)$'; then
    echo 'only tui/ may print or exit' >&2
    status=1
fi

exit "$status"
