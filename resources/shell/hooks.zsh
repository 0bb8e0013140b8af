# Read as .zshenv; reads the user's files itself. The markers are described in golutra_py/shells/shell.py.
typeset -g __golutra_nonce=$GOLUTRA_SHELL_NONCE __golutra_folder=$GOLUTRA_SHELL_FOLDER
typeset -g __golutra_pagers=$GOLUTRA_SHELL_PAGERS __golutra_serial=0 __golutra_status=0 __golutra_ended=
typeset -g __golutra_guards=$GOLUTRA_SHELL_GUARDS __golutra_taken= __golutra_proof=
if [[ -n $GOLUTRA_SHELL_ZDOTDIR ]]; then ZDOTDIR=$GOLUTRA_SHELL_ZDOTDIR; else unset ZDOTDIR; fi
unset GOLUTRA_SHELL_{NONCE,FOLDER,PAGERS,GUARDS,SCRIPT,ZDOTDIR}

# Defined before the user's files are read, so that their aliases do not reach into them.
__golutra_mark() {
    builtin printf '\033]633;%s;%s;%s%s\007' "$1" "${2:-$__golutra_nonce}" "$__golutra_serial" "${3-}" >/dev/tty
}

# Takes the command out of its file, unless that is gone or was taken before.
__golutra_begin() {
    builtin emulate -L zsh
    builtin setopt no_all_export
    local start end shown text IFS=
    typeset -g __golutra_command=
    if [[ -r $__golutra_folder/command ]]; then
        { builtin read -r start; builtin read -r end; builtin read -r shown; builtin read -r -d '' text || : } \
            <$__golutra_folder/command
    fi
    if [[ -n $start && $start != $__golutra_taken ]]; then
        typeset -g __golutra_taken=$start __golutra_proof=$end __golutra_command=${text[1,-2]}
        builtin print -rs -- $__golutra_command
        builtin print -r -- $shown >/dev/tty
        __golutra_mark E $start
    fi
    return $__golutra_status
}

# Runs after our command, in case that replaced the hooks, and again before the prompt, in case it was interrupted.
__golutra_end() {
    local code=$?
    builtin emulate -L zsh
    if [[ $__golutra_ended != $__golutra_serial ]]; then
        # The status of a line that was dropped to get a clean prompt is not for the next command's $?.
        if [[ -n $__golutra_proof || $code != 130 ]]; then __golutra_status=$code; fi
        # What our command pushed with `print -z` would stand in front of the next one.
        local pushed
        while [[ -n $__golutra_proof ]] && builtin read -rz pushed; do :; done
        __golutra_mark D "$__golutra_proof" ";$code;${PWD//[[:cntrl:]]/?}"
        __golutra_ended=$__golutra_serial __golutra_proof=
        # Moves to a new row only if the output left the cursor inside one.
        builtin printf '%*s\r\033[K' $COLUMNS '' >/dev/tty
        __golutra_hook
    fi
    return $__golutra_status
} 2>/dev/null

__golutra_precmd() { __golutra_end || :; } 2>/dev/null
__golutra_preexec() { __golutra_mark C; } 2>/dev/null

__golutra_prompt() {
    __golutra_serial=$((__golutra_serial + 1))
    local tag=";$__golutra_nonce;$__golutra_serial"$'\a'
    builtin setopt prompt_percent no_prompt_sp no_correct no_correct_all
    __golutra_set PS1 $'%{\e]633;A'"$tag%}%1~ %(#.#.$) "$'%{\e]633;B'"$tag%}" PS2 '> ' RPS1 '' RPROMPT ''
} 2>/dev/null

# Takes pairs of a name and a value, and leaves out the variables that are read-only.
__golutra_set() {
    builtin emulate -L zsh
    local name value
    for name value; do [[ ${(tP)name} == *readonly* ]] || typeset -g +x $name=$value; done
}

# Puts our hooks around the user's, wherever theirs were added.
__golutra_hook() {
    builtin emulate -L zsh
    if [[ ${(t)precmd_functions}${(t)preexec_functions} == *readonly* ]]; then return 0; fi
    # Themes draw their own prompt from hooks that move themselves to the end.
    precmd_functions=(__golutra_precmd ${precmd_functions:#(__golutra_*|_p9k_*|prompt_*_precmd)} __golutra_prompt)
    preexec_functions=(${preexec_functions:#(__golutra_*|_p9k_*|prompt_*_preexec)} __golutra_preexec)
    # zsh calls this one before all others, so its output would count as the command's.
    if (( $+functions[precmd] )); then
        functions[__their_precmd]=$functions[precmd]
        builtin unfunction precmd
        precmd_functions=(__golutra_precmd __their_precmd ${precmd_functions[2,-1]:#__their_precmd})
    fi
}

# Runs before each command of the user's files, and skips one that would put another program in the shell's place.
__golutra_stay() {
    if [[ $ZSH_SUBSHELL == 0 && $ZSH_DEBUG_CMD == (|*[[:space:]])"exec "[^0-9\<\>\&\{]* ]]; then
        function exec { : }
    elif (( $+functions[exec] )); then
        builtin unfunction exec
    fi
}

__golutra_set_up() {
    local name
    for name in ${(s: :)__golutra_pagers}; do [[ ${(tP)name} == *readonly* ]] || builtin export "$name=cat"; done
    for name in TMOUT ${(s: :)__golutra_guards}; do [[ ${(tP)name} == *readonly* ]] || builtin unset $name; done
    __golutra_set HISTFILE "$__golutra_folder/history"
    for name in emacs viins vicmd; do builtin bindkey -M $name '\e[633~' send-break; done
    builtin setopt no_rcs interactive_comments hist_ignore_space
    __golutra_mark C
    __golutra_hook
}

typeset -g POWERLEVEL9K_INSTANT_PROMPT=off
{
    trap __golutra_stay DEBUG
    if [[ -r ${ZDOTDIR:-$HOME}/.zshenv ]]; then source "${ZDOTDIR:-$HOME}/.zshenv"; fi
    for __golutra_file in /etc/zsh/zshrc /etc/zshrc; do
        if [[ -o global_rcs && -r $__golutra_file ]]; then source "$__golutra_file"; break; fi
    done
    if [[ -r ${ZDOTDIR:-$HOME}/.zshrc ]]; then source "${ZDOTDIR:-$HOME}/.zshrc"; fi
} always {
    builtin trap - DEBUG
    __golutra_set_up
}
