#compdef ptop
# Completion for ptop in zsh.

local -a lines whole unfinished
lines=(${(f)"$(${~words[1]} --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
local more=$lines[1] line result=1
for line in $lines[2,-1]; do
    line=${${line/$'\t'/:}%:}
    if [[ ${line%%:*} == *= ]]; then unfinished+=($line); else whole+=($line); fi
done
_describe ptop whole -- unfinished -S '' && result=0

case $more in
program*)
    local skipped=$((${more#* } + 1))
    shift $skipped words
    ((CURRENT -= skipped))
    _normal
    ;;
hosts) compset -P '--*='; _ssh_hosts ;;
directories) compset -P '--*='; _files -/ ;;
files) compset -P '--*='; _files ;;
*) false ;;
esac || return result
