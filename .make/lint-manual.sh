#!/bin/sh
# Checks manual pages with mandoc, and with groff, which man uses on most systems.
set -eu

status=0

# Arguments: what is wrong, and the lines that are. No lines means that all is well.
report() {
    [ -n "$2" ] || return 0
    printf '%s: %s:\n%s\n' "$page" "$1" "$2" >&2
    status=1
}

for page; do
    mandoc -Tlint -Wwarning "$page" || status=1
    # In ASCII, since not every terminal has more.
    report "groff warns" "$(groff -mandoc -Tascii -ww -z "$page" 2>&1 || echo failed)"
    # The arguments of most macros are searched for more macros: "In the picker" would become
    # "<the> picker". Neither formatter warns of that.
    report 'a word would be taken for a macro; write \& before it' \
        "$(grep -nE '^\.[A-Z][a-z1]( .*)? (An|At|Do|In|So)( |$)|^\.(Sh|Ss|It) No [a-z]' "$page" || true)"
    # Examples and tables are not wrapped.
    report "lines are wider than a terminal of 80 columns" \
        "$(groff -mandoc -Tascii -rIN=5n -P-cbou "$page" 2>/dev/null | grep -E '.{80}' || true)"
done
exit $status
