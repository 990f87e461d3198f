#!/bin/sh
# The targets that users run: demo, install, uninstall, dist, and the report of a missing library.
set -eux
unset MAKEFLAGS

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The program is built already; --old-file keeps other flags from building it again.
run_make() {
    make -s BUILD="$PTOP_BUILD" --old-file="$PTOP_BUILD/ptop" \
        --old-file="$PTOP_BUILD/demo.json" "$@"
}

if [ -e "$PTOP_BUILD/libptop-preload.so" ]; then
    run_make demo >"$scratch/demo"
    grep -q 'demo.ptop (ptop 1.1, complete)' "$scratch/demo"
    grep -q ' find_entry' "$scratch/demo"
fi
run_make demo HAS_SAMPLER= >"$scratch/demo"
grep -q ' 377 .* ! .* compile-shader$' "$scratch/demo"
grep -q '  collect-garbage$' "$scratch/demo"

root="$scratch/with space"
run_make install DESTDIR="$root" PREFIX=/opt/p
"$root/opt/p/bin/ptop" --version
cmp man/ptop.1 "$root/opt/p/share/man/man1/ptop.1"
diff -r schema "$root/opt/p/share/ptop/schema"
cmp tui/cli/shell/ptop.zsh "$root/opt/p/share/zsh/site-functions/_ptop"
if [ -e "$PTOP_BUILD/libptop-preload.so" ]; then
    "$root/opt/p/bin/ptop" record --locks --allocations -o /dev/null -- \
        cat /proc/self/maps >"$scratch/maps"
    for object in preload locks allocations gl; do
        grep -qF "$root/opt/p/lib/libptop-$object.so" "$scratch/maps"
    done
fi
run_make uninstall DESTDIR="$root" PREFIX=/opt/p
test -z "$(find "$root" -type f)"

run_make dist
mkdir "$scratch/dist"
tar -x -f "$PTOP_BUILD"/ptop-*.tar.gz -C "$scratch/dist"
for part in Makefile README.md .make core importers record tui schema man; do
    diff -r "$part" "$scratch"/dist/ptop-*/"$part"
done

# The tarball knows its commit without git, and only a new commit changes the version's source.
commit=$(sh .make/version.sh commit)
if git rev-parse HEAD >"$scratch/head" 2>/dev/null && [ -e .git ]; then
    grep -q "^${commit%-modified}" "$scratch/head"
    test "${#commit}" -ge 12
fi
version=$scratch/dist/build/version.c
make -s -C "$scratch"/dist/ptop-* BUILD="$scratch/dist/build" "$version"
grep -qF "${commit:+($commit)}\";" "$version"
touch -t 200001010000 "$version"
make -s -C "$scratch"/dist/ptop-* BUILD="$scratch/dist/build" "$version"
test -z "$(find "$version" -newer Makefile)"

if PKG_CONFIG_LIBDIR=$scratch PKG_CONFIG_PATH='' run_make have-build 2>"$scratch/missing"; then
    exit 1
fi
grep -q 'library jansson is missing: install the package .*jansson' "$scratch/missing"
