# shellcheck shell=bash
# Completion for ptop in bash.

_ptop() {
    local more skipped word
    COMPREPLY=()
    {
        read -r more skipped || return
        while IFS=$'\t' read -r word _; do COMPREPLY+=("$word"); done
    } < <("${1/#\~\//$HOME/}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
    [[ ${COMPREPLY[0]-} == *= ]] && compopt -o nospace

    case $more in
    program)
        if declare -F _command_offset >/dev/null; then
            _command_offset $((skipped + 1))
        elif ((COMP_CWORD == skipped + 1)); then
            compopt -o filenames
            mapfile -t COMPREPLY < <(compgen -c -- "$2")
        else
            compopt -o default
        fi
        ;;
    hosts)
        if declare -F _known_hosts_real >/dev/null; then
            _known_hosts_real -a -- "$2"
        else
            mapfile -t COMPREPLY < <(compgen -A hostname -- "$2")
        fi
        ;;
    directories) compopt -o dirnames ;;
    files)
        # Readline knows best how a name is quoted, but only steps in when nothing else fits.
        compopt -o default -o filenames
        ((${#COMPREPLY[@]})) && mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -f -- "$2")
        ;;
    esac
    return 0
}

complete -F _ptop ptop
