"""A git worktree, on a branch of its own, for a member to work in."""

import contextlib
import itertools
import secrets
from pathlib import Path
from typing import NamedTuple

from golutra_py.protocol.errors import RefusedError, as_detail
from golutra_py.protocol.locations import data_dir
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs.git import CHECKOUT_LIMIT_S, git

_BRANCH_PREFIX = "golutra/"


class CommitPaths(NamedTuple):
    """What git writes outside a worktree to commit there."""

    folders: tuple[Path, ...] = ()
    settings: tuple[Path, ...] = ()  # in those folders, but whoever writes them chooses git's config and hooks


async def create(workspace: str, name: str, env: dict[str, str]) -> tuple[str, str]:
    """Make a worktree, and return its path and the folder in it that corresponds to the workspace."""
    try:
        subfolder = await git(env, workspace, "rev-parse", "--show-prefix")
        await git(env, workspace, "rev-parse", "--verify", "HEAD")
    except RefusedError as error:
        raise RefusedError(Phrase.NEEDS_A_COMMIT.code(as_detail(error))) from error
    branches = (await git(env, workspace, "branch", "--format=%(refname:short)")).casefold().split("\n")
    stem = _BRANCH_PREFIX + name.replace(".", "-")
    candidates = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    branch = next(candidate for candidate in candidates if candidate.casefold() not in branches)
    worktree = data_dir() / "worktrees" / f"{name}-{secrets.token_hex(3)}"
    worktree.parent.mkdir(0o700, exist_ok=True)
    await git(env, workspace, "worktree", "add", "-b", branch, str(worktree), "HEAD", limit_s=CHECKOUT_LIMIT_S)
    (worktree / subfolder).mkdir(parents=True, exist_ok=True)
    return str(worktree), subfolder


async def commit_paths(worktree: str, env: dict[str, str]) -> CommitPaths:
    """Return the least that a sandbox must open for commits in a member's worktree; nothing if git cannot tell."""
    try:
        found = await git(env, worktree, "rev-parse", "--git-dir", "--git-common-dir")
        own, common = (Path(worktree, line).resolve() for line in found.splitlines())
        # Git replaces a branch's file through a lock file beside it, so it needs the folder of all members' branches.
        branches = [common / parent / _BRANCH_PREFIX for parent in ("refs/heads", "logs/refs/heads")]
        for folder in branches:
            folder.mkdir(parents=True, exist_ok=True)  # packing the refs removes it
    except (RefusedError, OSError):
        return CommitPaths()
    if own == common:  # no longer a linked worktree
        return CommitPaths()
    stores = [folder for folder in (common / "objects", common / "lfs") if folder.is_dir()]
    return CommitPaths((own, *stores, *branches), (own / "commondir", own / "gitdir", own / "config.worktree"))


async def remove_if_merged(workspace: str, worktree: str, env: dict[str, str]) -> bool:
    """Delete a worktree and its branch if all of its work is in the workspace's HEAD, and return whether it was."""
    try:
        if await git(env, worktree, "status", "--porcelain", "--untracked-files=all"):
            return False
        await git(env, workspace, "merge-base", "--is-ancestor", await git(env, worktree, "rev-parse", "HEAD"), "HEAD")
        branch = await git(env, worktree, "branch", "--show-current")
        await git(env, workspace, "worktree", "remove", worktree, limit_s=CHECKOUT_LIMIT_S)
    except RefusedError:
        return False
    if branch.startswith(_BRANCH_PREFIX):
        with contextlib.suppress(RefusedError):  # a branch that git wants to keep does no harm
            await git(env, workspace, "branch", "--delete", branch)
    return True
