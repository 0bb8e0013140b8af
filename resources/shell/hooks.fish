# Read after the user's configuration. The markers are described in golutra_py/shells/shell.py.
set -g __golutra_nonce $GOLUTRA_SHELL_NONCE
set -g __golutra_folder $GOLUTRA_SHELL_FOLDER
set -g __golutra_serial 0
set -g __golutra_status 0
for name in (string split -n ' ' $GOLUTRA_SHELL_PAGERS)
    set -gx $name cat
end
set -e GOLUTRA_SHELL_{NONCE,FOLDER,PAGERS,GUARDS,SCRIPT} name (string split -n ' ' -- "$GOLUTRA_SHELL_GUARDS")
set -g fish_history ''
set -g fish_greeting
set -g fish_autosuggestion_enabled 0

function __golutra_mark -a kind proof more
    test -n "$proof"; or set proof $__golutra_nonce
    builtin printf '\e]633;%s;%s;%s%s\a' $kind $proof $__golutra_serial "$more"
end

# Takes the command out of its file, unless that is gone or was taken before.
function __golutra_begin
    set -g __golutra_command
    test -r $__golutra_folder/command; and builtin read -lz text <$__golutra_folder/command; or return
    set -l parts (string split -m 3 \n -- $text)
    if test "$parts[1]" != "$__golutra_taken"
        set -g __golutra_taken $parts[1]
        set -g __golutra_proof $parts[2]
        set -g __golutra_command $parts[4]
        builtin printf '%s\n' $parts[3]
        __golutra_mark E $parts[1]
    end
    return $__golutra_status
end

# Runs after our command, and again before the prompt in case that was interrupted.
function __golutra_end
    set -l code $status
    if test "$__golutra_ended" != $__golutra_serial
        set -g __golutra_status $code
        # What our command put there would stand in front of the next one.
        test -n "$__golutra_proof"; and commandline ''
        __golutra_mark D "$__golutra_proof" ";$code;"(string replace -ra '[[:cntrl:]]' '?' -- $PWD)
        set -g __golutra_ended $__golutra_serial
        set -g __golutra_proof
        set -g __golutra_command # so that a trigger whose first word is garbled runs nothing
        # Moves to a new row only if the output left the cursor inside one.
        builtin printf '%*s\r\e[K' $COLUMNS ''
    end
    return $__golutra_status
end

function __golutra_preexec --on-event fish_preexec
    __golutra_mark C
end

function __golutra_prompt --on-event fish_prompt
    __golutra_end
    set -g __golutra_serial (math $__golutra_serial + 1)
    function fish_prompt
        __golutra_mark A
        # Short, because fish cuts a prompt that is wider than the terminal.
        builtin printf '%s $ ' (string replace -r '.*/(.)' '$1' -- $PWD | string sub -l 14)
        __golutra_mark B
    end
    function fish_right_prompt
    end
    function fish_mode_prompt
    end
    if contains -- "$fish_key_bindings" fish_vi_key_bindings fish_hybrid_key_bindings
        set -g fish_bind_mode insert
    end
    for mode in default insert replace replace_one visual
        bind -M $mode \e\[633~ 'commandline ""; commandline -f execute'
    end
end

__golutra_mark C
