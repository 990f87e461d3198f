#!/bin/sh
# The generated parts are up to date, and ptop(1) names every variable that is read and every error
# code.
set -eu

pages=$(grep -l 'BEGIN GENERATED' man/*.[1-8])
for page in $pages; do
    if ! cmp "$PTOP_BUILD/$page" "$page"; then
        echo "$page is stale: run 'make man'"
        exit 1
    fi
done

variables=$(grep -rhoE '(getenv|setting)\("[A-Za-z_]+"' core importers tui | cut -d '"' -f 2)
codes=$(grep -oE '= "[a-z]+(-[a-z]+)+"' core/base/error.c | cut -d '"' -f 2)
for name in ${variables:?} ${codes:?}; do
    if ! grep -qw -e "$name" man/ptop.1; then
        echo "man/ptop.1 does not mention $name"
        exit 1
    fi
done
