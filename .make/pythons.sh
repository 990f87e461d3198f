#!/bin/sh
# Installs the oldest and the newest Python that ptop reads, and one between, in build/pythons,
# where the tests seek them. They come from conda-forge, through micromamba.
set -eu

if ! command -v micromamba >/dev/null; then
    echo "Found no micromamba, so only the system's Python will be tested." >&2
    exit 0
fi
for package in python=3.9 python=3.12 python-freethreading=3.14; do
    home=$PWD/build/pythons/${package#*=}
    [ -x "$home/bin/python3" ] ||
        micromamba create --quiet --yes --prefix "$home" --channel conda-forge "$package"
done
