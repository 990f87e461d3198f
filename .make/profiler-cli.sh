#!/bin/sh
# Installs the Firefox Profiler's command line in build/profiler-cli, where the tests seek it.
# It needs Node 24: the one on the PATH, or else conda-forge's, through micromamba.
set -eu

version=0.10.0
home=$PWD/build/profiler-cli
PATH=$home/bin:$PATH

has_node() {
    node -e 'process.exit(parseInt(process.versions.node) < 24 ? 1 : 0)' 2>/dev/null
}

if has_node && [ "$(profiler-cli --version 2>/dev/null)" = "$version" ]; then
    exit 0
fi
if ! has_node; then
    if ! command -v micromamba >/dev/null; then
        echo "Found neither Node 24 nor micromamba, so tests with profiler-cli will be skipped." >&2
        exit 0
    fi
    rm -rf "$home"
    micromamba create --quiet --yes --prefix "$home" --channel conda-forge nodejs=24
    hash -r
fi
npm install --global --prefix "$home" --no-audit --no-fund "@firefox-devtools/profiler-cli@$version"
