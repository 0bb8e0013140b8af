"""Runs the git program without holding up the event loop."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.sandbox.system import Sandbox
from golutra_py.terminal.piped import run_piped
from golutra_py.terminal.programs import which
from golutra_py.terminal.pty import Command

QUERY_LIMIT_S = 60
CHECKOUT_LIMIT_S = 600
OLDEST_GIT = (2, 38)  # for `merge-tree --write-tree`
_ALWAYS = (
    *("-c", "safe.bareRepository=explicit"),  # or a few files in a folder could pass for a repository
    *("-c", "submodule.recurse=false"),  # or a command for the files of one checkout would reset its submodules
)
# A client that runs in a git hook, an alias or an editor's git plug-in has some of these set.
_NOT_INHERITED = frozenset(
    f"GIT_{name}"
    for name in (
        # They would point every call at that repository,
        *("DIR", "WORK_TREE", "INDEX_FILE", "COMMON_DIR", "OBJECT_DIRECTORY", "ALTERNATE_OBJECT_DIRECTORIES"),
        *("QUARANTINE_PATH", "NAMESPACE", "ATTR_SOURCE", "CONFIG"),
        # change what our arguments mean,
        *("LITERAL_PATHSPECS", "GLOB_PATHSPECS", "NOGLOB_PATHSPECS", "ICASE_PATHSPECS"),
        # or change what we parse.
        *("EXTERNAL_DIFF", "DIFF_OPTS", "REFLOG_ACTION", "REDIRECT_STDIN", "REDIRECT_STDOUT", "REDIRECT_STDERR"),
    )
)


class GitResult(NamedTuple):
    exit_code: int
    output: bytes
    errors: str

    def require(self) -> bytes:
        """Return the output, or raise `RefusedError` with git's words if it failed."""
        if self.exit_code:
            raise RefusedError(f"git said: {self.errors}")
        return self.output


async def run_git(
    env: Mapping[str, str],
    folder: str,
    *arguments: str,
    limit_s: float = QUERY_LIMIT_S,
    stdin: bytes | None = None,
    variables: Mapping[str, str] | None = None,
    sandbox: Sandbox | None = None,
) -> GitResult:
    """Run git in that folder, whatever its exit code. Raise `RefusedError` if it is missing or takes too long.

    `env` is the user's environment, and `variables` are added for this call, such as `GIT_INDEX_FILE`.
    """
    env = sandbox.policy.environment(env) if sandbox else with_project_last(env, folder)
    program = which("git", env)
    if program is None:
        raise RefusedError(Phrase.NOT_ON_PATH.code(program="git"))
    inherited = {name: value for name, value in env.items() if name not in _NOT_INHERITED}
    inherited |= {"GIT_CONFIG_GLOBAL": str(sandbox.git_settings)} if sandbox and sandbox.git_settings else {}
    inherited |= {"GIT_OPTIONAL_LOCKS": "0", **(variables or {})}  # so `git status` writes no index
    command = Command([program, "-C", folder, *_ALWAYS, *arguments], folder if sandbox else "", inherited)
    confine = sandbox.confine if sandbox else None
    try:
        return GitResult(*await run_piped(command, stdin=stdin, limit_s=limit_s, confine=confine))
    except TimeoutError:
        raise RefusedError(f"`git {arguments[0]}` did not end within {limit_s:g} s.") from None


def with_project_last(env: Mapping[str, str], folder: str) -> dict[str, str]:
    """Return the variables with the project's own folders last on PATH: an agent may have put a `git` there."""
    git_entry, entries = nearest_git_entry(folder), os.get_exec_path(env)
    project = git_entry.parent if git_entry else Path(folder)
    if "PATH" not in env or Path.home().is_relative_to(project):
        return dict(env)
    entries.sort(key=lambda entry: not os.path.isabs(entry) or entry.startswith(f"{project}{os.sep}"))  # noqa: PTH117
    return {**env, "PATH": os.pathsep.join(entries)}


def nearest_git_entry(folder: str) -> Path | None:
    """Return the `.git` of the folder or of one above it. While that stays, so does the repository."""
    entries = (one / ".git" for one in (Path(folder), *Path(folder).parents))
    return next((entry for entry in entries if os.path.isfile(entry) or os.path.exists(entry / "HEAD")), None)  # noqa: PTH110, PTH113


async def git(
    env: Mapping[str, str],
    folder: str,
    *arguments: str,
    limit_s: float = QUERY_LIMIT_S,
    stdin: bytes | None = None,
    variables: Mapping[str, str] | None = None,
) -> str:
    """Run git as `run_git` does, and return its output as text. Raise `RefusedError` if it fails."""
    result = await run_git(env, folder, *arguments, limit_s=limit_s, stdin=stdin, variables=variables)
    return os.fsdecode(result.require()).strip("\r\n")


async def require_new_enough(env: Mapping[str, str], folder: str) -> str:
    """Return git's version and path, or refuse if it is missing or too old."""
    version = await git(env, folder, "version")
    described = f"{version} ({which('git', env)})"
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
        raise RefusedError(Phrase.GIT_TOO_OLD.code(described, version=".".join(map(str, OLDEST_GIT))))
    return described
