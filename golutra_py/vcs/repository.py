"""Finds the repository that a folder belongs to, and reads how its HEAD has moved. Nothing here writes."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from golutra_py.vcs.git import git, run_git

_REFLOG_ENTRIES = 200


@dataclass(frozen=True)
class Repository:
    root: Path
    prefix: str  # the folder's place in it: empty, or ending in a slash
    git_dir: Path
    common_dir: Path  # differs from `git_dir` in a worktree
    object_format: str
    excludes_file: str  # the user's own list of ignored names, if their settings name one


async def find_repository(env: Mapping[str, str], folder: str) -> Repository | None:
    """Return the folder's repository; None if it has none, or lies in a part that the repository ignores."""
    places = ("--show-cdup", "--show-prefix", "--git-dir", "--git-common-dir", "--show-object-format")
    found = await run_git(env, folder, "rev-parse", *places)
    lines = os.fsdecode(found.output).split("\n")
    if found.exit_code or len(lines) != len(places) + 1:
        return None
    up, prefix, git_dir, common_dir, object_format, _ = lines
    if prefix and (await run_git(env, folder, "check-ignore", "-q", ".")).exit_code == 0:
        return None
    excludes_file = await git(env, folder, "config", "--path", "--default=", "core.excludesFile")
    root, own, common = (Path(folder, place).resolve() for place in (up, git_dir, common_dir))
    return Repository(root, prefix, own, common, object_format, excludes_file)


async def read_reflog(env: Mapping[str, str], folder: str) -> list[str]:
    """Return the last moves of HEAD, the newest first, each as `COMMIT TIME WHAT`."""
    arguments = ("log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs")
    found = await run_git(env, folder, *arguments, f"-{_REFLOG_ENTRIES}", "HEAD", "--")
    return found.output.decode(errors="replace").split("\n")[:-1]


async def head_commit(env: Mapping[str, str], folder: str) -> str | None:
    """Return the commit that is checked out; None before the first one."""
    return (await run_git(env, folder, "rev-parse", "-q", "--verify", "HEAD")).output.decode().strip() or None
