#!/bin/sh
# man/ptop.1 is up to date, and names every variable that is read and every error code.
set -eu

if ! cmp "$PTOP_BUILD/man/ptop.1" man/ptop.1; then
    echo "man/ptop.1 is stale: run 'make man'"
    exit 1
fi

variables=$(grep -rhoE '(getenv|setting)\("[A-Za-z_]+"' core importers tui | cut -d '"' -f 2)
codes=$(grep -oE '= "[a-z]+(-[a-z]+)+"' core/base/error.c | cut -d '"' -f 2)
for name in ${variables:?} ${codes:?}; do
    if ! grep -qw -e "$name" man/ptop.1; then
        echo "man/ptop.1 does not mention $name"
        exit 1
    fi
done
