#!/bin/sh
# What ptop needs, in groups: build, and one for each goal of make that needs more. Tests that lack
# one of the peers are skipped: those are large, or start services, so only .ci/run installs them.
#
#   deps.sh check GROUP...    fail, naming each thing that is missing and its package
#   deps.sh install GROUP...  install those packages
#   deps.sh python MODULE     print a Python that has the module
#   deps.sh lua               print the pkg-config name of Lua 5.4, if it is there
set -eu

needs() {
    cat <<'TABLE'
build    program   cc            gcc                   gcc                 gcc                gcc
build    header    stdio.h       libc6-dev             glibc-devel         glibc              musl-dev
build    header    linux/futex.h linux-libc-dev        kernel-headers      linux-api-headers  linux-headers
build    program   objcopy       binutils              binutils            binutils           binutils
build    program   pkg-config    pkg-config            pkgconf-pkg-config  pkgconf            pkgconf
build    library   ncursesw      libncurses-dev        ncurses-devel       ncurses            ncurses-dev
build    library   libcurl       libcurl4-openssl-dev  libcurl-devel       curl               curl-dev
build    library   libzstd       libzstd-dev           libzstd-devel       zstd               zstd-dev
build    library   zlib          zlib1g-dev            zlib-devel          zlib               zlib-dev
build    library   liblzma       liblzma-dev           xz-devel            xz                 xz-dev
build    library   jansson       libjansson-dev        jansson-devel       jansson            jansson-dev
build    library   libdw         libdw-dev             elfutils-devel      libelf             elfutils-dev
build    library   libelf        libelf-dev            elfutils-devel      libelf             elfutils-dev
build    archive   iberty        libiberty-dev         binutils-devel      binutils           binutils-dev
test     library   cmocka        libcmocka-dev         libcmocka-devel     cmocka             cmocka-dev
test     program   tmux          tmux                  tmux                tmux               tmux
test     program   bash          bash                  bash                bash               bash
test     program   cmp           diffutils             diffutils           diffutils          diffutils
test     program   c++           g++                   gcc-c++             gcc                g++
test     program   dwz           dwz                   dwz                 dwz                dwz
test     program   xz            xz-utils              xz                  xz                 xz
test     lua       5.4           liblua5.4-dev         lua-devel           lua                lua5.4-dev
test     module    jsonschema    python3-jsonschema    python3-jsonschema  python-jsonschema  py3-jsonschema
fuzz     program   clang         clang                 clang               clang              clang
fuzz     runtime   libFuzzer     libclang-rt-dev       compiler-rt         compiler-rt        compiler-rt
fuzz     program   zstd          zstd                  zstd                zstd               zstd
fuzz     module    json          python3               python3             python             python3
lint     program   clang         clang                 clang               clang              clang
lint     program   clang-format  clang-format          clang-tools-extra   clang              clang-extra-tools
lint     program   clang-tidy    clang-tidy            clang-tools-extra   clang              clang-extra-tools
lint     program   mandoc        mandoc                mandoc              mandoc             mandoc
lint     program   groff         groff-base            groff-base          groff              groff
lint     program   shellcheck    shellcheck            ShellCheck          shellcheck         shellcheck
lint     program   shfmt         shfmt                 shfmt               shfmt              shfmt
lint     program   black         black                 black               python-black       black
lint     module    pyflakes      python3-pyflakes      python3-pyflakes    python-pyflakes    py3-pyflakes
peers    program   ssh           openssh-client        openssh-clients     openssh            openssh-client
peers    program   sshd          openssh-server        openssh-server      openssh            openssh-server
peers    program   perf          linux-perf            perf                perf               perf
peers    program   musl-gcc      musl-tools            musl-gcc            musl               musl-dev
peers    program   zsh           zsh                   zsh                 zsh                zsh
peers    program   fish          fish                  fish                fish               fish
peers    program   tcsh          tcsh                  tcsh                tcsh               tcsh
peers    program   Xvfb          xvfb                  xorg-x11-server-Xvfb xorg-server-xvfb   xvfb
peers    program   glxgears      mesa-utils            glx-utils           mesa-utils         mesa-utils
peers    shared    EGL           libegl1               libglvnd-egl        libglvnd           mesa-egl
peers    shared    EGL_mesa      libegl-mesa0          mesa-libEGL         mesa               mesa-egl
peers    shared    GLX_mesa      libglx-mesa0          mesa-libGL          mesa               mesa-gl
peers    shared    SDL2-2.0      libsdl2-2.0-0         SDL2                sdl2               sdl2
peers    shared    debuginfod    libdebuginfod1        elfutils-debuginfod-client debuginfod  libdebuginfod
peers    shared    jemalloc      libjemalloc2          jemalloc            jemalloc           jemalloc
peers    program   go            golang-go             golang              go                 go
peers    program   rustc         rustc                 rust                rust               rust
peers    program   cargo         cargo                 cargo               rust               cargo
peers    program   chromium      chromium              chromium            chromium           chromium
peers    program   node          nodejs                nodejs              nodejs             nodejs
peers    program   javac         default-jdk-headless  java-devel          jdk-openjdk        openjdk17-jdk
portable archive   bz2           libbz2-dev            bzip2-static        bzip2              bzip2-static
portable program   infocmp       ncurses-bin           ncurses             ncurses            ncurses
portable program   dpkg-query    dpkg                  dpkg                dpkg               dpkg
musl     archive   bz2           libbz2-dev            bzip2-static        bzip2              bzip2-static
musl     program   musl-gcc      musl-tools            musl-gcc            musl               musl-dev
deb      program   dpkg-shlibdeps dpkg-dev             dpkg-dev            dpkg               dpkg-dev
arm64    program   aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu gcc-aarch64-linux-gnu aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu
arm64    file      /usr/aarch64-linux-gnu/lib/libc.so libc6-dev-arm64-cross sysroot-aarch64-glibc aarch64-linux-gnu-glibc musl-dev
arm64    program   qemu-system-aarch64 qemu-system-arm qemu-system-aarch64 qemu-system-aarch64 qemu-system-aarch64
arm64    program   go            golang-go             golang              go                 go
conform  program   zstd          zstd                  zstd                zstd               zstd
TABLE
}

CC=${CC:-cc}
PKG_CONFIG=${PKG_CONFIG:-pkg-config}

exists() {
    command -v "$1" >/dev/null 2>&1
}

# A version manager's Python may come first on the PATH, and not see the system's packages.
python_with() {
    for python in "${PYTHON:-python3}" /usr/bin/python3; do
        if "$python" -c "import $1" >/dev/null 2>&1; then
            echo "$python"
            return
        fi
    done
    return 1
}

# Each system has its own name for it.
lua_package() {
    for name in lua5.4 lua-5.4 lua54 lua; do
        if $PKG_CONFIG --exists "$name >= 5.4" "$name < 5.5" 2>/dev/null; then
            echo "$name"
            return
        fi
    done
    return 1
}

links_fuzzer() (
    program=$(mktemp)
    trap 'rm -f "$program"' EXIT
    echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' |
        "${FUZZ_CC:-clang}" -fsanitize=fuzzer,address -x c - -o "$program" 2>/dev/null
)

is_present() {
    case $1:$2 in
    program:cc) exists "${CC%% *}" ;;
    program:pkg-config) exists "${PKG_CONFIG%% *}" ;;
    program:clang) exists "${FUZZ_CC:-clang}" ;;
    program:*) exists "$2" ;;
    file:*) [ -e "$2" ] ;;
    header:*) echo "#include <$2>" | $CC -E -x c - >/dev/null 2>&1 ;;
    library:*) $PKG_CONFIG --exists "$2" 2>/dev/null ;;
    archive:*) [ -e "$($CC "-print-file-name=lib$2.a" 2>/dev/null)" ] ;;
    shared:*) PATH=$PATH:/sbin ldconfig -p 2>/dev/null | grep -qF "lib$2.so" ;;
    runtime:*) links_fuzzer ;;
    lua:*) lua_package >/dev/null ;;
    module:*) python_with "$2" >/dev/null ;;
    esac
}

package_manager() {
    for manager in apt-get dnf pacman apk; do
        if exists "$manager"; then
            echo "$manager"
            return
        fi
    done
}

# Prints "KIND NAME PACKAGE" for each thing that these groups lack.
missing() {
    manager=$(package_manager)
    needs | while read -r group kind name apt dnf pacman apk; do
        case " $* " in *" $group "*) ;; *) continue ;; esac
        is_present "$kind" "$name" && continue
        case $manager in
        dnf) echo "$kind $name $dnf" ;;
        pacman) echo "$kind $name $pacman" ;;
        apk) echo "$kind $name $apk" ;;
        *) echo "$kind $name $apt" ;;
        esac
    done
}

# A system's Lua package may be of another version. Then the Lua module and its tests are left out.
check() {
    lacking=$(missing "$@" | sed '/^lua /d')
    [ -n "$lacking" ] || return 0
    echo "$lacking" | while read -r kind name package; do
        echo "The $kind $name is missing: install the package $package." >&2
    done
    return 1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif exists sudo; then
        sudo "$@"
    else
        echo "There is no sudo. Run this as root: $*" >&2
        return 1
    fi
}

install_packages() {
    case $(package_manager) in
    apt-get)
        # One unreachable source fails the update, though the packages may still be had.
        as_root apt-get update -qq || true
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@"
        ;;
    dnf) as_root dnf install -y "$@" ;;
    pacman) as_root pacman -S --needed --noconfirm "$@" ;;
    apk) as_root apk add "$@" ;;
    *) echo "Found none of apt, dnf, pacman and apk. The names below are Debian's." >&2 ;;
    esac
}

action=$1
shift
case $action in
check)
    if ! check "$@"; then
        case $1 in
        build) echo "'make deps' installs what is missing." >&2 ;;
        *) echo "'make deps $1' installs what is missing." >&2 ;;
        esac
        exit 1
    fi
    ;;
install)
    lacking=$(missing "$@")
    [ -n "$lacking" ] || exit 0
    echo "These packages will be installed, with what they depend on:"
    echo "$lacking" | while read -r kind name package; do
        printf '  %-24s for %s\n' "$package" "$kind $name"
    done | sort -u -k 1,1
    packages=$(echo "$lacking" | sed '/^lua /d' | cut -d ' ' -f 3 | sort -u)
    lua=$(echo "$lacking" | sed -n 's/^lua .* //p')
    # shellcheck disable=SC2086 # one word a package
    [ -z "$packages" ] || install_packages $packages
    [ -z "$lua" ] || { install_packages "$lua" && lua_package >/dev/null; } ||
        echo "There is no Lua 5.4, so the Lua module and its tests are left out." >&2
    check "$@"
    ;;
lua) lua_package || true ;;
python) python_with "$1" ;;
*)
    echo "deps.sh: unknown action $action" >&2
    exit 2
    ;;
esac
