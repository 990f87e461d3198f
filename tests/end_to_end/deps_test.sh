#!/bin/sh
# `make deps` on a pretend machine, whose package manager only takes notes.
set -eux

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
make=$(command -v make)
mkdir "$scratch/bin"
for tool in sh cat cut sed sort env find mkdir printf; do
    ln -s "$(bash -c "type -P $tool")" "$scratch/bin/"
done

pretend() {
    printf '#!/bin/sh\n%s\n' "$2" >"$scratch/bin/$1"
    chmod +x "$scratch/bin/$1"
}

programs=$(awk '$1 == "test" && $2 == "program" { print $3 }' .make/deps.sh)
for tool in $programs objcopy python3; do
    pretend "$tool" true
done
pretend cc "case \$* in -print-file-name=*) echo $scratch ;; *-c*) echo \"cc \$*\" >>$scratch/log ;; esac"
pretend sudo "echo sudo >>$scratch/log; \"\$@\""
pretend pkg-config "
if [ \"\$1\" = --exists ]; then [ \"\$2\" != jansson ] || [ -e $scratch/installed ]
elif [ -e $scratch/installed ]; then echo -DFOUND; fi"

# Arguments: the package manager, the user's id, and what the manager must be asked.
check_fresh_machine() {
    rm -f "$scratch/installed" "$scratch/log"
    pretend id "echo $2"
    pretend "$1" "echo \"$1 \$*\" >>$scratch/log; : >$scratch/installed"
    set -- "$@" "$scratch/build/obj/tui/main.o"
    env -i PATH="$scratch/bin" "$make" -j2 BUILD="$scratch/build" "$4" deps
    grep -x "$1 $3" "$scratch/log"
    tail -n 1 "$scratch/log" | grep -e '^cc .*-DFOUND'
    test "$(grep -c -m 1 -x sudo "$scratch/log")" = "$(($2 != 0))"

    rm "$scratch/log"
    env -i PATH="$scratch/bin" "$make" deps
    test ! -e "$scratch/log"
    rm "$scratch/bin/$1"
}

check_fresh_machine apt-get 0 'install -qq --no-install-recommends libjansson-dev'
check_fresh_machine dnf 1000 'install -y jansson-devel'
check_fresh_machine pacman 1000 '-S --needed --noconfirm jansson'
check_fresh_machine apk 0 'add jansson-dev'

# The system's Lua is of another version, and tmux is missing. Only tests need either.
pretend id 'echo 0'
pretend pkg-config 'case $* in *lua*) exit 1 ;; esac'
mv "$scratch/bin/tmux" "$scratch"
pretend apt-get "echo \"\$*\" >>$scratch/log; $(command -v cp) $scratch/tmux $scratch/bin"
env -i PATH="$scratch/bin" "$make" deps demo --old-file=demo
test ! -e "$scratch/log"
env -i PATH="$scratch/bin" "$make" deps test --old-file=test >"$scratch/said" 2>&1
grep -x 'install .* tmux' "$scratch/log"
grep -x 'install .* liblua5.4-dev' "$scratch/log"
grep -x '  tmux  *for program tmux' "$scratch/said"
grep 'the Lua module and its tests are left out' "$scratch/said"
env -i PATH="$scratch/bin" "$make" have-test
