"""Finds in a failed command's output what the sandbox has denied it."""

import contextlib
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from golutra_py.protocol.sandbox import Allowance
from golutra_py.sandbox.policies import own_folders
from golutra_py.sandbox.policy import Access, Policy, holds_any
from golutra_py.sandbox.users_files import home_of

_COMPLAINT = re.compile(
    r"(?i)no such file|not found|not exist|nonexistent|ENOENT|cannot|can't|could not|couldn't|unable to|refused"
    r"|failed to (open|connect|read)|FileNotFound|denied|EACCES|not permitted|EPERM|read-only file|EROFS"
)
_WRITING = re.compile(r"(?i)read-only file|EROFS|not permitted|EPERM|cannot (create|touch|remove)|mkdir")
_PATH = re.compile(r"""(?<=['"‘`])/[^'"’`\n]+(?=['"’`])|(?:(?<=unix://)|(?<![\w./:~-]))/[^\s'"’`:,;()\[\]]+""")
_REDIRECTION = re.compile(r"^\S*sh: (line )?\d*:? ?/")  # the shell itself could not open it
_DOCKER_SOCKET = "/var/run/docker.sock"
_MOST_LINES, _MOST_DENIALS = 2000, 5


def denials_in(output: str, command: str, policy: Policy, env: Mapping[str, str]) -> list[Allowance]:
    """Return the paths that the output complains of, which the user can use but the sandbox cannot. This blocks."""
    own_home, users_home = Path(policy.variables["HOME"]), home_of(env)
    complaints = [line for line in output.split("\n")[-_MOST_LINES:] if _COMPLAINT.search(line)]
    wanted = [(text.rstrip("."), line) for line in complaints for text in _PATH.findall(line)]
    if complaints:  # a failed connection seldom names its socket
        docker = env.get("DOCKER_HOST", _DOCKER_SOCKET).removeprefix("unix://")
        named = [*_PATH.findall(f"{command}\n{output}"), *[docker] * ("docker" in output.lower())]
        wanted += [(text, "") for text in named if _is(Path.is_socket, Path(text))]
    found: dict[Path, bool] = {}
    for text, line in wanted:
        path, writes = Path(os.path.normpath(text)), bool(_WRITING.search(line))
        if path.is_relative_to(own_home) and not os.path.lexists(path):
            path = users_home / path.relative_to(own_home)
        if not os.path.lexists(path) and (writes or _REDIRECTION.match(line)):
            path, writes = path.parent, True
        writes |= _is(Path.is_socket, path)
        is_denied = policy.access(path) < (Access.WRITE if writes else Access.READ)
        if is_denied and _is(Path.exists, path) and _can_be_offered(path, users_home):
            found[path] = found.get(path, False) or writes
    return [Allowance(path=str(path), read_only=not writes) for path, writes in found.items()][:_MOST_DENIALS]


def _is(test: Callable[[Path], bool], path: Path) -> bool:
    with contextlib.suppress(OSError, ValueError):  # it is any text
        return test(path)
    return False


def _can_be_offered(path: Path, users_home: Path) -> bool:
    is_of_the_system = len(path.parts) < 3 or path.parts[1] in ("proc", "sys") or path.is_char_device()
    is_ours = any(map(path.resolve().is_relative_to, own_folders()))
    return str(path).isprintable() and not (is_of_the_system or is_ours or holds_any(path, [users_home]))
