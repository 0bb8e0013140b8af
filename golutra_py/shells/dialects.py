"""How each shell is started with our hooks, and told to run a command.

A command is never typed. It goes into a private file, and a short fixed line makes the shell evaluate that,
so neither its size nor its characters meet a line editor, history expansion or a continuation prompt.
"""

import base64
import re
import shlex
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.locations import resource_dir
from golutra_py.shells.login import NO_TMUX, login_shell
from golutra_py.terminal import windows_command
from golutra_py.terminal.programs import which

if sys.platform == "win32":  # it has no cat, but git and gh know that the word means no pager
    NO_PAGER = {"GIT_PAGER": "cat", "GH_PAGER": "cat", "AWS_PAGER": ""}
else:
    NO_PAGER = dict.fromkeys(("PAGER", "GIT_PAGER", "MANPAGER", "SYSTEMD_PAGER", "AWS_PAGER", "GH_PAGER"), "cat")
INTERRUPT = b"\x03"
_NEW_PROMPT_KEY = b"\x1b[633~"  # our hooks bind it
# An rc file starts a multiplexer only if the variable is missing that shows it to be inside one.
_GUARDS = {
    "TMUX": (re.compile(rb"(?m)^[^#\n]*(?:(?:^|[;&|{]|exec|then)[ \t]*tmux\b|TMUX_AUTOSTART|byobu-launch)"), NO_TMUX),
    "STY": (re.compile(rb"(?m)^[^#\n]*(?:^|[;&|{]|exec|then)[ \t]*screen\b"), "none"),
    "ZELLIJ": (re.compile(rb"(?m)^[^#\n]*\bzellij\b"), "0"),
}


@dataclass(frozen=True)
class Dialect:
    script: str  # in resources/shell
    arguments: tuple[str, ...]
    trigger: str  # not a function, in which `declare` would make variables local
    rc_files: tuple[str, ...]  # patterns, in the home folder or where `rc_variable` points
    rc_variable: tuple[str, str] = ("HOME", "")  # and the folder in the home that it stands for
    # Each drops whatever the line editor holds. They are tried in turn, since a trap may have turned Ctrl+C off.
    new_prompt: tuple[bytes, ...] = (INTERRUPT, _NEW_PROMPT_KEY)
    posix: bool = True
    takes_pastes: bool | None = None  # None: while it has bracketed paste turned on


# `&& :` hides the status that each hook passes on from `set -e`, and `2>&-` hides the hooks from `set -x`.
POSIX_ENDING = " { __golutra_end && :; } 2>&-"
_POSIX_TRIGGER = ' { __golutra_begin && :; } 2>&-; \\eval -- "$__golutra_command";' + POSIX_ENDING
_CONFIG = ("XDG_CONFIG_HOME", ".config")

BASH = Dialect(
    "hooks.bash", ("--rcfile", "{script}", "-i"), _POSIX_TRIGGER, (".bashrc", ".bash_aliases", ".bashrc.d/*")
)
# zsh turns bracketed paste on only after its prompt, which is too late to go by.
ZSH = Dialect("hooks.zsh", ("-i",), _POSIX_TRIGGER, (".zshenv", ".zshrc"), ("ZDOTDIR", ""), takes_pastes=True)
FISH = Dialect(
    "hooks.fish",
    ("--interactive", "--init-command", "source $GOLUTRA_SHELL_SCRIPT"),
    " __golutra_begin; eval $__golutra_command; __golutra_end",
    ("fish/config.fish", "fish/conf.d/*.fish"),
    _CONFIG,
    (_NEW_PROMPT_KEY,),
    posix=False,
)
# Not as a script file, which Windows's execution policy would refuse.
POWERSHELL = Dialect(
    "hooks.ps1",
    ("-NoLogo", "-NoExit", "-Command", ". ([scriptblock]::Create([IO.File]::ReadAllText($env:GOLUTRA_SHELL_SCRIPT)))"),
    ". (__golutra)",
    ("powershell/*rofile.ps1",),
    _CONFIG,
    (INTERRUPT,),
    posix=False,
    takes_pastes=False,
)
_POWERSHELL_EXIT = "if (-not $?) { exit $(if ($LASTEXITCODE) { $LASTEXITCODE } else { 1 }) }"
_BY_NAME = {"bash": BASH, "zsh": ZSH, "fish": FISH, "pwsh": POWERSHELL, "powershell": POWERSHELL}


def dialect_of(program: str) -> Dialect | None:
    return _BY_NAME.get(Path(program).name.lower().removesuffix(".exe"))


def in_folder(program: str, folder: str, command: str) -> str:
    """Return what runs the command in that folder or not at all, and leaves the shell where it is."""
    dialect = dialect_of(program)
    if dialect is POWERSHELL:  # its Pop-Location would hide the command's failure
        place = re.sub("['‘’‚‛]", r"\g<0>\g<0>", folder)
        script = f"Set-Location -LiteralPath '{place}' -ErrorAction Stop\n{command}\n{_POWERSHELL_EXIT}"
        encoded = base64.b64encode(script.encode("utf-16-le")).decode()
        return f"& (Get-Process -Id $PID).Path -NoLogo -OutputFormat Text -EncodedCommand {encoded}"
    if dialect is FISH:  # it has no subshell
        words = (program, "-c", "builtin cd $argv[1]; and eval $argv[2]", "--", folder, command)
        return " ".join("'" + re.sub(r"['\\]", r"\\\g<0>", word) + "'" for word in words)
    return f"( \\cd {shlex.quote(folder)} && \\eval {shlex.quote(' ' + command)} )"


def find_shell(wanted: str, cwd: str, env: dict[str, str]) -> str:
    """The path of the wanted shell. By default the login shell, or bash if we have no hooks for that one."""
    login = login_shell(env)
    if not wanted:
        names = [login] * bool(dialect_of(login)) + ["bash", login]
    elif wanted.lower() == "powershell":
        names = ["pwsh", "powershell"]
    else:
        names = [wanted]
    for name in names:
        if program := which(name, env, cwd):
            return program
    installed = ", ".join(name for name in (*_BY_NAME, "sh") if which(name, env, cwd)) or "none"
    raise RefusedError(f"The shell {names[0][:200]} was not found. Name one that is installed: {installed}.")


def shell_for_commands(wanted: str, cwd: str, env: dict[str, str]) -> str:
    """Return the path of the shell that runs a set-up or a check.

    That is cmd.exe in place of Windows PowerShell 5, which knows no `&&` and by default forbids npm's script.
    """
    shell = find_shell(wanted, cwd, env)
    return windows_command.interpreter(env) if PureWindowsPath(shell).name.lower() == "powershell.exe" else shell


def running(shell: str, command: str) -> list[str]:
    """Return the arguments with which a shell runs a command and ends."""
    if windows_command.is_interpreter(shell):  # it would drop all but the first line
        return [shell, *windows_command.RUN_LINE, " && ".join(filter(str.strip, command.splitlines()))]
    return [shell, "-c", command]


def _guards(dialect: Dialect, env: dict[str, str]) -> dict[str, str]:
    """Return the variables that keep the rc files from starting a multiplexer, whose panes are not ours to type in."""
    variable, default = dialect.rc_variable
    folder = Path(env.get(variable) or Path(env.get("HOME", ""), default))
    text = b""
    for path in (path for pattern in dialect.rc_files for path in folder.glob(pattern)):
        with suppress(OSError):
            text += path.read_bytes() + b"\n" if path.is_file() else b""
    return {name: value for name, (start, value) in _GUARDS.items() if name not in env and start.search(text)}


def prepare(
    dialect: Dialect, program: str, env: dict[str, str], folder: Path, nonce: str
) -> tuple[list[str], dict[str, str]]:
    """The arguments and environment that start the shell. Its hooks unset our variables before anything else runs."""
    script = resource_dir() / "shell" / dialect.script
    guards = _guards(dialect, env)
    env = env | {
        **guards,
        "GOLUTRA_SHELL_GUARDS": " ".join(guards),
        "GOLUTRA_SHELL_SCRIPT": str(script),
        "GOLUTRA_SHELL_FOLDER": str(folder),
        "GOLUTRA_SHELL_NONCE": nonce,
        "GOLUTRA_SHELL_PAGERS": " ".join(name for name in NO_PAGER if env.get(name) == NO_PAGER[name]),
    }
    if dialect is ZSH:
        shutil.copyfile(script, folder / ".zshenv")
        env |= {"GOLUTRA_SHELL_ZDOTDIR": env.get("ZDOTDIR", ""), "ZDOTDIR": str(folder)}
    if sys.platform == "darwin":
        env["BASH_SILENCE_DEPRECATION_WARNING"] = "1"
    return [program, *(argument.replace("{script}", str(script)) for argument in dialect.arguments)], env
