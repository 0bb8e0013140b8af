"""The environment in which members and shell sessions start."""

import asyncio
import contextlib
import hashlib
import os
import re
import sys
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from golutra_py.protocol.files import write_private
from golutra_py.protocol.handshake import ENGINE_URL_VARIABLE, MEMBER_TOKEN_VARIABLE
from golutra_py.protocol.locations import data_dir
from golutra_py.protocol.requests import STARTED_FOR_VARIABLE
from golutra_py.sandbox.system import Sandbox
from golutra_py.shells.login import Login, ask_login_shell
from golutra_py.terminal import programs

_ASK_AGAIN_S = 5
_FINDERS_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"
_FOR_THE_WINDOW = frozenset(("PATH", "SSH_AUTH_SOCK"))
_IDENTITY = ("HOME", "USER", "LOGNAME", "SHELL", "LANG", "TMPDIR", "ZDOTDIR", "XDG_CONFIG_HOME")
# These are the same in all of the user's projects, and no login shell sets them.
_SESSION = re.compile(
    r"(XDG|LC|GOLUTRA)_\w+|LANGUAGE|TZ|(WAYLAND_)?DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|SSH_AUTH_SOCK"
    r"|WSL_\w+|SYSTEMROOT|USERPROFILE|(?i:(https?|all|no)_proxy)"
)
# These describe the caller's own terminal and shell, not the ones that we start.
_NOT_INHERITED = (
    *("TMUX", "TMUX_PANE", "STY", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "KITTY_WINDOW_ID", "VTE_VERSION"),
    *("WT_SESSION", "WT_PROFILE_ID"),
    *("TERMINAL_EMULATOR", "JETBRAINS_IDE", "ZED_TERM", "ZED_SESSION_ID", "XCODE_VERSION_ACTUAL", "CURSOR_TRACE_ID"),
    *("PWD", "OLDPWD", "SHLVL", "_", MEMBER_TOKEN_VARIABLE, ENGINE_URL_VARIABLE, STARTED_FOR_VARIABLE),
)


class Environments:
    """Adds what rc files set, such as nvm's PATH, which an app that was started from the desktop lacks."""

    def __init__(self, programs: Sequence[str] = (), unwanted: Sequence[str] = ()) -> None:
        """`programs` are put on PATH if the login shell knows them only as aliases. `unwanted` names are dropped."""
        self._unwanted = {*_NOT_INHERITED, *unwanted}
        self._programs = programs
        self.secrets: Collection[str] = ()  # variables that only the engine reads
        self._logins: dict[object, asyncio.Task[Login | None]] = {}

    def stand_in(self, folder: str | None) -> dict[str, str]:
        """Return what stands for a client's variables in that workspace, until a client has given some.

        An engine that a client started for one project has that project's variables, which no other gets.
        """
        project = os.environ.get(STARTED_FOR_VARIABLE)
        if not project or _holds_all(Path(project)) or (folder and _is_one_project(Path(project), Path(folder))):
            return dict(os.environ)
        return {name: value for name, value in os.environ.items() if name in _IDENTITY or _SESSION.fullmatch(name)}

    async def _login(
        self, client: dict[str, str], folder: str | None = None, *, fresh: bool = False, sandbox: Sandbox | None = None
    ) -> Login:
        """Return the login shell's answer, which is kept. One that gave none is asked again, with less patience."""
        identity = {name: client[name] for name in _IDENTITY if name in client} | _launchd_agent(client)
        identity = sandbox.policy.environment(identity) if sandbox else identity
        key, patience = (folder, *identity.items()), None
        task = self._logins.get(key)
        has_failed = task is not None and task.done() and task.result() is None
        if task is None or has_failed or fresh or sys.platform == "win32":  # cheap there, and an installer may have run
            task = self._logins[key] = asyncio.create_task(ask_login_shell(identity, folder, sandbox))
            patience = _ASK_AGAIN_S if has_failed else None
        await asyncio.wait([task], timeout=patience)
        return (task.done() and task.result()) or Login({}, {})

    async def in_folder(
        self, client: dict[str, str] | None, folder: str, *, fresh: bool = False, sandbox: Sandbox | None = None
    ) -> dict[str, str]:
        """Return the variables of a terminal that the client's user opens in that folder, which is not the client's.

        The rc files are asked again there, unless they were and this need not be `fresh`. A Python environment that
        the client has activated stays behind, since it is that of the client's folder. Rc files may run
        what they find in a folder, so with a `sandbox` they are asked in that.
        """
        env, client = await self.complete(client), client or self.stand_in(None)
        home = (
            await self._login(client, sandbox.policy.variables["HOME"] if sandbox else None, sandbox=sandbox)
        ).variables
        there = (
            (await self._login(client, folder, fresh=fresh, sandbox=sandbox)).variables if Path(folder).is_dir() else {}
        )
        if (active := env.get("VIRTUAL_ENV")) and active != home.get("VIRTUAL_ENV"):
            env = {name: value for name, value in env.items() if not name.startswith("VIRTUAL_ENV")}
            env["PATH"] = os.pathsep.join(one for one in _entries(env["PATH"]) if Path(one).parent != Path(active))
        first = [one for one in _entries(there.get("PATH", "")) if one not in _entries(home.get("PATH", ""))]
        wanted = there.keys() - self._unwanted - {"PATH", *self.secrets}
        env |= {name: there[name] for name in wanted if env.get(name) == home.get(name)}
        env |= {"PATH": os.pathsep.join([*first, env["PATH"]])}
        return sandbox.policy.environment(env) if sandbox else env

    async def complete(self, client: dict[str, str] | None) -> dict[str, str]:
        """Return the login shell's variables under those of the client (of its stand-in, if it gave none)."""
        return {name: value for name, value in (await self.with_secrets(client)).items() if name not in self.secrets}

    async def with_secrets(self, client: dict[str, str] | None) -> dict[str, str]:
        """Return what `complete` does and the `secrets`, which no program may get."""
        client = client or self.stand_in(None)
        login = await self._login(client)
        path = merge_paths(client.get("PATH", ""), login.variables.get("PATH", ""))
        env = login.variables | client | {"PATH": path or os.defpath}
        env |= {name: login.variables[name] for name in _launchd_agent(client).keys() & login.variables.keys()}
        missing = [name for name in self._programs if name in login.aliases and not programs.which(name, env)]
        if missing:
            env["PATH"] += os.pathsep + str(_scripts_for({name: login.aliases[name] for name in missing}))
        if sys.platform != "win32" and not any(env.get(name) for name in ("LC_ALL", "LC_CTYPE", "LANG")):
            env["LANG"] = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
        return {name: value for name, value in env.items() if name not in self._unwanted}


def _launchd_agent(env: Mapping[str, str]) -> dict[str, str]:
    """Return the variable of the ssh agent that macOS gives every program, if it is that. Rc files may name another."""
    socket = env.get("SSH_AUTH_SOCK", "")
    return {"SSH_AUTH_SOCK": socket} if "/com.apple.launchd." in socket else {}


def leave_finder() -> None:
    """Give a window that Finder has started the PATH and ssh agent of the login shell, for its own ssh and editor."""
    if os.environ.get("PATH") == _FINDERS_PATH:
        identity = {name: os.environ[name] for name in _IDENTITY if name in os.environ} | _launchd_agent(os.environ)
        with contextlib.suppress(TimeoutError):
            if login := asyncio.run(asyncio.wait_for(ask_login_shell(identity), _ASK_AGAIN_S)):
                os.environ.update({name: login.variables[name] for name in _FOR_THE_WINDOW & login.variables.keys()})


def _holds_all(folder: Path) -> bool:
    """Say whether this is the home folder or above it. The desktop and cron start programs there, for no project."""
    return folder == folder.parent or Path.home().resolve().is_relative_to(folder)


def _is_one_project(started_for: Path, workspace: Path) -> bool:
    return started_for.is_relative_to(workspace) and not _holds_all(workspace)


def merge_paths(client: str, login: str) -> str:
    """A client that has all of the login shell's folders came from such a shell, and its order stands.

    Otherwise its own folders go first and the login shell's order follows, so that nvm's node beats the system's.
    """
    ours, theirs = _entries(client), _entries(login)
    if not set(theirs) <= set(ours):
        ours = [entry for entry in ours if entry not in theirs] + theirs
    return os.pathsep.join(dict.fromkeys(ours))


def _entries(path: str) -> list[str]:
    return [entry for entry in path.split(os.pathsep) if entry]


def _scripts_for(aliases: dict[str, str]) -> Path:
    """Return a folder with a script for each alias, and for no other."""
    folder = data_dir() / "aliases" / hashlib.sha256(repr(aliases).encode()).hexdigest()[:16]
    for private in (folder.parent, folder):
        private.mkdir(0o700, exist_ok=True)
    for name, command in aliases.items():
        if not os.access(folder / name, os.X_OK):
            write_private(folder / name, os.fsencode(f'#!/bin/sh\nexec env {command} "$@"\n')).chmod(0o700)
    return folder
