#!/bin/sh
# Packs what make has installed in FOLDER/debian/ptop as OUTPUT/ptop_VERSION_ARCH.deb.
#
#   pack.sh FOLDER VERSION OUTPUT
set -eu
umask 022

folder=$1 version=$2 output=$3
root=$folder/debian/ptop
architecture=$(dpkg --print-architecture)

strip "$root/usr/bin/ptop"
# The libraries keep their symbols, which name ptop's frames in the stacks of a recorded program.
find "$root/usr/lib" -type f \( -name '*.so*' -o -name '*.a' \) -exec strip --strip-debug {} +
gzip -9n "$root"/usr/share/man/man*/*
install -D -m 644 README.md "$root/usr/share/doc/ptop/README.md"
size=$(du -sk "$root" | cut -f 1)

install -D -m 755 .make/deb/postrm.sh "$root/DEBIAN/postrm"
echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
echo "libptop 1 ptop (>= $version)" >"$root/DEBIAN/shlibs"
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)

# dpkg-shlibdeps runs only beside a debian/control.
printf 'Source: ptop\n\nPackage: ptop\nArchitecture: any\n' >"$folder/debian/control"
depends=$(cd "$folder" && dpkg-shlibdeps -O -xptop --warnings=0 debian/ptop/usr/bin/ptop \
    debian/ptop/usr/lib/libptop*.so*)

cat >"$root/DEBIAN/control" <<END
Package: ptop
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-ptop}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $size
Depends: ${depends#shlibs:Depends=}
Recommends: libcurl4 | libcurl3-gnutls
Suggests: binutils, libdebuginfod1, openssh-client
Section: devel
Priority: optional
Description: profiler for the terminal
 ptop records any Linux program, or one that is running already, and shows
 where its time goes. It also opens the files of other profilers.
 .
 fp-utils has a Pascal formatter of the same name. While this package is
 installed, the formatter is called with its version, as in ptop-3.2.2.
END
dpkg-deb --root-owner-group --build "$root" "$output/ptop_${version}_$architecture.deb" >/dev/null
