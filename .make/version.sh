#!/bin/sh
# The commit that this source is, for --version.
#
#   version.sh commit               print it; nothing if it is not known
#   version.sh write VERSION FILE   make FILE the C source of the version, if it is not that already
set -eu

# A tarball has .commit. It may have been unpacked inside another repository, so git is asked only
# about a repository that starts here.
commit() {
    if [ -e .git ]; then
        hash=$(git rev-parse HEAD 2>/dev/null) || return 0
        changes=$(git --no-optional-locks status --porcelain --untracked-files=no)
        printf '%.12s%s\n' "$hash" "${changes:+-modified}"
    elif [ -f .commit ]; then
        cat .commit
    fi
}

case $1 in
commit) commit ;;
write)
    known=$(commit)
    # git refuses another user's checkout, as in `su -c 'make install'`.
    [ -n "$known" ] || [ ! -e .git ] || [ ! -f "$3" ] || exit 0
    source="const char build_version_text[] = \"$2${known:+ ($known)}\";"
    [ "$source" = "$(cat "$3" 2>/dev/null)" ] || echo "$source" >"$3"
    ;;
esac
