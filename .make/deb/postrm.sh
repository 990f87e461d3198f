#!/bin/sh
# fp-utils provides /usr/bin/ptop and ptop.1.gz too, as links of its group of alternatives. dpkg
# replaces those links with this package's files, which update-alternatives then leaves alone.
# Once the files are gone, this makes the links again and keeps the administrator's choice.
set -e

case $1 in
remove | abort-install)
    group=$(update-alternatives --query fp-utils 2>/dev/null) || exit 0
    if echo "$group" | grep -qx 'Status: manual'; then
        update-alternatives --quiet --set fp-utils "$(echo "$group" | sed -n 's/^Value: //p')" || true
    else
        update-alternatives --quiet --auto fp-utils || true
    fi
    ;;
esac
