"""Commands that leave a shell, or its terminal, in a state that is bad for the next command."""

POSIX = ["bash", "zsh"]
SHELLS = [*POSIX, "fish", "pwsh"]

QUERIES = [
    *(r"\033[6n", r"\033[?6n", r"\033[5n", r"\033[c", r"\033[>c", r"\033[>q", r"\033[18t", r"\033[?2004$p"),
    *(r"\033]10;?\007", r"\033]11;?\033\\", r"\033]4;1;?\007", r"\033P+q544e\033\\", r"\033]7501;?\007"),
]
HALF_SEQUENCES = [r"\033", r"\033[", r"\033[1;", r"\033]0;title", r"\033P", r"\033_", r"\344\270", r"\033("]
MODES = [r"\033[?1049h", r"\033[?1004h\033[?1000h\033[?1006h", r"\033[?2004h", r"\033[?1h", r"\033[2;3r", r"\033c"]
TTY_SETTINGS = ["raw", "-echo", "-isig", "igncr", "-icrnl", "inlcr", "intr ^T", "noflsh", "-icanon min 5", "-opost"]
UNREAD_KEYS = ["echo wrong >> wrong; ", "'", "\x1b", "\x1b[", "\x1b[1;", "\x1b]", "\x12", "\x16", "\x1b[A", "\x18"]
REPORTS = [b"\x1b[I", b"\x1b[O", b"\x1b[<0;10;5M\x1b[<0;10;5m", b"\x1b[M #!", b"\x1b[M#v#"]
REPLAY = "sh -c 'cat data/logs/sessions/*/raw.log | tail -c 3000 > copy; cat copy'"

VI_MODE = {
    "bash": "set -o vi",
    "zsh": "bindkey -v",
    "fish": "fish_vi_key_bindings",
    "pwsh": "Set-PSReadLineOption -EditMode Vi",
}
_POSIX_STATES = ["exec 2>>err.log", "exec >>out.log", "exec >/dev/tty 2>&1", "PS1='> '", "trap '' INT", "trap - INT"]
STATES = {
    "bash": [*_POSIX_STATES, "PROMPT_COMMAND=:", "exec 2>&-", "unset -f __golutra_end", "set -o emacs", "set -u"],
    "zsh": [*_POSIX_STATES, "precmd_functions=()", "print -z 'echo wrong >> wrong;'", "bindkey -e", "set -u"],
    "fish": ["function fish_prompt; echo '> '; end", "commandline 'echo wrong >> wrong;'", "fish_default_key_bindings"],
    "pwsh": ["function prompt { '> ' }", "[Console]::SetOut([IO.TextWriter]::Null)", "Set-StrictMode -Version Latest"],
}


def printing(sequence):
    """Return a command that prints it, and is still running when the terminal answers."""
    return f"env printf '{sequence}'; env sleep 0.02"
