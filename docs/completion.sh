# shellcheck shell=bash
# Bash completion for weftsim. It asks the program for its commands, options and parameters.
_weftsim() {
    local word=${COMP_WORDS[COMP_CWORD]} choices
    if ((COMP_CWORD == 1)); then
        choices=$("$1" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
    elif [[ $word == -* ]]; then
        choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(--[a-z-]*\).*/\1/p')
    elif [[ $3 == --set ]]; then
        choices=$("$1" params | sed -n 's/^\([a-z0-9_.]\+\) .*/\1=/p')
        compopt -o nospace 2>/dev/null
    else
        return
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _weftsim weftsim
