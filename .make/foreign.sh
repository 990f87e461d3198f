#!/bin/sh
# The parts of a build for another C library than the system's.
#
#   foreign.sh toolchain FOLDER           install a compiler for glibc 2.28 there, from conda-forge
#   foreign.sh libraries FOLDER NAME...   link these static archives and ptop's headers there
#   foreign.sh kernel-headers FOLDER      link the kernel's headers there too
#   foreign.sh check FILE...              fail if one needs more than glibc 2.28
set -eu

CC=${CC:-cc}

fail() {
    echo "$*" >&2
    exit 1
}

toolchain() {
    [ ! -e "$1/installed" ] || return 0
    command -v micromamba >/dev/null ||
        fail "make portable gets its compiler from conda-forge: install micromamba."
    # gcc 8 is that of RHEL 8, so this build also shows that the oldest compiler works. ARM64's
    # archives need the atomics of a later libgcc.
    case $(uname -m) in
    x86_64) set -- "$1" gcc_impl_linux-64=8.5 sysroot_linux-64=2.28 ;;
    aarch64) set -- "$1" gcc_impl_linux-aarch64=12 sysroot_linux-aarch64=2.28 ;;
    *) fail "make portable works on x86-64 and ARM64 only." ;;
    esac
    echo "Installing $2 and $3 from conda-forge in $1"
    rm -rf "$1"
    micromamba create --quiet --yes --prefix "$(realpath -m "$1")" --channel conda-forge "$2" "$3"
    # This compiler gives all that it links a run path into its own folder.
    for specs in "$1"/lib/gcc/*/*/specs; do
        [ ! -f "$specs" ] || sed -i 's/-rpath [^ }]*//g' "$specs"
    done
    touch "$1/installed"
}

# One by one, so that no header of the system's C library can be reached.
link_headers() {
    folder=$1/include
    shift
    mkdir -p "$folder"
    for header; do
        for source in /usr/include "/usr/include/$($CC -print-multiarch)"; do
            [ ! -e "$source/$header" ] || ln -sfn "$source/$header" "$folder/$header"
        done
    done
}

libraries() {
    link_headers "$1" curses.h ncurses_dll.h term.h unctrl.h curl zlib.h zconf.h zstd.h \
        zstd_errors.h lzma lzma.h jansson.h jansson_config.h elfutils dwarf.h gelf.h libelf.h libiberty
    folder=$1/lib
    shift
    mkdir -p "$folder"
    for name; do
        archive=$($CC "-print-file-name=lib$name.a")
        [ -e "$archive" ] || fail "lib$name.a is missing. Debian has it in a -dev package."
        ! grep -q __isoc23_ "$archive" ||
            fail "lib$name.a needs glibc 2.38. Build this on Debian 12, in a container if need be."
        ln -sf "$(realpath "$archive")" "$folder/lib$name.a"
    done
}

check() {
    for file; do
        facts=$(LC_ALL=C readelf --wide --dynamic --version-info "$file")
        others=$(echo "$facts" | grep -E '\((NEEDED|RPATH|RUNPATH)\)' |
            grep -vE '\[(lib(c|m|dl|pthread|rt)|ld-linux-[a-z0-9-]+)\.so\.[0-9]\]$' || true)
        [ -z "$others" ] || fail "$file needs more than glibc: $others"
        newest=$(echo "$facts" | sed -n 's/.*Name: GLIBC_2\.\([0-9]*\).*/\1/p' | sort -n | tail -n 1)
        [ "$newest" -le 28 ] || fail "$file needs glibc 2.$newest"
    done
}

action=$1
shift
case $action in
toolchain | libraries | check) "$action" "$@" ;;
kernel-headers) link_headers "$1" linux asm asm-generic ;;
*) fail "foreign.sh: unknown action $action" ;;
esac
