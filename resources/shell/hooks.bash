# Read in place of ~/.bashrc. Works from bash 3.2 on. The markers are described in golutra_py/shells/shell.py.
# Any variable of the user's may be read-only. So ours have a prefix, and theirs are set by builtins, which only fail.
__golutra_nonce=$GOLUTRA_SHELL_NONCE __golutra_folder=$GOLUTRA_SHELL_FOLDER
__golutra_pagers=($GOLUTRA_SHELL_PAGERS) __golutra_guards=($GOLUTRA_SHELL_GUARDS)
__golutra_serial=0 __golutra_status=0 __golutra_ended= __golutra_taken= __golutra_proof= __golutra_borrowed=
unset GOLUTRA_SHELL_{NONCE,FOLDER,PAGERS,GUARDS,SCRIPT}

# Defined before the user's file is read, so that its aliases do not reach into them.
__golutra_mark() {
    builtin printf '\033]633;%s;%s;%s%s\007' "$1" "${2:-$__golutra_nonce}" "$__golutra_serial" "${3-}" >/dev/tty
}

# Takes the command out of its file, unless that is gone or was taken before.
__golutra_begin() {
    local REPLY __golutra_shown=
    __golutra_command=
    if {
        builtin read -r && [[ $REPLY != "$__golutra_taken" ]] && __golutra_taken=$REPLY &&
            builtin read -r && __golutra_proof=$REPLY &&
            builtin read -r && __golutra_shown=$REPLY && ! builtin read -r -d ''
    } <"$__golutra_folder/command"; then
        __golutra_command=${REPLY%?}
        builtin export -n __golutra_command __golutra_proof
        builtin history -s -- "$__golutra_command" || :
        if [[ $__golutra_borrowed ]]; then __golutra_command="__golutra_return_stderr && :; $__golutra_command"; fi
        builtin printf '%s\n' "$__golutra_shown" >/dev/tty
        __golutra_mark E "$__golutra_taken"
    fi
    return "$__golutra_status"
}

# Runs after our command, in case that replaced the hooks, and again before the prompt, in case it was interrupted.
__golutra_end() {
    local __golutra_code=$?
    builtin eval : # WORKAROUND bash 5.2: after an unclosed quote in eval, it misreads the next line
    if [[ $__golutra_ended != "$__golutra_serial" ]]; then
        # The status of a line that was dropped to get a clean prompt is not for the next command's $?.
        if [[ $__golutra_proof || $__golutra_code != 130 ]]; then __golutra_status=$__golutra_code; fi
        __golutra_mark D "$__golutra_proof" ";$__golutra_code;${PWD//[[:cntrl:]]/?}"
        __golutra_ended=$__golutra_serial __golutra_proof=
        # Moves to a new row only if the output left the cursor inside one.
        builtin printf '%*s\r\033[K' "${COLUMNS:-0}" '' >/dev/tty
        __golutra_hook
    fi
    return "$__golutra_status"
}

# Its descriptor 3 is the shell's stderr.
__golutra_prompt() {
    __golutra_serial=$((__golutra_serial + 1)) __golutra_next=
    local __golutra_tag=";$__golutra_nonce;$__golutra_serial\\a"
    builtin printf -v PS0 %s "\\e]633;C$__golutra_tag" &&
        builtin printf -v PS1 %s "\\[\\e]633;A$__golutra_tag\\]\\W \\$ \\[\\e]633;B$__golutra_tag\\]" &&
        builtin printf -v PS2 '> ' || :
    builtin export -n PS0 PS1 PS2 PROMPT_COMMAND
    [[ -t 3 ]] || __golutra_next=__golutra_borrow_stderr
    __golutra_hook
}

# bash draws its prompt on stderr. So where that is redirected, the terminal has it between our commands.
__golutra_borrow_stderr() {
    command exec 253>&2 || command exec 253>/dev/null
    command exec 2>/dev/tty
    __golutra_borrowed=yes
}

__golutra_return_stderr() {
    command exec 2>&253 253>&-
    __golutra_borrowed=
    return "$__golutra_status"
}

# Puts our hooks around the user's, wherever theirs were added.
__golutra_hook() {
    local __golutra_theirs __golutra_first='{ __golutra_end && :; } 2>/dev/null'
    local __golutra_last='{ __golutra_prompt; } 3>&2 2>/dev/null || __golutra_lost_stderr; ${__golutra_next-}'
    builtin printf -v __golutra_theirs '%s\n' "${PROMPT_COMMAND[@]-}"
    if [[ $__golutra_theirs != "$__golutra_first"$'\n'*$'\n'"$__golutra_last"$'\n' ]]; then
        __golutra_theirs=${__golutra_theirs//"$__golutra_first"/:}
        __golutra_theirs=${__golutra_theirs//"$__golutra_last"/:}
        if builtin unset PROMPT_COMMAND 2>/dev/null; then
            PROMPT_COMMAND=$__golutra_first$'\n'$__golutra_theirs$__golutra_last
        fi
    fi
}

# After `exec 2>&-`, there is no stderr to give to __golutra_prompt.
__golutra_lost_stderr() {
    __golutra_borrow_stderr
    __golutra_prompt 3>&2 2>/dev/null
}

# Runs before each command of the user's file, and skips one that would put another program in the shell's place.
__golutra_stay() {
    if [[ $BASH_COMMAND == "exec "[!0-9\<\>\&\{]* && $BASH_SUBSHELL == 0 ]]; then
        function exec { builtin unset -f exec; }
    fi
}

__golutra_set_up() {
    local __golutra_name
    for __golutra_name in ${__golutra_pagers[@]+"${__golutra_pagers[@]}"}; do
        builtin export "$__golutra_name=cat" || :
    done
    for __golutra_name in TMOUT ${__golutra_guards[@]+"${__golutra_guards[@]}"}; do
        builtin unset "$__golutra_name" || :
    done
    builtin printf -v HISTFILE %s "$__golutra_folder/history" || :
    for __golutra_name in emacs vi-insert vi-command; do
        builtin bind -m "$__golutra_name" '"\e[634~": kill-whole-line' '"\e[633~": "\e[634~\r"' || :
    done
    # The Esc in an unread answer of the terminal would start a search, or vi's command mode.
    builtin bind -m emacs '"\eP": ""' || :
    builtin bind -m vi-insert '"\e]": ""' '"\eP": ""' '"\e\\": ""' '"\e[": skip-csi-sequence' || :
    if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)); then __golutra_mark C; fi
    __golutra_mark D
    __golutra_hook
} 2>/dev/null

readonly -f __golutra_{mark,begin,end,prompt,hook,{borrow,return,lost}_stderr}

# The group is read whole, before the user's aliases exist.
{
    set -T
    trap '__golutra_stay "$_"' DEBUG
    if [ -r ~/.bashrc ]; then . ~/.bashrc; fi
    if [[ $(builtin trap -p DEBUG) == *"'__golutra_stay \"\$_\"'"* ]]; then builtin trap - DEBUG; fi
    __golutra_stay() { :; }
    builtin set +T
    __golutra_set_up
}
