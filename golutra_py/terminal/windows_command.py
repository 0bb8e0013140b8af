"""Turns a command into what CreateProcess takes, so that every argument arrives as it was given.

A batch file gets its arguments through cmd.exe, which expands `%`, stops at a line break and takes 8,191 characters.
npm installs every CLI as such a file, a shim, so the program that a shim names is started in its place.
Nothing here needs Windows.
"""

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from golutra_py.protocol.errors import RefusedError

MAX_LINE, MAX_BATCH_LINE = 32_766, 8191
RUN_LINE = ("/d", "/s", "/c")  # with these, cmd.exe runs its last argument as if that had been typed
_BATCH = (".bat", ".cmd")
_STARTABLE = (".com", ".exe", *_BATCH)
_MAX_SHIM_BYTES = 65_536
_MAX_NESTED_SHIMS = 4

_OWN_FOLDER = re.compile(r"%~dp0\\?|%dp0%\\", re.IGNORECASE)
_CALL = re.compile(r'(?:endlocal & goto #_undefined_# [^"]*& )?((?:(?:"[^"]+"|[^\s"%&|<>^()]+) +)+)%\*', re.IGNORECASE)
_SETTING = re.compile(r'set "(_prog|NODE_PATH)=(.*)"', re.IGNORECASE)
# All else that the shims of npm, pnpm and Yarn hold. A file with any other line is someone's own script.
_BOILERPLATE = re.compile(
    r"""|echo\ off|setlocal|endlocal|goto\ start|:start|(?:call\ )?:find_dp0|set\ dp0=%~dp0|exit\ /b(?:\ %errorlevel%)?
    |if\ exist\ "[^"]+"\ \(|if\ not\ defined\ NODE_PATH\ \(|\)(?:\ else\ \()?|set\ PATHEXT=%PATHEXT:;\.JS;=;%""",
    re.IGNORECASE | re.VERBOSE,
)


class WindowsCommand(NamedTuple):
    program: str
    line: str
    env: dict[str, str]

    def environment_block(self) -> str:
        """Sorted, as Windows requires."""
        return "".join(f"{name}={self.env[name]}\0" for name in sorted(self.env, key=str.upper)) + "\0"


def variable(env: Mapping[str, str], name: str) -> str:
    """Names have no letter case on Windows. Of `PATH` and `Path`, the one that was added last counts."""
    return {key.upper(): value for key, value in env.items()}.get(name, "")


def find(name: str, env: Mapping[str, str], cwd: str = "") -> str | None:
    """Find a program on PATH.

    As PowerShell does, and unlike cmd.exe, it takes nothing from the current folder unless the name says so.
    """
    listed = variable(env, "PATHEXT").lower().split(";")
    endings = [""] if name.lower().endswith(_STARTABLE) else [end for end in listed if end in _STARTABLE] or _STARTABLE
    entries = [entry.strip('"') for entry in variable(env, "PATH").split(";") if entry]
    for folder in [""] if re.search(r"[\\/]", name) else entries:
        for ending in endings:
            path = os.path.abspath(_native(Path(cwd, folder, name + ending)))  # noqa: PTH100 - it also resolves `..`
            if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a name that is too long
                return path
    return None


def interpreter(env: Mapping[str, str]) -> str:
    """Return the path of cmd.exe."""
    return rf"{_system_root(env)}\System32\cmd.exe"


def is_interpreter(program: str) -> bool:
    return PureWindowsPath(program).name.lower() == "cmd.exe"


def _system_root(env: Mapping[str, str]) -> str:
    return variable(env, "SYSTEMROOT") or os.environ.get("SYSTEMROOT", r"C:\Windows")


def prepare(argv: list[str], cwd: str, env: Mapping[str, str]) -> WindowsCommand:
    """The first of `argv` is a full path."""
    spellings = {name.upper(): name for name in env}
    env = {name: env[name] for name in spellings.values()}
    # Without it, a program can use neither sockets nor random numbers.
    env[spellings.get("SYSTEMROOT", "SYSTEMROOT")] = _system_root(env)
    if is_interpreter(argv[0]) and tuple(argv[1:-1]) == RUN_LINE:  # it knows no escape for a quote
        line = f'"{argv[0]}" {" ".join(RUN_LINE)} "{argv[-1]}"'
        return WindowsCommand(argv[0], _within(MAX_BATCH_LINE, line, argv[0]), env)
    for _ in range(_MAX_NESTED_SHIMS):
        if argv[0].lower().endswith(_BATCH) and (target := _read_shim(Path(argv[0]), cwd, env)):
            argv = target + argv[1:]
    if not argv[0].lower().endswith(_BATCH):
        return WindowsCommand(argv[0], _within(MAX_LINE, subprocess.list2cmdline(argv), argv[0]), env)
    if any(re.search("[\r\n%]", argument) for argument in argv):
        raise RefusedError(
            f"{argv[0]} is a batch file, which cannot safely take a line break or a percent sign. "
            "Install the program with npm, or put its .exe first on PATH."
        )
    line = f'"{interpreter(env)}" /d /v:off /s /c "{" ".join(map(_quote_for_batch, argv))}"'
    return WindowsCommand(interpreter(env), _within(MAX_BATCH_LINE, line, argv[0]), env)


def for_powershell(argv: list[str]) -> str:
    """A line that runs it. PowerShell takes curly quotes for quotes too, and a quoted program for a mere string."""
    return " ".join(["&", *("'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'" for word in argv)])


def _native(path: str | Path) -> str:
    return str(path).replace("\\", os.sep)


def _within(limit: int, line: str, program: str) -> str:
    if len(line.encode("utf-16-le", "surrogatepass")) > 2 * limit:
        raise RefusedError(f"On Windows, the command that starts {program} can have at most {limit:,} characters.")
    return line


def _quote_for_batch(argument: str) -> str:
    """A doubled quote keeps cmd.exe inside the quotes, where its operators are text."""
    if re.fullmatch(r"[\w./:\\-]+", argument):
        return argument
    escaped = re.sub(r'(\\+)(?="|\Z)', r"\1\1", argument).replace('"', '""')
    return f'"{escaped}"'


def _read_shim(path: Path, cwd: str, env: dict[str, str]) -> list[str] | None:
    """The command that it would run, with `env` changed as it would change it. None if it is no shim."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines = [line.strip().lstrip("@") for line in file.readlines(_MAX_SHIM_BYTES)]
    except (OSError, UnicodeDecodeError):
        return None
    calls: list[list[str]] = []
    values: dict[str, list[str]] = {"_PROG": [], "NODE_PATH": []}
    for line in lines:
        if call := _CALL.fullmatch(line):
            calls.append([word.strip('"') for word in re.findall(r'"[^"]+"|\S+', call[1])])
        elif setting := _SETTING.fullmatch(line):
            values[setting[1].upper()].append(setting[2])
        elif not _BOILERPLATE.fullmatch(line):
            return None

    def expanded(word: str) -> str:
        return os.path.normpath(path.parent / _native(word[own.end() :])) if (own := _OWN_FOLDER.match(word)) else word

    # A shim tries the node.exe beside it, and then the one on PATH.
    choices = [[name, *rest] for first, *rest in calls for name in (values["_PROG"] if first == "%_prog%" else [first])]
    if any("%" in _OWN_FOLDER.sub("", word, 1) for words in choices for word in words):
        return None
    for first, *rest in choices:
        if program := find(expanded(first), env, cwd):
            if values["NODE_PATH"]:
                name = next((name for name in env if name.upper() == "NODE_PATH"), "NODE_PATH")
                env[name] = ";".join(filter(None, [values["NODE_PATH"][0], env.get(name)]))
            return [program, *map(expanded, rest)]
    if values["_PROG"]:
        raise RefusedError(f"{path} needs {values['_PROG'][-1]}, which was not found on PATH.")
    return None
