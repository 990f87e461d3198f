#!/bin/sh
# Unpacks Debian's ARM64 packages into FOLDER/root: the libraries to build against, and a kernel and
# programs to test with. It adds no architecture to dpkg, and runs no script of a package.
#
#   arm64.sh FOLDER
set -eu

mkdir -p "$1"
cd "$1"
rm -rf root
mkdir -p apt/lists/partial apt/archives/partial root
: >apt/status

for_arm64() {
    tool=$1
    shift
    "$tool" -o APT::Architecture=arm64 -o APT::Architectures::=arm64 \
        -o APT::Sandbox::User="$(id -un)" -o Dir::State::Lists="$PWD/apt/lists" \
        -o Dir::State::status="$PWD/apt/status" -o Dir::Cache="$PWD/apt" \
        -o Dir::Cache::archives="$PWD/apt/archives" "$@"
}

# One unreachable source fails the update, though the packages may still be had.
for_arm64 apt-get -qq update || true
for_arm64 apt-get -qq --download-only --no-install-recommends install libc6-dev libstdc++6 \
    libdw-dev libelf-dev libncurses-dev libcurl4-openssl-dev libzstd-dev zlib1g-dev liblzma-dev \
    libjansson-dev libiberty-dev busybox-static linux-perf python3 python3-jsonschema
for package in apt/archives/*.deb; do
    dpkg-deb --extract "$package" root
done
find root -type l -lname '/*' | while read -r link; do
    ln -sfnr "root$(readlink "$link")" "$link"
done
# The guest would take many seconds to compile these.
/usr/bin/python3 -m compileall -qq root/usr/lib/python3* || true

# Debian has no kernel with 64 KiB pages. The name is that of a package that depends on the newest.
kernel=${ARM64_KERNEL:-$(for_arm64 apt-cache pkgnames linux-image- |
    grep -Ex 'linux-image-([0-9]+\.[0-9]+-)?arm64-16k' | sort | tail -n 1)}
: "${kernel:?apt has none with 16 KiB pages. On Debian 12, add the bookworm-security archive.}"
for_arm64 apt-get -qq download "$(for_arm64 apt-cache depends "$kernel" |
    awk '/Depends: linux-image/ { print $2; exit }')"
dpkg-deb --fsys-tarfile linux-image-*.deb 2>/dev/null |
    tar -xO --occurrence --wildcards './boot/vmlinuz-*' >kernel.part
rm -r apt linux-image-*.deb
mv kernel.part kernel
