#!/bin/sh
# The check of includes accepts this tree, and refuses each kind of include that points upwards.
set -eux

check=$PWD/.make/layers.sh
sh "$check"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Arguments: a folder, and the header that a file in it includes.
accepts() {
    rm -rf core importers record tui
    mkdir -p "$1"
    echo "#include \"$2\"" >"$1/file.c"
    sh "$check"
}

refuses() {
    if accepts "$@"; then
        exit 1
    fi
}

accepts core/query core/model/profile.h
refuses core/model core/query/scope.h
refuses core/unlisted core/base/text.h
refuses core/base importers/io/file.h
accepts record/target/locks core/base/text.h
refuses record/target/locks importers/io/file.h
refuses record/target record/collector/sink.h
refuses importers/unwind record/target/protocol.h
refuses record/collector tui/cli/run.h
