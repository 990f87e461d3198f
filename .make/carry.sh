#!/bin/sh
# Prints the assembly of build_files, of core/base/build.h: what the portable ptop carries.
#
#   carry.sh FOLDER FILE...
#
# It carries each FILE that is a shared library, terminal descriptions, and the licences of those
# descriptions and of each FILE that is an archive. FOLDER holds what is generated.
set -eu

terminals='xterm xterm-256color screen screen-256color screen.xterm-256color tmux tmux-256color
    linux vt100 vt220 rxvt-unicode rxvt-unicode-256color'

folder=$1
shift
rm -rf "$folder"
mkdir -p "$folder"

carry() {
    cat <<END
    .section .rodata
1:  .asciz "$1"
2:  .incbin "$2"
3:  .byte 0
    .section .data.rel.ro
    .quad 1b, 2b, 3b - 2b
END
}

# Where /lib is a link to /usr/lib, dpkg knows a file by only one of its names.
package_of() {
    owner=$(dpkg-query --search "$1" 2>/dev/null || dpkg-query --search "${1#/usr}")
    echo "${owner%%: *}"
}

heading() {
    printf '\n======== %s ========\n\n' "$*"
}

licences() {
    echo 'This file holds code or data of the Debian packages below, unchanged.'
    echo "'apt-get source SOURCE=VERSION' gets the source of each. To link ptop with other"
    echo "versions of them, run 'make portable' in ptop's source."
    for package; do
        heading "$(dpkg-query --show --showformat '${Package}, from ${source:Package}=${source:Version}' "$package")"
        cat "/usr/share/doc/${package%:*}/copyright"
    done >"$folder/notices"
    cat "$folder/notices"
    # The notices refer to these texts, which the server may not have.
    for text in /usr/share/common-licenses/*; do
        if grep -qE "$text([^-.0-9]|\.?$|\. )" "$folder/notices"; then
            heading "$text"
            cat "$text"
        fi
    done
}

cat <<END
    .section .note.GNU-stack, "", %progbits
    .section .data.rel.ro, "aw"
    .balign 8
    .globl build_files
build_files:
END
packages=ncurses-base
for file; do
    case $file in
    *.a) packages="$packages $(package_of "$(realpath "$file")")" ;;
    *) carry "${file##*/}" "$file" ;;
    esac
done
for terminal in $terminals; do
    # In the form that ncurses reads from $TERMINFO. The system's own infocmp matches its archive.
    compiled=$(env -u TERMINFO -u TERMINFO_DIRS -u HOME /usr/bin/infocmp -x -0 -q -Q1 "$terminal")
    printf %s "$compiled" | grep -o 'hex:[0-9A-Fa-f]*' | tr -d '\n' >"$folder/$terminal"
    test -s "$folder/$terminal"
    carry "terminfo/$terminal" "$folder/$terminal"
done
# shellcheck disable=SC2046,SC2086 # one word a package
licences $(printf '%s\n' $packages | sort -u) >"$folder/licenses"
carry licenses "$folder/licenses"
echo '    .quad 0, 0, 0'
