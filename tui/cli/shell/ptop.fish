# Completion for ptop in fish.

function __ptop_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l lines ($words[1] --complete $words[2..] "$current" 2>/dev/null)
    string join \n -- $lines[2..]
    switch "$lines[1]"
        case 'program *'
            set -l first (math (string split ' ' $lines[1])[2] + 2)
            complete -C (string join ' ' -- (string escape -- $words[$first..]) "$current")
        case hosts
            __fish_complete_user_at_hosts
        case directories
            __fish_complete_directories "$current"
        case files
            # A command without completions of its own gets file names, also after an option's sign.
            complete -C "__ptop_no_such_command $current"
    end
end

complete -c ptop -f -a '(__ptop_complete)'
