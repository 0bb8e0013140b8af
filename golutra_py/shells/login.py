"""Asks the user's login shell for the variables and aliases that its rc files set."""

import asyncio
import contextlib
import logging
import os
import re
import secrets
import shlex
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from golutra_py.sandbox.system import Sandbox
from golutra_py.terminal import programs
from golutra_py.terminal.pty import Command

log = logging.getLogger(__name__)

LOGIN_SHELL_TIMEOUT_S = 15
NO_TMUX = "/dev/null/none"  # as $TMUX, it names a socket that can be neither reached nor made
_ALIAS = re.compile(r"(?m)^(?:alias )?([\w.-]+)[= ](.+)$")  # as bash, zsh, dash and fish list them
_PROFILES = {
    "bash": """. /etc/profile
        for file in ~/.bash_profile ~/.bash_login ~/.profile; do [ -r "$file" ] && { . "$file"; break; }; done""",
    "zsh": """for file in zshenv zprofile zshrc zlogin; do
        for place in /etc/ /etc/zsh/ "${ZDOTDIR:-$HOME}/."; do [ -r "$place$file" ] && . "$place$file"; done; done""",
}
_PROMPT_HOOKS = {
    "bash": 'for hook in "${PROMPT_COMMAND[@]}"; do eval "$hook"; done',
    "zsh": "for hook in $precmd_functions; do $hook; done",
    "fish": "emit fish_prompt",
}
_WITHOUT_RC_FILES = {"bash": ["--norc"], "zsh": ["-f"]}


class Login(NamedTuple):
    variables: dict[str, str]
    aliases: dict[str, str]


def login_shell(env: dict[str, str]) -> str:
    if sys.platform == "win32":
        return "pwsh" if programs.which("pwsh", env) else "powershell"
    import pwd

    with contextlib.suppress(KeyError):  # a container's user may have no entry
        return env.get("SHELL") or pwd.getpwuid(os.getuid()).pw_shell
    return "/bin/sh"


async def ask_login_shell(
    identity: dict[str, str], folder: str | None = None, sandbox: Sandbox | None = None
) -> Login | None:
    """Return what a login shell with only these variables ends up with, in that folder; None if it does not tell."""
    if sys.platform == "win32":
        from golutra_py.terminal.win32 import user_environment

        with contextlib.suppress(OSError):
            return Login(user_environment(), {})
        return None
    shell, marker = login_shell(identity), secrets.token_hex(8)
    report = f"echo {marker}; /usr/bin/env -0; echo {marker}; alias; echo {marker}"
    if folder and (hooks := _PROMPT_HOOKS.get(Path(shell).name)):  # direnv and mise set a folder's variables in these
        report = f"{hooks}; {report}"
    try:
        parts = (await _output([shell, "-l", "-i", "-c", report], identity, folder, sandbox)).split(f"{marker}\n")
        if len(parts) < 4:
            # An rc file has left the shell, as with `exec tmux`. Most do that only outside tmux.
            output = await _output(_without_exec(shell, report), identity | {"TMUX": NO_TMUX}, folder, sandbox)
            parts = output.split(f"{marker}\n")
        _, variables, aliases, _ = parts
    except (OSError, ValueError) as error:
        log.warning("The login shell gave no environment: %r", error)
        return None
    return Login(dict(entry.split("=", 1) for entry in variables.split("\0") if "=" in entry[1:]), _aliases(aliases))


def _without_exec(shell: str, report: str) -> list[str]:
    """Return a command that reads the shell's rc files with `exec` turned off, and reports even after `exit`."""
    name = Path(shell).name
    if name not in ("bash", "zsh", "sh", "dash", "ksh"):
        return [shell, "-l", "-c", report]  # fish cannot turn it off, but its users ask `status is-interactive` first
    profiles = _PROFILES.get(name, ". /etc/profile; . ~/.profile")
    return [
        shell,
        *_WITHOUT_RC_FILES.get(name, ()),
        "-i",
        "-c",
        f"alias exec=:; trap '{report}' EXIT\n{profiles}\nexit",
    ]


def with_rc_functions(shell: str, command: str, begun: Path) -> list[str] | None:
    """Return the arguments that run a command with the functions of the shell's rc files, such as `nvm`.

    The variables stay those that it is given. An rc file may leave the shell, so it makes the file `begun` before
    the command. None is for a shell that reads its rc files for every command, or that we do not know.
    """
    if (name := Path(shell).name) not in _PROFILES:
        return None
    script = f"""golutra_command=$1 golutra_begun=$2 golutra_folder=$PWD golutra_variables=$(export -p); set --
        {{ {_PROFILES[name]}
        {"[ -r ~/.bashrc ] && . ~/.bashrc" * (name == "bash")}
        unalias -a; unset HISTFILE VIRTUAL_ENV; set +m; trap - DEBUG
        eval "$golutra_variables"; builtin cd -- "$golutra_folder"; }} </dev/null >/dev/null 2>&1
        : >| "$golutra_begun"; ( eval -- "$golutra_command" )"""
    return [shell, *_WITHOUT_RC_FILES[name], "-i", "-c", script, name, command, str(begun)]


def _aliases(listing: str) -> dict[str, str]:
    """Return the aliases that stand for another program. One that calls its own name only adds arguments."""
    aliases = {}
    for name, quoted in _ALIAS.findall(listing):
        with contextlib.suppress(ValueError):
            (command,) = shlex.split(quoted)
            if name not in command.split():
                aliases[name] = command
    return aliases


async def _output(command: list[str], env: dict[str, str], folder: str | None, sandbox: Sandbox | None) -> str:
    wanted = Command(command, folder or "", env | {"PATH": os.defpath, "TERM": "dumb"})
    # A file, not a pipe: an rc file may start a daemon that keeps the pipe open.
    with (
        tempfile.TemporaryFile() as output,
        (sandbox.confine if sandbox else contextlib.nullcontext)(wanted) as started,
    ):
        process = await asyncio.create_subprocess_exec(
            *started.argv,
            env=started.env,
            cwd=started.cwd or None,
            pass_fds=started.descriptors,
            preexec_fn=started.restrict,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            async with asyncio.timeout(LOGIN_SHELL_TIMEOUT_S):
                await process.wait()
        finally:
            if process.returncode is None and sys.platform != "win32":
                os.killpg(process.pid, signal.SIGKILL)
                await process.wait()
        output.seek(0)
        return os.fsdecode(output.read())
