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

_MISSING = re.compile(r"(?i)no such file|not found|not exist|nonexistent|ENOENT|(cannot|can't) open|FileNotFound")
_READ_ONLY = re.compile(r"(?i)read-only file system|EROFS|operation not permitted|EPERM")
_NO_CONNECTION = re.compile(r"(?i)connect|permission denied")
_CREATING = re.compile(r"(?i)cannot (create|touch)|mkdir|^\S*sh: (line )?\d*:? ?/")  # the last: a shell's redirection
_SPEAKER = re.compile(r"^/\S+: (?=\D|\d+: )")  # the program that complains
_PATH = re.compile(r"""(?<=['"‘`])/[^'"’`\n]+(?=['"’`])|(?:(?<=unix://)|(?<![\w./:~-]))/[^\s'"’`:,;()\[\]]+""")
_NOT_LOADED = re.compile(r"(?i)(cannot|can't|could not|couldn't|failed to|unable to) (find|read|load|resolve|cd)")
_MANIFESTS = ("package.json", "pyproject.toml", "requirements*.txt", "tsconfig*.json")
_DOCKER_SOCKET = "/var/run/docker.sock"
_MOST_LINES, _MOST_DENIALS = 2000, 5


def denials_in(output: str, command: str, policy: Policy, env: Mapping[str, str]) -> list[Allowance]:
    """Return the paths that the output complains of, which the user can use but the sandbox cannot. This blocks."""
    own_home, users_home = Path(policy.variables["HOME"]), home_of(env)
    lines = [_SPEAKER.sub("sh: ", line) for line in output.split("\n")[-_MOST_LINES:]]
    found: dict[Path, bool] = {}  # and whether it must be written
    for line in (line for line in lines if _MISSING.search(line) or _READ_ONLY.search(line)):
        for text in _PATH.findall(line):
            path, writes = Path(os.path.normpath(text.rstrip("."))), bool(_READ_ONLY.search(line))
            if path.is_relative_to(own_home) and not os.path.lexists(path):
                path = users_home / path.relative_to(own_home)
            if not os.path.lexists(path) and (writes or (_CREATING.search(line) and not policy.access(path))):
                path, writes = path.parent, True
            found[path] = found.get(path, False) or writes or _is(Path.is_socket, path)
    if found or any(_MISSING.search(line) or _NO_CONNECTION.search(line) for line in lines):  # it seldom names a socket
        docker = env.get("DOCKER_HOST", _DOCKER_SOCKET).removeprefix("unix://")
        named = map(Path, [*_PATH.findall(f"{command}\n{output}"), *[docker] * ("docker" in output.lower())])
        found |= {path: True for path in named if _is(Path.is_socket, path) and path not in policy.rules}
    if any(map(_MISSING.search, lines)):  # a script may only say that it has not found its program
        programs = (path for path in map(Path, _PATH.findall(command)) if path.parent.name == "bin")
        found = {path.parents[1]: False for path in programs if _is(Path.is_file, path)} | found
    if policy.siblings:
        found = dict.fromkeys(_missed_siblings(policy.siblings, lines, command), False) | found
    return _lacking(found, policy, users_home)


def siblings_denied_in(output: str, policy: Policy, env: Mapping[str, str]) -> list[Allowance]:
    """Return only those that stand beside the project, since a server prints any path that it is asked for."""
    missed = _missed_siblings(policy.siblings, output.split("\n"), "") if policy.siblings else []
    return _lacking(dict.fromkeys(missed, False), policy, home_of(env))


def _lacking(found: dict[Path, bool], policy: Policy, users_home: Path) -> list[Allowance]:
    return [
        Allowance(path=str(path), read_only=not writes)
        for path, writes in found.items()
        if _is(Path.exists, path) and os.access(path, os.W_OK if writes else os.R_OK)
        if policy.access(path) < (Access.WRITE if writes else Access.READ) and _can_be_offered(path, users_home)
    ][:_MOST_DENIALS]


def _missed_siblings(folder: Path, lines: list[str], command: str) -> list[Path]:
    """Return what stands beside the project, is named in a complaint, and is one that the project refers to."""
    complaints = [line for line in lines if _MISSING.search(line) or _NOT_LOADED.search(line)]
    words = set(re.findall(r"[\w.-]*\w", "\n".join(complaints)))
    texts = [command, *lines]
    for checkout in (one for one in folder.glob("*") if not one.is_symlink()):
        for manifest in (file for pattern in _MANIFESTS for file in checkout.glob(pattern)):
            with contextlib.suppress(OSError):
                if manifest.is_file() and not manifest.is_symlink():
                    texts.append(manifest.read_text("utf-8", "replace"))
    referred = set(re.findall(rf"(?:\.\.|{re.escape(str(folder))})/(?:\.\./)*([\w.-]*\w)", "\n".join(texts)))
    return [(folder / name).readlink() for name in sorted(words & referred) if _is(Path.is_symlink, folder / name)]


def _is(test: Callable[[Path], bool], path: Path) -> bool:
    with contextlib.suppress(OSError, ValueError):  # it is any text
        return test(path)
    return False


def _can_be_offered(path: Path, users_home: Path) -> bool:
    is_of_the_system = len(path.parts) < 3 or path.parts[1] in ("proc", "sys") or path.is_char_device()
    is_ours = any(map(path.resolve().is_relative_to, own_folders()))
    is_ours = is_ours or ".git" in path.parts  # whoever writes there chooses the programs that git runs
    return str(path).isprintable() and not (is_of_the_system or is_ours or holds_any(path, [users_home]))
